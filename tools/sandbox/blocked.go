package sandbox

import (
	"slices"
	"strings"
)

// Unwritable is what Blocked says of a write.
const Unwritable = "the sandbox lets commands change only the project (not git's hooks and config, nor stet's settings), /tmp and build caches"

// Blocked says why the sandbox made a command fail, judging by its output, or is empty if nothing points to it.
func Blocked(output string) (why string) {
	const network = "the sandbox has no outside network"
	output = strings.ToLower(output)
	for _, sign := range []struct{ why, texts string }{
		{network, "network is unreachable|network unreachable|enetunreach|eai_again|could not resolve host|could not resolve proxy|" +
			"couldn't resolve host|temporary failure in name resolution|temporary failure resolving|getaddrinfo enotfound|" +
			"nodename nor servname|unknownhostexception|dial tcp: lookup |proxyconnect tcp|failed to lookup address|dns error"},
		{Unwritable, "read-only file system|erofs:|could not write config file|could not lock config file"},
		{"the sandbox hides the host's sockets", "docker daemon|docker.sock|connection to your authentication agent|" +
			"failed to connect to bus|.s.pgsql.|mysqld.sock|cannot open display"},
		{"the sandbox holds the names .stet and .mcp.json, so the project's folder is never empty in it", "destination path '.' already exists"},
		{"the sandbox hides signing keys", "failed to sign|couldn't load public key"},
		{"the sandbox gives no further rights", `"no new privileges" flag|sudo: perm_|sudo: unable to change|sandbox-exec:`},
	} {
		for text := range strings.SplitSeq(sign.texts, "|") {
			if strings.Contains(output, text) {
				return sign.why
			}
		}
	}
	for line := range strings.Lines(output) {
		has := func(text string) bool { return strings.Contains(line, text) }
		switch {
		case strings.HasPrefix(line, "bwrap: "), strings.HasPrefix(line, "nsenter: "):
			return "the sandbox could not start the command"
		case (has("permission denied") || has("operation not permitted")) && namesSecret(line):
			return "the sandbox hides key files and .env files"
		case has("device or resource busy"), has("operation not permitted"), has(".mcp.json") && has("is a directory"):
			return Unwritable
		case (has("localhost") || has("127.0.0.1")) && (has("connection refused") || has("econnrefused") || has("failed to connect")):
			return "on Linux the sandbox has a loopback of its own, so it reaches only servers started in it"
		}
	}
	return ""
}

func namesSecret(line string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" /:'\"‘’,\n", r) }), secretName)
}

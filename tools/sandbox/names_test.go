package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/internal/files/realpath"
)

func TestSecretNames(t *testing.T) {
	t.Setenv("HOME", "/nowhere/me")
	for want, paths := range map[bool]string{
		true:  ".env .ENV .env.local a/prod.env id_rsa id_ed25519_work tls.key key.pem privkey-cert.pem a.p12 .ssh .ssh/config .AWS/credentials .netrc",
		false: ".env.example .env.sample .environment env.go id_rsa.pub id_rsa.go cacert.pem fullchain.pem keys.go .sshrc app/.aws/x",
	} {
		for path := range strings.FieldsSeq(paths) {
			if Secret("/nowhere/me/"+path) != want {
				t.Errorf("Secret(%s) is not %v", path, want)
			}
		}
	}
	if Protected("/a/.claude/trees/x", "/a/.claude/trees/x/main.go") || !Protected("/a", "/a/sub/.GIT/config") {
		t.Error("only the folders inside a project decide whether a file is protected")
	}
}

func TestACacheThatCannotBeMadeFromInsideIsMade(t *testing.T) {
	home := realpath.Of(t.TempDir())
	must(t, os.WriteFile(home+"/npm", nil, 0o700))
	for name, value := range map[string]string{"HOME": home, "PATH": home, "npm_config_cache": "", "NPM_CONFIG_CACHE": ""} {
		t.Setenv(name, value)
	}
	if got := buildCaches(); !slices.Contains(got, home+"/.npm/_cacache") {
		t.Fatal(got)
	}
}

func TestReal(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.MkdirAll(dir+"/a/b", 0o700))
	for link, target := range map[string]string{"deep": "a/b", "dangling": "deep/new", "absolute": dir + "/a", "loop": "loop"} {
		must(t, os.Symlink(target, dir+"/"+link))
	}
	for path, want := range map[string]string{
		"deep/..": "a", "deep/x/y": "a/b/x/y", "dangling": "a/b/new", "absolute//./b/": "a/b", "missing/../deep": "a/b", "loop": "loop",
	} {
		if got := realpath.Of(dir + "/" + path); got != dir+"/"+want {
			t.Errorf("realpath.Of(%s) = %s, want %s", path, got, want)
		}
	}
}

func TestBlocked(t *testing.T) {
	for output, want := range map[string]string{
		"curl: (6) Could not resolve host: example.com":                             "network",
		"npm error code EAI_AGAIN":                                                  "network",
		"Cannot connect to the Docker daemon at unix:///var/run/docker.sock":        "sockets",
		"error: could not write config file .git/config":                            "only the project",
		"bash: line 1: .mcp.json: Is a directory":                                   "only the project",
		"Error: EACCES: permission denied, open '/app/.env.local'":                  "key files",
		"dial tcp 127.0.0.1:5432: connect: connection refused":                      "loopback",
		"fatal: destination path '.' already exists and is not an empty directory.": "never empty",
		"bash: ./run.sh: Permission denied":                                         "",
		"--- FAIL: TestZeroFS\n    a_test.go:3: network is down in the mock\n":      "",
	} {
		if got := Blocked(output); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("Blocked(%q) = %q", output, got)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	const root = `/p/a"b\`
	got := profile(view{
		root: root, temp: "/t", writable: []string{root}, visible: []string{"/data/spill"}, hidden: []string{"/data", root + "/.env"},
		frozen: []string{root + "/.git/hooks"}, repo: repository{root, root + "/.git", root + "/.git"},
	})
	// In each pair the second rule must follow the first, or it would have no effect.
	project := `(allow file-read* file-write* (subpath "/p/a\"b\\"))`
	for _, pair := range [][2]string{
		{"(deny default)", project},
		{project, `(deny file-write* (subpath "/p/a\"b\\/.git/hooks"))`},
		{project, `(deny file-write* (subpath "/p/a\"b\\/.mcp.json"))`},
		{project, `(deny file-write-unlink (literal "/p/a\"b\\/.git"))`},
		{project, `(deny file-read* file-write* (subpath "/p/a\"b\\/.env"))`},
		{`(deny file-read* file-write* (subpath "/data"))`, `(allow file-read* (subpath "/data/spill"))`},
	} {
		if _, rest, ok := strings.Cut(got, pair[0]); !ok || !strings.Contains(rest, pair[1]) {
			t.Errorf("%s does not follow %s in\n%s", pair[1], pair[0], got)
		}
	}
	if strings.Count(got, "(") != strings.Count(got, ")") {
		t.Errorf("unbalanced:\n%s", got)
	}
	if readOnly := profile(view{level: ReadOnly, root: "/p", temp: "/t", visible: []string{"/p"}}); strings.Count(readOnly, "(allow file-read* file-write*") != 1 {
		t.Errorf("more than the temporary folder is writable:\n%s", readOnly)
	}
}

package sandbox

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const seatbelt = "/usr/bin/sandbox-exec"

// baseProfile denies what it does not name. Seatbelt has no private network, so loopback is the host's.
const baseProfile = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm file-read*)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.logger")
  (global-name "com.apple.logd") (global-name "com.apple.system.notification_center") (global-name "com.apple.bsd.dirhelper"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// profile writes a view in Seatbelt's language, where the last rule that matches decides.
func profile(v view) string {
	if v.root == "" {
		return baseProfile
	}
	type rule struct{ path, verb string }
	var rules []rule
	add := func(verb string, paths ...string) {
		for _, path := range paths {
			rules = append(rules, rule{path, verb})
		}
	}
	add("allow file-read*", v.visible...)
	add("allow file-read* file-write*", v.writable...)
	add("allow file-read* file-write* network-bind network-inbound network-outbound", v.temp)
	add("deny file-write*", v.frozen...)
	// Seatbelt goes by name, so it also guards what does not exist yet.
	for _, name := range settingNames {
		add("deny file-write*", filepath.Join(v.root, name))
	}
	if v.repo.top != "" {
		add("deny file-write*", v.repo.common+"/commondir", v.repo.common+"/config.worktree")
	}
	add("deny file-read* file-write*", v.hidden...)
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(len(a.path), len(b.path)) })

	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var text strings.Builder
	text.WriteString(baseProfile)
	for _, r := range rules {
		fmt.Fprintf(&text, "(%s (subpath \"%s\"))\n", r.verb, quote.Replace(r.path))
	}
	for _, dir := range v.pinned() {
		fmt.Fprintf(&text, "(deny file-write-unlink (literal \"%s\"))\n", quote.Replace(dir))
	}
	return text.String()
}

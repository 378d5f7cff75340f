package sandbox

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"stet/internal/files/realpath"
)

const seatbelt = "/usr/bin/sandbox-exec"

// baseProfile is what every command may do. Every file's metadata can be read, since resolving a path needs that of
// each folder on the way. Seatbelt has no private network, so loopback is the host's. Of the services, trustd checks
// certificates for Go, FSEvents serves dev servers, and none opens the keychain, the clipboard or an application.
const baseProfile = `(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm file-read-metadata file-map-executable)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))
(allow signal process-info* mach-priv-task-port (target same-sandbox))
(allow user-preference-read iokit-get-properties pseudo-tty)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow system-socket (socket-domain AF_UNIX) (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.logger") (global-name "com.apple.logd") (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.PowerManagement.control") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.FSEvents") (global-name "com.apple.cfprefsd.daemon") (global-name "com.apple.cfprefsd.agent")
  (local-name "com.apple.cfprefsd.agent"))
(allow file-read* (literal "/") (literal "/dev") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/autofs_nowait"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (literal "/dev/ptmx") (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltCommand has no mounts to work with, so HOME names the private home, in which links lead to what is shown.
func (s *Sandbox) seatbeltCommand(r *Run) *exec.Cmd {
	v := r.view()
	temp := s.holder.dir + "/tmp"
	_ = os.Mkdir(temp, 0o700) // a command that needs it will say so
	r.tag, r.denials = denialMark+rand.Text(), &s.holder.denials
	cmd := exec.Command(seatbelt, "-p", profile(v, r.spec, s.project, temp, r.tag), "bash", "-c", r.spec.Script)
	cmd.Env = environ(r.spec, temp)
	if home := v.at(realHome()); home.access == private && home.source != "" {
		cmd.Env = append(cmd.Env, "HOME="+home.source)
		for _, m := range v.effective() {
			if m.showsHost() && !v.at(filepath.Dir(m.path)).showsHost() {
				home.link(m.path, m.path)
			}
		}
	}
	return cmd
}

// profile writes a view in Seatbelt's language, where the last rule that matches decides.
func profile(v view, spec Spec, project []string, temp, tag string) string {
	var text strings.Builder
	logged := ` (with message "` + tag + `")`
	text.WriteString("(version 1)\n(deny default" + logged + ")\n" + baseProfile)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	rule := func(verb, filter, path string) {
		fmt.Fprintf(&text, `(%s (%s "%s")`, verb, filter, quote.Replace(path))
		if strings.HasPrefix(verb, "deny") {
			text.WriteString(logged)
		}
		text.WriteString(")\n")
	}
	for _, port := range spec.ClosedPorts {
		rule("deny network-outbound", "remote ip", fmt.Sprint("localhost:", port))
	}
	var own []string
	for _, m := range v {
		switch {
		case m.access == private && m.source != "":
			rule("deny file-read-data file-write*", "subpath", m.path)
			own = append(own, m.source)
		case m.access == private, m.access == writing:
			rule("allow file-read* file-write*", "subpath", m.path)
		case m.access == reading:
			rule("allow file-read*", "subpath", m.path)
			rule("deny file-write*", "subpath", m.path)
		case m.access == frozen:
			rule("deny file-write*", "subpath", m.path)
		case m.access == hidden:
			rule("deny file-read-data file-write*", "subpath", m.path)
		}
	}
	for _, dir := range project {
		// Bundlers list the folders above a project, and give up if they may not.
		for above := filepath.Dir(dir); above != "/"; above = filepath.Dir(above) {
			rule("allow file-read-data", "literal", above)
		}
		if spec.Level == ReadOnly {
			continue
		}
		// Seatbelt goes by name, so it also guards the settings that do not exist yet.
		below := "^" + regexp.QuoteMeta(dir) + "/(.*/)?"
		if !spec.Git {
			rule("deny file-write*", "regex", below+"("+strings.ReplaceAll(strings.Join(settingNames, "|"), ".", `\.`)+")(/|$)")
			rule("allow file-write*", "regex", below+"(("+strings.Join(dependencyFolders, "|")+`)/|\.vscode(/extensions\.json)?$)`)
		}
		rule("deny file-write*", "regex", below+`\.git/(commondir|(modules/.*/)?hooks/[^.]+)$`)
	}
	for _, g := range spec.Grants {
		if g.Write && spec.Level == Project && (!realpath.IsDir(g.Path) || Protected(filepath.Dir(g.Path), g.Path)) {
			rule("allow file-read* file-write*", "subpath", g.Path)
		}
	}
	for _, dir := range append(own, temp) {
		rule("allow file-read* file-write* network-bind network-inbound network-outbound", "subpath", dir)
	}
	for _, dir := range v.effective().pinned() {
		rule("deny file-write-unlink", "literal", dir)
	}
	return text.String()
}

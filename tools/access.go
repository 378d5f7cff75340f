package tools

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/tools/permit"
	"stet/tools/sandbox"
	"stet/tools/watch"
)

// An access is one system call of a confined command, as its guard decides on it. The mounts keep a command in its view
// whatever is decided here: this asks for more, names what is refused, and guards by name what has no cover.
type access struct {
	*guard
	*watch.Event
}

// decide is the guard's watch.Handler.
func (g *guard) decide(ctx context.Context, e *watch.Event) watch.Reply {
	a := access{g, e}
	g.run.Attach(e.Thread)
	g.run.NoteWritten()
	switch {
	case e.Unreadable && e.Op.ChangesFiles():
		g.block("a program that hides its calls", toLeave)
		return watch.Fail(syscall.EACCES)
	case !filepath.IsAbs(e.Path), realpath.Inside("/proc", e.Path), realpath.Inside("/dev", e.Path):
	case e.Op == watch.Read:
		return a.read(ctx, e.Path)
	case e.Op == watch.Connect:
		return a.connect(ctx)
	case e.Op.ChangesFiles():
		return a.change(ctx)
	}
	return watch.Reply{}
}

func (a access) read(ctx context.Context, path string) watch.Reply {
	reach := a.run.Reach(path)
	if d := a.opts.Policy.Forbids(permit.Read, path, false, a.Limits); d.Verdict == permit.Deny && realpath.Exists(path) {
		// Git compares the files that it tracks, and could print what it has of them anyway.
		if a.gitVerb() != "" && a.gitVerb() != "grep" && a.opts.Sandbox.Committed(path) {
			return watch.Reply{}
		}
		return a.refuse("reading", path, d.Reason)
	}
	if reach.Read && (reach.Tool || !sandbox.Secret(path)) {
		return watch.Reply{}
	}
	if reach.Stripped {
		a.hint("the sandbox's " + home.Shorten(path) + " lacks the user's credentials")
	}
	if reach.Private() || !realpath.Exists(path) || sandbox.IsSocket(path) {
		return watch.Reply{}
	}
	a.secrets.Include(path)
	if reach.Read && (a.opts.Sandbox.Public(path) || a.gitVerb() != "" && a.opts.Sandbox.Tracked(path)) {
		return watch.Reply{}
	}
	a.Detach()
	target := realpath.Of(path) // a link that is out of sight has not been followed
	d := a.need(permit.Read, target)
	switch {
	case target != path && a.opts.Policy.Forbids(permit.Read, target, false, a.Limits).Verdict == permit.Deny:
		return a.refuse("reading", path, "a rule denies where it leads")
	case d.Verdict == permit.Allow:
	case path == "/etc/shadow": // root's programs try it whenever they look a user up
		return watch.Fail(syscall.EACCES)
	case !reach.Read && !reach.Covered && a.onlyLooks(path):
		a.noteLook(path, d)
		return watch.Reply{}
	case slices.Contains(searchers, a.program()):
		return a.refuse("a search of", path, "it may hold secrets; name it to have the user asked")
	case !a.allows(ctx, d, "reading "+a.short(path)):
		return watch.Fail(syscall.EACCES)
	}
	a.secrets.Include(target)
	if target != path && a.Op == watch.Read {
		return supply(target)
	}
	return a.open(sandbox.Grant{Path: d.Path})
}

func supply(path string) watch.Reply {
	file, _, err := open(path)
	if err != nil {
		return watch.Fail(syscall.EACCES)
	}
	return watch.Supply(file)
}

// searchers read every file that they come across, so the person is not asked about each.
var searchers = []string{"grep", "egrep", "fgrep", "rg", "ag", "ack"}

// onlyLooks reports whether a path is where programs look for optional settings: in the home folder's own files, above
// the project, in /tmp, and in the system's changing files.
func (a access) onlyLooks(path string) bool {
	dir := filepath.Dir(path)
	return a.run.Reach(path).Scratch || realpath.Inside("/run", path) || realpath.Inside("/var/lib", path) || realpath.Inside("/var/cache", path) ||
		realpath.Inside(dir, a.root()) && (strings.HasPrefix(filepath.Base(path), ".") || slices.Contains(manifests, filepath.Base(path)))
}

// manifests are looked for in every folder above a project.
var manifests = []string{"package.json", "go.mod", "go.work", "Cargo.toml", "pyproject.toml", "tsconfig.json", "setup.cfg"}

// routine is what common tools look for in the home folder on every run.
var routine = []string{".cache", ".npm", ".cargo", ".netrc", ".config/go", ".config/git", ".local/state", ".gradle", ".conda", "Library", ".CFUserTextEncoding", ".curlrc", ".wgetrc",
	".inputrc", ".editrc", ".terminfo", ".viminfo", ".python_history", ".node_repl_history", ".sqlite_history", ".psql_history"}

// cacheName matches what tools keep in /tmp from one run to the next.
var cacheName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^/tmp/[^/]*(cache|jest_|tsx-|hsperfdata|pytest-of-)[^/]*/`)
})

// noteLook tells of a file that a program looked for and that the person has.
func (g *guard) noteLook(path string, d permit.Decision) {
	name := g.short(path)
	usual := cacheName().MatchString(path) || strings.HasPrefix(path, "/run/") || strings.HasPrefix(path, "/var/") && !strings.HasPrefix(path, "/var/tmp/") ||
		slices.ContainsFunc(routine, func(dir string) bool { return realpath.Inside("~/"+dir, name) })
	switch {
	case usual && sandbox.Secret(path), slices.Contains(manifests, filepath.Base(path)):
		g.hint("the sandbox hid " + name)
	case !usual && !isFolder(path):
		g.block("reading "+name, "if it is needed, name it in the command to have the user asked, or the user can allow "+strings.Join(d.Always, ", "))
	}
}

// quietSockets are those of services that programs try and do without.
var quietSockets = []string{"/run/nscd", "/run/systemd", "/run/dbus", "/run/user", "/var/lib/sss", "/tmp/.X11-unix"}

// connect asks about a Unix socket on which one of the host's programs listens.
func (a access) connect(ctx context.Context) watch.Reply {
	path := realpath.Of(a.Path)
	reach := a.run.Reach(path)
	agent := strings.Contains(path, "docker") || strings.Contains(path, "podman") || path == os.Getenv("SSH_AUTH_SOCK")
	if reach.Read || reach.Private() || !sandbox.IsSocket(path) ||
		!agent && slices.ContainsFunc(quietSockets, func(dir string) bool { return realpath.Inside(dir, path) }) {
		return watch.Reply{}
	}
	a.Detach()
	if !a.allows(ctx, a.judge(permit.Connect, path), "the connection to "+path) {
		return watch.Fail(syscall.EACCES)
	}
	return a.open(sandbox.Grant{Path: path})
}

// need decides on a path, unless the person did so before the command started.
func (a access) need(kind permit.Kind, path string) permit.Decision {
	if a.granted(path, kind == permit.Write) {
		return permit.Decision{Path: path}
	}
	return a.opts.Policy.Need(kind, path)
}

// granted reports whether the command line has named this very path, or the folder of settings that holds it.
func (g *guard) granted(path string, write bool) bool {
	return slices.ContainsFunc(g.scope.Grants, func(grant sandbox.Grant) bool {
		return (grant.Write || !write) && grant.Holds(path)
	})
}

// open widens the command's view, and lets the call go ahead.
func (a access) open(grant sandbox.Grant) watch.Reply {
	a.Detach()
	if err := a.run.Open(grant); err != nil {
		return a.refuse("opening", grant.Path, err.Error()+"; "+toLeave)
	}
	return watch.Reply{}
}

func (a access) refuse(doing, path, why string) watch.Reply {
	a.block(doing+" "+a.short(path), why)
	return watch.Fail(syscall.EACCES)
}

func (g *guard) short(path string) string { return home.Shorten(g.display(path)) }

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

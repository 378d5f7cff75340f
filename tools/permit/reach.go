package permit

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/tools/sandbox"
)

// A reach is what a command line shows that it needs beyond the sandbox's view. Asking for that before it starts
// spares it from stopping half-way, and serves programs that look for a file without opening it.
type reach struct {
	guarded   Decision // on the secrets and settings that it names
	unseen    Decision // on the paths that are out of sight
	outside   string   // why it cannot work in the sandbox at all
	grants    []sandbox.Grant
	worktrees []string
	notes     []string
}

// OwnProcesses explains why a command finds no process but its own.
const OwnProcesses = "in the sandbox a command sees only its own processes, not the user's or a job's; stop a job with the job tool"

// maxGrants bounds the paths that one command line opens beforehand.
const maxGrants = 32

func (t *trial) reach(s *script, f footprint, confined bool) (r reach) {
	for kind, places := range [][]place{Read: f.opened, Write: f.written} {
		for _, at := range places {
			_, missing := os.Lstat(at.real)
			if confined && missing != nil && enclosing(t.project, at.real) != "" && !t.protected(at.real) {
				continue // a file that a command makes holds no secret of the person's
			}
			why := t.guard(Kind(kind), at)
			if why != "" && !t.staysPrivate(Kind(kind), at.real) {
				r.guarded = r.guarded.and(question(why, t.fileRule(Kind(kind), at.real, false)...))
			}
			if why != "" || t.secret(at.real) || Kind(kind) == Write && t.protected(at.real) {
				r.grant(t, Kind(kind), at, at.real, f)
			}
		}
	}
	if !confined || t.sandbox == nil {
		return r
	}
	if asksToLeave(t.Target) {
		r.outside = "the model asks for it"
	}
	for _, c := range s.calls {
		r.addCall(t, c, f)
		if runtime.GOOS == "linux" && !s.backgrounds && oneOf(c.name(), "ps pgrep pidof lsof fuser kill pkill killall") {
			r.note(OwnProcesses)
		}
	}
	for _, at := range f.written {
		r.add(t, Write, at, f)
	}
	for _, at := range f.named {
		if !slices.ContainsFunc(f.written, func(written place) bool { return realpath.Inside(written.real, at.real) }) {
			r.add(t, Read, at, f)
		}
	}
	return r
}

// staysPrivate reports whether a command's write goes to the sandbox's own folders, with no file of the person's meant.
func (t *trial) staysPrivate(kind Kind, path string) bool {
	if kind != Write || !t.view().Scratch(path) {
		return false
	}
	info, err := os.Lstat(path)
	return err != nil || info.IsDir() || !realpath.Inside(realpath.Of(home.Dir()), path)
}

// add opens a named path that is out of sight, or notes what becomes of it.
func (r *reach) add(t *trial, kind Kind, at place, f footprint) {
	seen := t.sight(at.real)
	_, missing := os.Lstat(at.real)
	switch {
	case strings.HasPrefix(at.real, "/proc/"), strings.HasPrefix(at.real, "/dev/"), at.real == "/proc", at.real == "/dev":
	case kind == Write && t.staysPrivate(kind, at.real):
		if seen.Sight != sandbox.Private && !slices.Contains(f.folders, at) {
			r.note("the sandbox has its own " + home.Shorten(at.real) + ", which the user does not see")
		}
	case kind == Read && seen.Sight == sandbox.Partly:
		r.note("the sandbox shows only part of " + home.Shorten(at.real) + "; name a path in it to have the user asked")
	case kind == Write && t.readOnly != "", !t.outside(kind, at.real) && !isLink(at.real), enclosing(t.project, at.real) != "":
	case kind == Read && slices.ContainsFunc(r.grants, func(g sandbox.Grant) bool { return realpath.Inside(g.Path, at.real) }):
	case slices.ContainsFunc(r.worktrees, func(dir string) bool { return realpath.Inside(dir, at.real) }):
	case missing == nil && slices.Contains(f.folders, at):
	case missing != nil && slices.Contains(f.removed, at):
	case kind == Write && seen.Sight != sandbox.Cache && slices.Contains(f.moved, at) && !realpath.Inside(t.widen(at.real), filepath.Dir(at.real)):
		r.outside = "the command removes or replaces " + home.Shorten(at.real) + ", which is outside the project"
	default:
		// A link to one file, as dotfiles often are, is no reason to open the folder that it leads to.
		d := t.need(kind, at.real, !isLink(at.given))
		if t.guard(kind, at) == "" {
			r.unseen = r.unseen.and(d)
		}
		r.grant(t, kind, at, d.Path, f)
	}
}

func (r *reach) grant(t *trial, kind Kind, at place, path string, f footprint) {
	folder := slices.ContainsFunc(f.folders, func(made place) bool { return realpath.Inside(path, made.real) })
	g := sandbox.Grant{Path: path, Write: kind == Write, Folder: folder || path != at.real}
	if at.given != at.real {
		g.Via = at.given
	}
	if len(r.grants) < maxGrants && !slices.Contains(r.grants, g) && !t.staysPrivate(kind, at.real) {
		r.grants = append(r.grants, g)
	}
}

func (r *reach) note(text string) {
	if !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// scope adds what the rules open and hide to what the command line needs.
func (t *trial) scope(s *script, r reach) sandbox.Scope {
	scope := sandbox.Scope{
		Grants: r.grants, Worktrees: r.worktrees, Particular: len(r.grants)+len(r.worktrees) > 0,
		Git:     slices.ContainsFunc(s.calls, func(c call) bool { return c.name() == "git" && !c.readOnly() }),
		Denies:  func(path string) bool { return len(t.deny) > 0 && t.forbids(t.deny, Read, path) != nil },
		Unlocks: func(path string) bool { return t.unlocks(Read, path, t.secret) },
	}
	for _, dir := range t.readable {
		scope.Grants = append(scope.Grants, sandbox.Grant{Path: dir})
	}
	for _, rule := range t.allow {
		if (rule.kind == Read || rule.kind == Write) && rule.pattern == "**" && enclosing(t.project, rule.dir.given) == "" {
			scope.Grants = append(scope.Grants, sandbox.Grant{Path: realpath.Of(rule.dir.given), Via: rule.dir.given, Write: rule.kind == Write})
		}
	}
	for _, rule := range t.denials {
		if rule.covers("", Read) && rule.pattern == "**" {
			scope.Denied = append(scope.Denied, rule.dir.real)
		}
	}
	return scope
}

// forbids finds the rule that keeps commands from a file. A bare rule is about the tool, not about files.
func (s *state) forbids(deny []*rule, kind Kind, path string) *rule {
	return first(deny, func(r *rule) bool {
		return r.pattern != "" && (r.covers("", Read) || r.covers("", kind)) && r.forbidsPath(place{path, path})
	})
}

// Forbids applies the deny rules to a real path that a running command is about to read or write. A folder that is to
// be moved would take what they deny in it along.
func (p *Policy) Forbids(kind Kind, path string, moved bool, l Limits) Decision {
	s := p.current.Load()
	if len(s.deny)+len(l.Deny) == 0 {
		return Decision{}
	}
	pinned, _ := s.rules(l.Deny) // the command has started, so they are sound
	deny := slices.Concat(s.deny, pinned)
	r := s.forbids(deny, kind, path)
	if r == nil && moved {
		r = first(deny, func(r *rule) bool {
			return r.pattern != "" && (r.kind == Read || r.kind == Write) && realpath.Inside(path, r.dir.real)
		})
	}
	if r == nil {
		return Decision{}
	}
	return refuse("the rule %s denies %s", r.text, s.show(path))
}

// Need decides on a real path that a running command cannot reach as it is: a secret, a setting, or something out of
// sight. The decision's Path is what to open.
func (p *Policy) Need(kind Kind, path string) Decision {
	return p.current.Load().need(kind, path, true)
}

func (s *state) need(kind Kind, path string, wide bool) (d Decision) {
	around := path
	if wide {
		around = s.widen(path)
	}
	guarded := s.withheld(path) || kind == Write && s.protected(path)
	why, open := s.guard(kind, place{path, path}), path
	switch {
	case s.mode == config.ModeYolo:
		open = around
	case why != "":
		d = question(why, s.fileRule(kind, path, false)...)
	case guarded, enclosing(s.project, path) != "", kind == Read && enclosing(s.readable, path) != "":
	case s.ruled(s.allow, "", kind, path), kind == Read && s.ruled(s.allow, "", Write, path):
		if s.ruled(s.allow, "", kind, around) {
			open = around
		}
	default:
		open = around
		verb := map[Kind]string{Read: "read", Write: "change"}[kind]
		d = question("the command needs to "+verb+" "+home.Shorten(open)+", which is outside the project and the sandbox", s.fileRule(kind, open, false)...)
	}
	d.Path = open
	return d
}

package permit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/tools/sandbox"
	"stet/tools/toolinfo"
)

// A place is a file's absolute path, as given and with its links resolved.
type place struct{ given, real string }

func (s *state) locate(dir, path string) place {
	path = home.Resolve(dir, path)
	at := place{filepath.Clean(path), realpath.Of(path)}
	if at.given != at.real || enclosing(s.project, at.real) == "" {
		at.real = s.view().Locate(path).Path
	}
	return at
}

// view is the sandbox, if commands run in it. File tools see what commands see.
func (s *state) view() *sandbox.Sandbox {
	if s.mode == config.ModeYolo && !s.alwaysConfine {
		return nil
	}
	return s.sandbox
}

// sight says how commands see a real path.
func (s *state) sight(path string) sandbox.Location {
	if enclosing(s.project, path) != "" {
		return sandbox.Location{Path: path, Host: path, Sight: sandbox.Writable}
	}
	return s.view().Locate(path)
}

// enclosing is the innermost of dirs that holds path, or empty.
func enclosing(dirs []string, path string) (inner string) {
	for _, dir := range dirs {
		if len(dir) > len(inner) && realpath.Inside(dir, path) {
			inner = dir
		}
	}
	return inner
}

// own reports whether path is among stet's own files.
func (s *state) own(path string) bool {
	return slices.ContainsFunc(s.private, func(dir string) bool {
		return len(path) >= len(dir) && strings.EqualFold(path[:len(dir)], dir) && realpath.Inside(path[:len(dir)], path)
	})
}

func (s *state) secret(path string) bool {
	if sandbox.Secret(path) || strings.HasPrefix(path, "/proc/") && strings.HasSuffix(path, "/environ") {
		return true
	}
	return s.own(path) && len(enclosing(s.readable, path)) <= len(enclosing(s.private, path))
}

// withheld reports whether a file is secret by more than its name.
func (s *state) withheld(path string) bool {
	if !s.secret(path) {
		return false
	}
	sight := s.sight(s.view().Name(path)).Sight
	harmless := sight == sandbox.Private || sight == sandbox.Toolchain || sight == sandbox.Cache
	return !harmless && (s.own(path) || !s.sandbox.Public(path))
}

// protected reports whether a change to path could make something run later with the person's rights.
func (s *state) protected(path string) bool {
	return s.own(path) || sandbox.Protected(enclosing(s.project, path), path) || realpath.Inside(sandbox.Hooks(s.root), path)
}

// unlocks reports whether an allow rule opens a guarded file. It must itself name something guarded: edit(**) is no
// consent to git hooks, but edit(.git/hooks/*) is.
func (s *state) unlocks(kind Kind, path string, guarded func(string) bool) bool {
	return first(s.allow, func(r *rule) bool {
		return r.covers("", kind) && r.pattern != "" && r.allowsPath(path) && guarded(strings.TrimSuffix(filepath.Join(r.dir.given, r.pattern), "/**"))
	}) != nil
}

// guard says why touching a file needs the person's word in every mode but yolo, if it does.
func (s *state) guard(kind Kind, at place) (why string) {
	switch {
	case s.sight(at.real).Sight == sandbox.Private:
	case s.withheld(at.real) && !s.unlocks(kind, at.real, s.secret):
		return s.show(at.real) + " may hold secrets"
	case kind == Write && s.protected(at.real) && !s.unlocks(kind, at.real, s.protected):
		return s.show(at.real) + " holds settings or hooks that act later with the user's rights"
	case at.given != at.real && (sandbox.Secret(at.given) || kind == Write && s.protected(at.given)) && !s.unlocks(kind, at.real, func(string) bool { return true }):
		return s.show(at.real) + " is where " + s.show(at.given) + " leads"
	}
	return ""
}

// ruled reports whether an allow rule covers a file. A bare edit stays within the project.
func (s *state) ruled(rules []*rule, tool string, kind Kind, path string) bool {
	return first(rules, func(r *rule) bool {
		return r.covers(tool, kind) && r.allowsPath(path) && (r.pattern != "" || kind == Read || enclosing(s.project, path) != "")
	}) != nil
}

func (s *state) outside(kind Kind, path string) bool {
	sight := s.sight(path).Sight
	if kind == Write {
		return sight < sandbox.Writable
	}
	return sight < sandbox.Visible && enclosing(s.readable, path) == ""
}

func (t *trial) file(at place) Decision {
	name := t.show(at.real)
	if r := forbidding(t.denials, t.Kind, at); r != nil {
		return refuse("the rule %s denies %s", r.text, name)
	}
	forbids := func(r *rule) bool { return r.forbidsPath(at) }
	if d, barred := t.barred(name, forbids, func(r *rule) bool { return r.allowsPath(at.real) }); barred {
		return d
	}
	if t.mode == config.ModeYolo {
		return Decision{}
	}
	if why := t.guard(t.Kind, at); why != "" {
		return question(why, t.fileRule(t.Kind, at.real, false)...)
	}
	switch {
	case t.ruled(t.allow, t.Tool, t.Kind, at.real):
	case t.outside(t.Kind, at.real):
		return question(name+" is outside the project", t.fileRule(t.Kind, at.real, t.Kind == Read)...)
	case t.Kind == Write && t.mode != config.ModeAuto:
		return question("no rule allows changing "+name, t.fileRule(Write, at.real, true)...)
	}
	return Decision{}
}

// show shortens a path inside the root.
func (s *state) show(path string) string {
	return strings.TrimPrefix(path, s.root+"/")
}

// widen gives the other project or the folder that holds a file, unless that also holds this project or the home folder,
// or is among the settings in there.
func (s *state) widen(path string) string {
	dir, homeDir := path, realpath.Of(home.Dir())
	for !realpath.IsDir(dir) && (dir == path || enclosing(s.project, dir) == "") {
		path, dir = dir, filepath.Dir(dir) // of folders that are yet to be made, the first
	}
	for _, wider := range []string{walk.ProjectTop(dir), dir} {
		tooWide := strings.Count(wider, "/") < 2 || realpath.Inside(wider, s.root) || realpath.Inside(wider, homeDir) ||
			wider == "/var/tmp" || s.sight(wider).Sight == sandbox.Partly || strings.HasPrefix(wider, homeDir+"/.") && !realpath.Inside(s.root, wider)
		if !tooWide {
			return wider
		}
	}
	return path
}

// fileRule is the rule for one file or folder or, if wide, for the folder around it.
func (s *state) fileRule(kind Kind, path string, wide bool) []string {
	suffix := ""
	if wider := s.widen(path); realpath.IsDir(path) || wide && wider != path {
		suffix = "/**"
		if !realpath.IsDir(path) {
			path = wider
		}
	}
	name := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(s.show(path))
	if !filepath.IsAbs(name) && (!strings.Contains(name+suffix, "/") || strings.IndexAny(name, "~ \t") == 0) {
		name = "./" + name
	}
	tool := "read"
	if kind == Write {
		tool = toolinfo.Edit
	}
	text := tool + "(" + strings.TrimSuffix(name, "/") + suffix + ")"
	if r, err := parseRule(text, s.root); err != nil || !r.allowsPath(path) {
		return nil
	}
	return []string{text}
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

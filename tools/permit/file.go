package permit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/tools/sandbox"
	"stet/tools/toolinfo"
)

// A place is a file's absolute path, as given and with its links resolved.
type place struct{ given, real string }

func (s *state) locate(dir, path string) place {
	path = home.Resolve(dir, path)
	return place{filepath.Clean(path), realpath.Of(path)}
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
	case s.secret(at.real) && !s.unlocks(kind, at.real, s.secret):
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
	return enclosing(s.project, path) == "" && (kind == Write || enclosing(s.readable, path) == "")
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

// fileRule is the rule for one file or, if wide, for its folder, unless that is the root, a home folder or above.
func (s *state) fileRule(kind Kind, path string, wide bool) []string {
	suffix := ""
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		suffix = "/**"
	} else if dir := filepath.Dir(path); wide && strings.Count(dir, "/") > 1 && !realpath.Inside(dir, s.root) && !realpath.Inside(dir, realpath.Of(home.Dir())) {
		path, suffix = dir, "/**"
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

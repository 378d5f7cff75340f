package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"stet/internal/config/claude"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
	"stet/tools/sandbox"
)

const (
	maxFileSize = 256 << 10
	maxDepth    = 3      // people group skills and commands in folders
	maxVisits   = 10_000 // files and folders in one search
)

// search covers one folder of the project, the person's own folders, or one plugin.
type search struct {
	set           *Set
	places        *Places
	project       string // the repository's root, if the search is in it
	plugin        *claude.Plugin
	visits, added int
}

func (s *search) problem(path string, m mistake) {
	if s.project != "" {
		path, _ = filepath.Rel(s.project, path)
	}
	s.set.Problems = append(s.set.Problems, plain.Line(fmt.Sprintf("%s:%d: %s", path, max(m.Line, 1), m.Reason), 500))
}

// location is a path as it was reached, and with its links resolved. That is empty if it is missing or must not be read.
type location struct{ path, real string }

func (s *search) resolve(path string) location {
	if _, err := os.Lstat(path); err != nil {
		return location{}
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		s.problem(path, mistake{Reason: "is a broken link"})
		return location{}
	}
	// Else a clone could have any file sent to the model, or any folder read unasked.
	if s.project != "" && target != path && (!realpath.Inside(s.project, target) || sandbox.Secret(target) || strings.Contains(target, "/.git/")) {
		s.problem(path, mistake{Reason: "links out of the project or to a secret, so it is left out; link to it from your home folder instead"})
		return location{}
	}
	return location{path, target}
}

// enter goes to an entry of a folder. Resolving costs a call for each part of a path, so only links are resolved.
func (s *search) enter(dir location, entry fs.DirEntry) location {
	at := location{filepath.Join(dir.path, entry.Name()), filepath.Join(dir.real, entry.Name())}
	s.visits++
	switch {
	case s.visits == maxVisits+1:
		s.problem(at.path, mistake{Reason: fmt.Sprintf("the search for skills stops after %d files and folders", maxVisits)})
	case s.visits > maxVisits:
	case entry.Type()&fs.ModeSymlink != 0 || s.project != "" && at.real != at.path:
		return s.resolve(at.path)
	default:
		return at
	}
	return location{}
}

func (s *search) list(dir location) []fs.DirEntry {
	if dir.real == "" {
		return nil
	}
	entries, err := os.ReadDir(dir.real)
	if err != nil && !errors.Is(err, syscall.ENOTDIR) {
		s.problem(dir.path, mistake{Reason: err.Error()})
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] == '.' || e.Name() == "node_modules" })
}

func (s *search) skills(dir location, depth int) {
	entries := s.list(dir)
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") }); i >= 0 && depth > 0 {
		s.skill(dir, s.enter(dir, entries[i]))
		return
	}
	if depth == 0 && len(entries) > 0 {
		s.admit(dir)
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() && depth < maxDepth {
			s.skills(s.enter(dir, entry), depth+1)
		}
	}
}

// admit passes over a project's folders that the work can read anyway, so that a link cannot widen what is read unasked.
func (s *search) admit(dir location) {
	if cwd := s.places.Cwd; s.project == "" || !realpath.Inside(cwd, dir.real) && !realpath.Inside(dir.real, cwd) {
		s.set.admit(dir.real)
	}
}

func (s *search) skill(dir, file location) {
	name := filepath.Base(dir.path)
	if s.plugin != nil && dir.path == s.plugin.Root {
		name = s.plugin.Name
	}
	if skill, ok := s.load(file, reader{name: name}); ok {
		skill.Dir = dir.real
		s.admit(dir)
		s.add(skill)
	}
}

// files finds commands or agents. prefix names the folders on the way, as in git:.
func (s *search) files(kind Kind, dir location, prefix string) {
	for _, entry := range s.list(dir) {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".md") && !entry.IsDir() {
			s.file(kind, s.enter(dir, entry), prefix)
		} else if !entry.Type().IsRegular() && strings.Count(prefix, ":") < maxDepth {
			s.files(kind, s.enter(dir, entry), prefix+entry.Name()+":")
		}
	}
}

func (s *search) file(kind Kind, at location, prefix string) {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(at.path)), ".md")
	skill, ok := s.load(at, reader{name: name, kind: kind})
	switch {
	case !ok:
	case kind == Command:
		skill.Name, skill.UserOnly = slug(prefix+name), true
		s.add(skill)
	case skill.described:
		s.add(skill)
	case name != "readme":
		s.set.Found.Skip(at.path, "this file", "an agent needs a description in its front matter")
	}
}

func (s *search) load(at location, r reader) (parsed, bool) {
	if at.real == "" {
		return parsed{}, false
	}
	text, err := plain.ReadFile(at.real, maxFileSize)
	if err != nil {
		s.problem(at.path, mistake{Reason: strings.ReplaceAll(err.Error(), at.real, "it")})
		return parsed{}, false
	}
	variables := []string{"${CLAUDE_SKILL_DIR}", filepath.Dir(at.real), "${CLAUDE_PROJECT_DIR}", s.places.Cwd}
	if s.plugin != nil {
		variables = append(variables, "${CLAUDE_PLUGIN_ROOT}", s.plugin.Root, "${CLAUDE_PLUGIN_DATA}", s.plugin.Data)
	}
	r.variables, r.servers = variables, s.places.Servers
	p := r.parse(text)
	for _, m := range p.mistakes {
		s.problem(at.path, m)
	}
	for _, f := range p.ignored {
		s.set.Found.Skip(at.path, f.Written, unsupported(f.Key))
	}
	return p, p.usable
}

func (s *search) add(p parsed) {
	p.FromProject, p.Plugin = s.project != "", s.plugin
	if s.plugin != nil {
		prefix := slug(s.plugin.Name) + ":"
		p.Name = prefix + strings.TrimPrefix(p.Name, prefix)
	}
	if s.set.add(p.Skill) {
		s.added++
	}
}

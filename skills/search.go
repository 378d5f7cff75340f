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

// admit gives a path's real form, or "" for one that is missing or must not be read.
func (s *search) admit(path string) string {
	if _, err := os.Lstat(path); err != nil {
		return ""
	}
	s.visits++
	if s.visits > maxVisits {
		if s.visits == maxVisits+1 {
			s.problem(path, mistake{Reason: fmt.Sprintf("the search for skills stops after %d files and folders", maxVisits)})
		}
		return ""
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		s.problem(path, mistake{Reason: "is a broken link"})
		return ""
	}
	// Else a clone could have any file sent to the model, or any folder read unasked.
	if s.project != "" && target != path && (!realpath.Inside(s.project, target) || sandbox.Secret(target) || strings.Contains(target, "/.git/")) {
		s.problem(path, mistake{Reason: "links out of the project or to a secret, so it is left out; link to it from your home folder instead"})
		return ""
	}
	return target
}

func (s *search) list(dir string) []fs.DirEntry {
	target := s.admit(dir)
	if target == "" {
		return nil
	}
	entries, err := os.ReadDir(target)
	if err != nil && !errors.Is(err, syscall.ENOTDIR) {
		s.problem(dir, mistake{Reason: err.Error()})
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] == '.' || e.Name() == "node_modules" })
}

func (s *search) skills(dir string, depth int) {
	entries := s.list(dir)
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") }); i >= 0 && depth > 0 {
		s.skill(filepath.Join(dir, entries[i].Name()))
		return
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() && depth < maxDepth {
			s.skills(filepath.Join(dir, entry.Name()), depth+1)
		}
	}
}

func (s *search) skill(path string) {
	dir := filepath.Dir(path)
	name := filepath.Base(dir)
	if s.plugin != nil && dir == s.plugin.Root {
		name = s.plugin.Name
	}
	if skill, ok := s.load(path, name); ok {
		skill.Dir = realpath.Of(dir)
		s.add(skill)
	}
}

// files finds commands or agents. prefix names the folders on the way, as in git:.
func (s *search) files(kind Kind, dir, prefix string) {
	for _, entry := range s.list(dir) {
		path := filepath.Join(dir, entry.Name())
		if strings.EqualFold(filepath.Ext(path), ".md") && !entry.IsDir() {
			s.file(kind, path, prefix)
		} else if !entry.Type().IsRegular() && strings.Count(prefix, ":") < maxDepth {
			s.files(kind, path, prefix+entry.Name()+":")
		}
	}
}

func (s *search) file(kind Kind, path, prefix string) {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".md")
	skill, ok := s.load(path, name)
	if !ok {
		return
	}
	skill.Kind = kind
	switch {
	case kind == Command:
		skill.Name, skill.UserOnly = slug(prefix+name), true
	case !skill.described:
		s.set.Found.Skip(path, "this file", "an agent needs a description in its front matter")
		return
	}
	s.add(skill)
}

func (s *search) load(path, name string) (parsed, bool) {
	if s.admit(path) == "" {
		return parsed{}, false
	}
	text, err := plain.ReadFile(path, maxFileSize)
	if err != nil {
		s.problem(path, mistake{Reason: strings.ReplaceAll(err.Error(), path, "it")})
		return parsed{}, false
	}
	p := parse(text, name)
	for _, m := range p.mistakes {
		s.problem(path, m)
	}
	for _, f := range p.ignored {
		s.set.Found.Skip(path, f.Written, unsupported(f.Key))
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

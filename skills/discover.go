package skills

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
	"stet/tools/sandbox"
)

const (
	maxFileSize = 256 << 10
	maxDepth    = 3    // people group skills and commands in folders
	maxVisits   = 2000 // files and folders under one base
)

//go:embed builtin/*.md
var builtInFiles embed.FS

var builtIn = sync.OnceValue(func() (skills []Skill) {
	entries, _ := builtInFiles.ReadDir("builtin")
	for _, entry := range entries {
		text, _ := builtInFiles.ReadFile("builtin/" + entry.Name())
		skill, _, _ := parse(string(text), strings.TrimSuffix(entry.Name(), ".md"))
		skills = append(skills, skill)
	}
	return skills
})

// Discover finds the skills of the project, then of the home folder, then the built-in ones. The first of a name wins.
func Discover(project, home string) *Set {
	set := &Set{byName: map[string]Skill{}}
	if project != "" && (home == "" || realpath.Of(project) != realpath.Of(home)) {
		(&search{set: set, base: realpath.Of(project), inProject: true}).run()
	}
	if home != "" {
		(&search{set: set, base: home}).run()
	}
	for _, skill := range builtIn() {
		set.add(skill)
	}
	return set
}

func (s *Set) add(skill Skill) {
	if _, taken := s.byName[skill.Name]; !taken {
		s.byName[skill.Name] = skill
	}
}

// search covers the project or the home folder.
type search struct {
	set       *Set
	base      string
	inProject bool
	visits    int
}

func (s *search) run() {
	for _, dir := range []string{".stet/skills", ".agents/skills", ".claude/skills"} {
		s.skills(filepath.Join(s.base, dir), 0)
	}
	s.commands(filepath.Join(s.base, ".claude/commands"), "")
}

func (s *search) problem(path string, m mistake) {
	if s.inProject {
		path, _ = filepath.Rel(s.base, path)
	}
	s.set.Problems = append(s.set.Problems, plain.Line(fmt.Sprintf("%s:%d: %s", path, max(m.line, 1), m.reason), 500))
}

// admit gives a path's real form, or "" for one that is missing or must not be read.
func (s *search) admit(path string) string {
	s.visits++
	if s.visits > maxVisits {
		if s.visits == maxVisits+1 {
			s.problem(path, mistake{reason: fmt.Sprintf("the search for skills stops after %d files and folders", maxVisits)})
		}
		return ""
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		if _, missing := os.Lstat(path); missing == nil {
			s.problem(path, mistake{reason: "is a broken link"})
		}
		return ""
	}
	// Else a clone could have any file sent to the model, or any folder read unasked.
	if s.inProject && target != path && (!realpath.Inside(s.base, target) || sandbox.Secret(target) || strings.Contains(target, "/.git/")) {
		s.problem(path, mistake{reason: "links out of the project or to a secret, so it is left out; link to it from your home folder instead"})
		return ""
	}
	return target
}

func (s *search) list(dir string) (entries []fs.DirEntry, target string) {
	target = s.admit(dir)
	if target == "" {
		return nil, ""
	}
	entries, err := os.ReadDir(target)
	if err != nil && !errors.Is(err, syscall.ENOTDIR) {
		s.problem(dir, mistake{reason: err.Error()})
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] == '.' || e.Name() == "node_modules" }), target
}

func (s *search) skills(dir string, depth int) {
	entries, target := s.list(dir)
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") }); i >= 0 && depth > 0 {
		if skill, ok := s.load(filepath.Join(dir, entries[i].Name()), filepath.Base(dir)); ok {
			skill.Dir = target
			s.set.add(skill)
		}
		return
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() && depth < maxDepth {
			s.skills(filepath.Join(dir, entry.Name()), depth+1)
		}
	}
}

// commands names a file in a folder as folder:file.
func (s *search) commands(dir, prefix string) {
	entries, _ := s.list(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if name, ok := strings.CutSuffix(strings.ToLower(entry.Name()), ".md"); ok && !entry.IsDir() {
			if skill, ok := s.load(path, name); ok {
				skill.Name, skill.UserOnly = slug(prefix+name), true
				s.set.add(skill)
			}
		} else if !entry.Type().IsRegular() && strings.Count(prefix, ":") < maxDepth {
			s.commands(path, prefix+name+":")
		}
	}
}

func (s *search) load(path, name string) (Skill, bool) {
	if s.admit(path) == "" {
		return Skill{}, false
	}
	text, err := plain.ReadFile(path, maxFileSize)
	if err != nil {
		s.problem(path, mistake{reason: strings.ReplaceAll(err.Error(), path, "it")})
		return Skill{}, false
	}
	skill, mistakes, usable := parse(text, name)
	for _, m := range mistakes {
		s.problem(path, m)
	}
	skill.FromProject = s.inProject
	return skill, usable
}

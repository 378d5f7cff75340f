package skills

import (
	"embed"
	"path/filepath"
	"strings"
	"sync"

	"stet/internal/config/claude"
	"stet/internal/files/realpath"
)

//go:embed builtin/*.md
var builtInFiles embed.FS

var builtIn = sync.OnceValue(func() (skills []Skill) {
	entries, _ := builtInFiles.ReadDir("builtin")
	for _, entry := range entries {
		text, _ := builtInFiles.ReadFile("builtin/" + entry.Name())
		skills = append(skills, reader{name: strings.TrimSuffix(entry.Name(), ".md")}.parse(string(text)).Skill)
	}
	return skills
})

// Places says where skills are looked for. Any may be empty.
type Places struct {
	Top, Cwd            string // the repository's root, and the folder of the work
	Home                string
	ClaudeDir, CodexDir string // both empty if other agents' files are not read
	Plugins             []claude.Plugin
	Servers             []string // the MCP servers, which rules may name
}

// Discover finds the skills of the project from the folder of the work up to its root, then the person's, the plugins'
// and the built-in ones. The first of a name wins.
func Discover(p Places) *Set {
	set := newSet()
	top, home := realpath.Of(p.Top), realpath.Of(p.Home)
	for dir := realpath.Of(p.Cwd); p.Cwd != "" && realpath.Inside(top, dir) && dir != "/"; dir = filepath.Dir(dir) {
		if p.Home != "" && dir == home {
			break
		}
		s := &search{set: set, places: &p, project: top}
		s.shared(dir)
		if p.ClaudeDir != "" {
			s.others(filepath.Join(dir, ".claude"), filepath.Join(dir, ".codex"))
		}
	}
	s := &search{set: set, places: &p}
	if p.Home != "" {
		s.shared(p.Home)
	}
	if p.ClaudeDir != "" {
		s.others(p.ClaudeDir, p.CodexDir)
		s.counted(Command, filepath.Join(p.CodexDir, "prompts"))
	}
	for _, plugin := range p.Plugins {
		(&search{set: set, places: &p, plugin: &plugin}).inPlugin()
	}
	for _, skill := range builtIn() {
		set.add(skill)
	}
	return set
}

// shared searches the folders that belong to no other agent.
func (s *search) shared(dir string) {
	s.skills(s.resolve(filepath.Join(dir, ".stet/skills")), 0)
	s.skills(s.resolve(filepath.Join(dir, ".agents/skills")), 0)
}

func (s *search) others(claudeDir, codexDir string) {
	for _, kind := range []Kind{General, Command, Agent} {
		s.counted(kind, filepath.Join(claudeDir, kind.String()+"s"))
	}
	s.counted(General, filepath.Join(codexDir, "skills"))
}

// inPlugin searches the usual folders, and the files and folders that the manifest names.
func (s *search) inPlugin() {
	root := s.plugin.Root
	s.set.admit(realpath.Of(root))
	for _, kind := range []Kind{General, Command, Agent} {
		key := kind.String() + "s"
		s.counted(kind, filepath.Join(root, key))
		paths, ok := s.plugin.Paths(key)
		if !ok {
			s.set.Found.Skip(root, key+" in plugin.json", "only paths inside the plugin are understood")
		}
		for _, path := range paths {
			if path != filepath.Join(root, key) {
				s.counted(kind, path)
			}
		}
	}
	if s.added == 0 { // the plugin may be one skill, or have its skills at the top
		s.skills(s.resolve(root), maxDepth-1)
		s.set.Found.Use(root, s.added, General.String())
	}
}

// counted searches a folder or a file of another agent's, and records what it held.
func (s *search) counted(kind Kind, path string) {
	before, at := s.added, s.resolve(path)
	switch isFile := strings.EqualFold(filepath.Ext(path), ".md"); {
	case kind == General && isFile:
		s.skill(s.resolve(filepath.Dir(path)), at)
	case kind == General && s.plugin != nil:
		s.skills(at, 1) // a manifest may name one skill's folder
	case kind == General:
		s.skills(at, 0)
	case isFile:
		s.file(kind, at, "")
	default:
		s.files(kind, at, "")
	}
	s.set.Found.Use(path, s.added-before, kind.String())
}

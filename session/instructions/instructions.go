// Package instructions finds the AGENTS.md files that apply to a folder, their like from other agents, and what they import.
package instructions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/config/found"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// A folder with more entries is not searched for unusual letter case, since Reached runs at every step.
const maxListing = 1000

// File is one file of instructions.
type File struct {
	Path string // as the model sees it: the same on every machine
	Text string
}

// Places says where instructions are looked for.
type Places struct {
	ConfigDir           string
	ClaudeDir, CodexDir string // both empty if other agents' files are not read
	Top, Cwd            string // the repository's root, and the folder of the work
	// MayLeave gets the real path of a file that is outside the project or may hold secrets. What it refuses is left
	// out without a warning, since the caller knows. It may be nil.
	MayLeave func(path string) bool
}

func (p Places) otherAgents() bool { return p.ClaudeDir != "" }

// Set is the instructions found at one moment. It never changes.
type Set struct {
	Files    []File     // those that apply from the start
	Problems []string   // safe to print
	Found    found.List // in other agents' files

	places Places
	loaded map[string]bool // the real paths of Files
	rules  []rule          // those that wait for a matching file
}

// Load reads the person's own instructions, then the project's from its root down to the folder of the work. Each
// file is followed by those that it imports.
func Load(p Places) *Set {
	p.Top, p.Cwd = realpath.Of(p.Top), realpath.Of(p.Cwd)
	l := newLoader(p, nil)
	l.readOwn()
	if p.otherAgents() {
		l.readAbove()
	}
	for _, dir := range slices.Concat([]string{p.Top}, between(p.Top, p.Cwd)) {
		l.readFolder(dir)
	}
	s := &Set{Files: l.files, Found: l.found, places: p, loaded: l.seen, rules: l.rules}
	for _, f := range l.failed {
		s.Problems = append(s.Problems, plain.Visible(f.Path+": "+f.Text))
	}
	return s
}

// Reached reads what applies once work reaches a path, which is real: the instructions of the folders on the way to it,
// and the rules that match it. A file that cannot be loaded has the reason as its text.
func (s *Set) Reached(path string) []File {
	l := newLoader(s.places, s.loaded)
	for _, dir := range between(s.places.Cwd, path) {
		if filepath.Base(dir) == "node_modules" {
			break // a dependency's author does not speak for the project
		}
		l.readFolder(dir)
	}
	for _, r := range slices.Concat(s.rules, l.rules) {
		if r.matches(path) {
			l.readRule(r)
		}
	}
	return append(l.files, l.failed...)
}

func (l *loader) readOwn() {
	said := repeats{}
	l.readMain(open(l.ConfigDir).find("AGENTS.md"), person, said)
	l.readMain(open(l.ConfigDir).find("CLAUDE.md"), person, said)
	if l.otherAgents() {
		l.readMain(open(l.CodexDir).find("AGENTS.override.md", "AGENTS.md"), person, said)
		l.readMain(open(l.ClaudeDir).find("CLAUDE.md"), person, said)
		l.findRules(filepath.Join(l.ClaudeDir, "rules"), l.Top, person)
	}
}

// readAbove reads the CLAUDE.md files above the repository, as Claude Code does, but only in the home folder.
func (l *loader) readAbove() {
	homeDir := realpath.Of(home.Dir())
	for _, dir := range between("/", filepath.Dir(l.Top)) {
		for _, name := range []string{"CLAUDE.md", "CLAUDE.local.md"} {
			path := filepath.Join(dir, name)
			info, err := os.Lstat(path)
			switch {
			case err != nil:
			case home.Dir() == "" || !realpath.Inside(homeDir, dir):
				l.found.Skip(path, name, "it is outside both the project and your home folder, where others may write; import it to use it")
			case info.Mode().IsRegular():
				l.readMain(path, parentFolder, repeats{})
			default:
				l.readMain(path, project, repeats{})
			}
		}
	}
}

func (l *loader) readFolder(dir string) {
	f, said := open(dir), repeats{}
	if !l.otherAgents() {
		l.readMain(f.find("AGENTS.md"), project, said)
		return
	}
	l.readMain(f.find("AGENTS.override.md", "AGENTS.md"), project, said)
	l.readMain(f.find("CLAUDE.md"), project, said)
	if claudeDir := f.find(".claude"); claudeDir != "" && realpath.Of(claudeDir) != realpath.Of(l.ClaudeDir) {
		l.readMain(open(claudeDir).find("CLAUDE.md"), project, said)
		l.findRules(filepath.Join(claudeDir, "rules"), dir, project)
	}
	l.readMain(f.find("CLAUDE.local.md"), project, said)
}

// between lists the paths below top, down to bottom.
func between(top, bottom string) (paths []string) {
	top = filepath.Clean(top)
	for at := filepath.Clean(bottom); at != top && realpath.Inside(top, at); at = filepath.Dir(at) {
		paths = append(paths, at)
	}
	slices.Reverse(paths)
	return paths
}

// folder is a folder's first entries.
type folder struct {
	path  string
	names []string
}

func open(dir string) folder {
	file, err := os.Open(dir + "/") // the slash refuses a file, and so a FIFO that would block
	if err != nil {
		return folder{}
	}
	defer func() { _ = file.Close() }()
	if dir == "" {
		return folder{}
	}
	names, _ := file.Readdirnames(maxListing)
	slices.Sort(names)
	return folder{dir, names}
}

// find gives the path of the first of the wanted names that the folder has, in any letter case, or "".
func (f folder) find(wanted ...string) string {
	for _, want := range wanted {
		if len(f.names) == maxListing {
			for _, name := range []string{want, strings.ToLower(want)} {
				if _, err := os.Lstat(filepath.Join(f.path, name)); err == nil {
					return filepath.Join(f.path, name)
				}
			}
		}
		if slices.Contains(f.names, want) {
			return filepath.Join(f.path, want)
		}
		if i := slices.IndexFunc(f.names, func(name string) bool { return strings.EqualFold(name, want) }); i >= 0 {
			return filepath.Join(f.path, f.names[i])
		}
	}
	return ""
}

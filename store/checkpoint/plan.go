package checkpoint

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Plan is what a jump would do to the files.
type Plan struct {
	Steps []Step // by path
	Tag   string // the caller's word for the jump, which Recover hands back
}

// Step takes one path from what is on disk to what is wanted.
type Step struct {
	Path           string
	Disk, Want     State
	Conflict       string // why the step needs confirming, or cannot be taken at all
	Added, Removed int

	blocked bool // not even by force
}

// Folder says whether the step concerns a folder alone, which is rarely worth showing.
func (s Step) Folder() bool { return onlyFolder(s.Disk, s.Want) }

func (s *Step) block(why string) { s.Conflict, s.blocked = why, true }

// Plan compares the disk with a jump. Undo holds the changes from the common ancestor down to the present node, and
// redo those down to the target, both oldest first.
func (p *Pool) Plan(undo, redo []Change) Plan {
	// Until the disk is read, Disk is what stet expects there.
	byPath := map[string]*Step{}
	follow := func(path string, from, to State, gap string) {
		s := byPath[path]
		if s == nil {
			s = &Step{Path: path, Disk: from, Want: from}
			byPath[path] = s
		}
		if s.Want != from && !onlyFolder(s.Want, from) {
			s.Conflict = cmp.Or(s.Conflict, gap)
		}
		s.Want = to
	}
	for _, c := range slices.Backward(undo) {
		follow(c.Path, c.After, c.Before, "someone else changed it between two of stet's changes")
		if s := byPath[c.Path]; c.Author == ByAnyStet && !c.Folder() {
			s.Conflict = cmp.Or(s.Conflict, "another stet's command was running then, and may have changed it")
		}
	}
	redone := map[string]bool{}
	for _, c := range redo {
		gap := "someone else changed it between the two branches"
		if redone[c.Path] { // what they did then is part of the wanted state
			gap = ""
		}
		redone[c.Path] = true
		follow(c.Path, c.Before, c.After, gap)
	}
	var steps []Step
	for _, s := range byPath {
		if s.Disk != s.Want {
			steps = append(steps, *s)
		}
	}
	steps = p.arrange(p.inspect(steps, false))
	for i, s := range steps {
		var disk content
		if s.Disk.Hash != "" {
			disk = readContent(p.abs(s.Path))
		}
		steps[i].Added, steps[i].Removed = countLines(disk, p.content(s.Want))
	}
	return Plan{Steps: steps}
}

// inspect reads the disk, saving it if keep is set. It drops the steps that are done, and marks as conflicts those
// whose Disk was not so.
func (p *Pool) inspect(steps []Step, keep bool) (open []Step) {
	spellings := map[string]int{}
	for _, s := range steps {
		spellings[strings.ToLower(s.Path)]++
	}
	for _, s := range steps {
		disk, err := p.look(s.Path, keep)
		if spellings[strings.ToLower(s.Path)] > 1 && !speltSo(p.abs(s.Path)) {
			disk = State{} // a rename of letter case, where the file system answers to both names
		}
		switch {
		case err != nil:
			s.block(err.Error())
		case disk == s.Want:
			continue
		case slices.Contains(strings.Split(strings.ToLower(s.Path), "/"), ".git"):
			s.block("it belongs to git")
		case s.Want.Hash != "" && p.filesOf(s.Want.Hash) == nil:
			s.block("its saved copy has been deleted")
		case disk != s.Disk && disk.Exists():
			s.Conflict = "changed since stet left it"
		case disk != s.Disk:
			s.Conflict = "deleted since stet left it"
		}
		s.Disk = disk
		open = append(open, s)
	}
	return open
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func speltSo(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(path) }) {
			return false
		}
	}
	return true
}

// arrange sorts steps and fits them to one another: a folder goes only when emptied, and a file needs real folders
// above it. It blocks what cannot be, and adds the folders that are missing.
func (p *Pool) arrange(steps []Step) (arranged []Step) {
	byPath := map[string]*Step{}
	for i, s := range steps {
		byPath[p.abs(s.Path)] = &steps[i]
	}
	paths := slices.Sorted(maps.Keys(byPath))
	for _, path := range slices.Backward(paths) {
		s := byPath[path]
		if s.blocked || !s.Disk.Mode.IsDir() || s.Want.Mode.IsDir() || emptied(path, byPath) {
			continue
		}
		if s.Want.Exists() {
			s.block("a folder with other files is in its place")
		} else {
			delete(byPath, path)
		}
	}
	for _, path := range paths {
		if s := byPath[path]; s != nil && !s.blocked && s.Want.Exists() && !p.provideFolder(filepath.Dir(path), byPath) {
			s.block("its folder has become a file or a link")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if s := byPath[path]; s.Disk != s.Want {
			arranged = append(arranged, *s)
		}
	}
	return arranged
}

func emptied(dir string, byPath map[string]*Step) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		s := byPath[filepath.Join(dir, e.Name())]
		return s == nil || s.blocked || s.Want.Exists()
	})
}

// provideFolder sees to it that dir is a real folder once the steps are taken, unless something is in the way.
func (p *Pool) provideFolder(dir string, byPath map[string]*Step) bool {
	if dir == "/" {
		return true
	}
	if !p.provideFolder(filepath.Dir(dir), byPath) {
		return false
	}
	s := byPath[dir]
	if s == nil {
		disk, err := p.look(dir, false)
		if err != nil {
			return false
		}
		s = &Step{Path: p.name(dir), Disk: disk, Want: disk}
		byPath[dir] = s
	}
	switch {
	case s.blocked:
		return s.Disk.Mode.IsDir()
	case !s.Want.Exists() && s.Disk.Mode.IsDir():
		s.Want = s.Disk
	case !s.Want.Exists():
		s.Want = State{Mode: fs.ModeDir | 0o755}
	}
	return s.Want.Mode.IsDir()
}

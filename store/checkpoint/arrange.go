package checkpoint

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// arrange sorts steps and fits them to one another: a folder goes only when emptied, and a file needs real folders
// above it. It blocks what cannot be, and adds the folders that are missing.
func (p *Pool) arrange(steps []Step) []Step {
	for {
		steps = p.fitFolders(withoutLoneMoves(steps))
		if count := len(steps); len(withoutLoneMoves(slices.Clone(steps))) == count {
			return steps
		}
	}
}

func (p *Pool) fitFolders(steps []Step) (arranged []Step) {
	byPath := map[string]*Step{}
	for i, s := range steps {
		byPath[p.abs(s.Path)] = &steps[i]
	}
	paths := slices.Sorted(maps.Keys(byPath))
	for _, path := range slices.Backward(paths) {
		s := byPath[path]
		if s.Blocked || !s.Disk.folder() || s.Want.Mode.IsDir() || emptied(path, byPath) {
			continue
		}
		if s.Want.Exists() {
			s.block("a folder with other files is in its place")
		} else {
			delete(byPath, path)
		}
	}
	for _, path := range paths {
		if s := byPath[path]; s != nil && !s.Blocked && s.Want.Exists() && !p.provideFolder(filepath.Dir(path), byPath) {
			s.block("its folder has become a file or a link")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if s := byPath[path]; s.Disk != s.Want || s.Blocked {
			arranged = append(arranged, *s)
		}
	}
	return arranged
}

func emptied(dir string, byPath map[string]*Step) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		s := byPath[filepath.Join(dir, e.Name())]
		return s == nil || s.Blocked || s.Want.Exists()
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
		s = &Step{Path: p.name(dir), Disk: disk, Want: disk, expected: disk}
		byPath[dir] = s
	}
	switch {
	case s.Blocked:
		return s.Disk.Mode.IsDir()
	case !s.Want.Exists() && s.Disk.Mode.IsDir():
		s.Want = s.Disk
	case !s.Want.Exists():
		s.Want = State{Mode: fs.ModeDir | 0o755}
	}
	return s.Want.Mode.IsDir()
}

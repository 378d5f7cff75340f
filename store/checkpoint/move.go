package checkpoint

import (
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
)

// A move is recorded as a deletion and a creation. Taking only one of the two would lose the file or double it.

// followMoves makes an optional step an ordinary one where it is half of a move, or a folder that no optional step needs.
func followMoves(steps []Step) {
	arriving, leaving := map[string]bool{}, map[string]bool{}
	for _, s := range steps {
		if s.Conflict == "" && s.Group != GitState && s.Group != JobFiles {
			arriving[s.Want.content()] = arriving[s.Want.content()] || !s.Disk.Exists()
			leaving[s.Disk.content()] = leaving[s.Disk.content()] || !s.Want.Exists()
		}
	}
	returning := map[string]bool{} // repositories that come back from where they were moved to
	for i, s := range steps {
		arrives := !s.Disk.Exists() && leaving[s.Want.content()]
		switch {
		case !s.Optional || s.Conflict != "" || s.Folder() || s.Group == JobFiles:
		case s.Group == GitState:
			if arrives && filepath.Base(s.Path) == "HEAD" {
				returning[s.repository] = true
			}
		case arrives || !s.Want.Exists() && arriving[s.Disk.content()] || s.Disk.Inode|s.Want.Inode != 0:
			steps[i].Group, steps[i].Optional = OwnFiles, false
		}
	}
	needed := map[string]bool{}
	for _, s := range steps {
		for dir := filepath.Dir(s.Path); s.Optional && !s.Folder() && !needed[dir]; dir = filepath.Dir(dir) {
			needed[dir] = true
		}
	}
	for i, s := range steps {
		if s.Group == GitState && returning[s.repository] || s.Group == IgnoredFiles && s.Folder() && !needed[s.Path] {
			steps[i].Optional = false
		}
	}
}

// content is the same for two states that a move could turn into one another.
func (s State) content() string { return s.Hash + s.Link }

func inodeOf(path string) uint64 {
	var st unix.Stat_t
	if dir := filepath.Dir(path); realpath.Of(dir) != dir || unix.Lstat(path, &st) != nil {
		return 0
	}
	return st.Ino
}

// withoutLoneMoves drops the steps of what was moved whole, unless it can be renamed back as it is.
func withoutLoneMoves(steps []Step) []Step {
	if !slices.ContainsFunc(steps, func(s Step) bool { return s.Disk.Inode|s.Want.Inode != 0 }) {
		return steps
	}
	entered := map[string]bool{}
	for _, s := range steps {
		for dir := filepath.Dir(s.Path); !entered[dir]; dir = filepath.Dir(dir) {
			entered[dir] = true
		}
	}
	sources, targets := map[uint64]int{}, map[uint64]int{}
	for _, s := range steps {
		switch {
		case s.Blocked || entered[s.Path]:
		case !s.Want.Exists():
			sources[s.Disk.Inode]++
		case !s.Disk.Exists():
			targets[s.Want.Inode]++
		}
	}
	return slices.DeleteFunc(steps, func(s Step) bool {
		inode := s.Disk.Inode | s.Want.Inode
		paired := sources[inode] == 1 && targets[inode] == 1 && !s.Blocked && !entered[s.Path] && s.Disk.Exists() != s.Want.Exists()
		return inode != 0 && !paired
	})
}

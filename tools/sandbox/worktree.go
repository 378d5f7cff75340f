package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
)

// MayAddWorktree reports whether git may have a real folder at path unasked: one that is new or empty, beside the
// repository or in /tmp, and that no login would take for settings or programs.
func (s *Sandbox) MayAddWorktree(path string) bool {
	if s.Available() != nil {
		return false
	}
	repo := findRepository(s.opts.Root)
	if repo.top == "" || exists(path) && (!isDir(path) || len(firstEntries(path, 1)) > 0) {
		return false
	}
	return slices.ContainsFunc(append([]string{filepath.Dir(repo.top)}, temporaryFolders()...), func(dir string) bool {
		if !realpath.Inside(dir, path) || dir == path {
			return false
		}
		rest := path[len(dir):] + "/"
		inOtherProject := len(walk.ProjectTop(path)) > len(dir) && walk.ProjectTop(path) != path
		return !inOtherProject && !strings.Contains(rest, "/.") && !strings.Contains(rest, "/bin/") && !strings.HasPrefix(rest, "/Library/")
	})
}

// AddWorktree makes the folder for a new worktree, which commands may write from now on.
func (s *Sandbox) AddWorktree(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addWorktree(path)
}

func (s *Sandbox) addWorktree(path string) {
	_ = os.MkdirAll(path, 0o777) // git will say that it cannot either
	s.worktrees = append(s.worktrees, path)
}

// IsWorktree reports whether a path is the folder of a worktree that a command has added.
func (s *Sandbox) IsWorktree(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.worktrees, path)
}

// DropWorktree removes such a folder if it is empty. A command cannot, since it is a mount.
func (s *Sandbox) DropWorktree(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	s.mu.Lock()
	s.worktrees = slices.DeleteFunc(s.worktrees, func(other string) bool { return other == path })
	s.mu.Unlock()
	s.removeMountPoint(path)
	return nil
}

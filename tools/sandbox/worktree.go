package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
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
	if repo.top == "" || realpath.Exists(path) && (!realpath.IsDir(path) || len(firstEntries(path, 1)) > 0) {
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
	// Without the mark, the next stet asks before it writes there.
	_, _ = os.MkdirAll(s.marks(), 0o700), os.WriteFile(s.mark(path), nil, 0o600)
}

// marks is the folder, out of every command's reach, that tells the worktrees that commands made from the person's own.
func (s *Sandbox) marks() string { return cmp.Or(s.opts.Home, s.holder.dir+"/home") + "-worktrees" }

func (s *Sandbox) mark(path string) string {
	return fmt.Sprintf("%s/%.8x", s.marks(), sha256.Sum256([]byte(path)))
}

// DropWorktree removes a worktree's folder if it is empty. The command cannot, since it is a mount.
func (r *Run) DropWorktree(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	r.forgetWorktree(path)
	return nil
}

// MoveWorktree renames a worktree's folder, which the command cannot either.
func (r *Run) MoveWorktree(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	r.forgetWorktree(from)
	r.sandbox.AddWorktree(to)
	return nil
}

// forgetWorktree also takes the name out of the command's view, so that it can be used again, and with it the covers
// that would keep their files from being removed under another name.
func (r *Run) forgetWorktree(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.changeMount("remove", path) == nil {
		v := slices.DeleteFunc(slices.Clone(r.view()), func(m mount) bool { return realpath.Inside(path, m.path) })
		r.current.Store(&v)
	}
	r.sandbox.forgetWorktree(path)
}

func (s *Sandbox) forgetWorktree(path string) {
	s.mu.Lock()
	s.worktrees = slices.DeleteFunc(s.worktrees, func(other string) bool { return other == path })
	_ = os.Remove(s.mark(path))
	s.mu.Unlock()
	s.removeMountPoint(path)
}

// Package worktree gives a session a git worktree of its own, beside the repository.
package worktree

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"stet/internal/files/filelock"
	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/internal/text/plain"
)

// Worktree is one that this process works in.
type Worktree struct {
	Name   string // of the worktree and of its branch
	Top    string
	Folder string // in it, the one that matches where stet was started

	from      walk.Repo
	commit    string // that it was made at; empty if it was there before
	newBranch bool
	inUse     *os.File
}

// Open finds the worktree of that name in the repository that holds folder, or makes it on the branch of that name,
// which starts at HEAD if it is new. An empty name picks one that is free.
func Open(folder, name string) (*Worktree, error) {
	folder = realpath.Of(folder)
	repo, ok := walk.FindRepo(folder)
	if !ok {
		return nil, errors.New("--worktree needs a git repository, and " + folder + " is in none")
	}
	// From within a linked worktree too, all go beside the main one.
	main := strings.TrimSuffix(strings.TrimSuffix(realpath.Of(repo.Common), ".git"), "/")
	if repo.Dir == repo.Common {
		main = repo.Top
	}
	w := &Worktree{Name: name, from: repo}
	err := filelock.InFolder(repo.Common, func() error {
		for n := 1; w.Name == ""; n++ {
			if free := fmt.Sprint("stet-", n); !w.hasBranch(free) && !realpath.Exists(filepath.Join(main+".worktrees", free)) {
				w.Name = free
			}
		}
		if _, err := w.git(repo.Top, "check-ref-format", "refs/heads/"+w.Name); err != nil || strings.HasPrefix(w.Name, "-") {
			return fmt.Errorf("%q cannot name a git branch; choose another for --worktree", w.Name)
		}
		w.Top = filepath.Join(main+".worktrees", strings.ReplaceAll(w.Name, "/", "-"))
		return w.enter()
	})
	if err != nil {
		return nil, err
	}
	if w.Folder = w.Top + folder[len(repo.Top):]; !realpath.Exists(w.Folder) { // git has nothing from that folder
		w.Folder = w.Top
	}
	return w, nil
}

func (w *Worktree) enter() (err error) {
	if !realpath.Exists(w.Top) {
		err = w.add()
	} else if found, _ := walk.FindRepo(w.Top); found.Top != w.Top || realpath.Of(found.Common) != realpath.Of(w.from.Common) {
		err = errors.New(w.Top + " exists, and is no worktree of this repository; choose another name for --worktree")
	}
	if err != nil {
		return err
	}
	if w.inUse, err = os.Open(w.Top); err != nil {
		return err
	}
	return filelock.Wait(w.inUse, filelock.Shared)
}

func (w *Worktree) add() (err error) {
	if _, err := w.git(w.from.Top, "rev-parse", "--verify", "HEAD"); err != nil {
		return errors.New("--worktree needs a commit to start from, and this repository has none")
	}
	args := []string{"worktree", "add", "--quiet", w.Top, w.Name}
	if w.newBranch = !w.hasBranch(w.Name); w.newBranch {
		args = []string{"worktree", "add", "--quiet", "-b", w.Name, w.Top, "HEAD"}
	}
	if _, err := w.git(w.from.Top, args...); err != nil {
		_ = os.Remove(filepath.Dir(w.Top)) // if it is empty
		return err
	}
	w.commit, err = w.git(w.Top, "rev-parse", "HEAD")
	return err
}

// Close removes a worktree that Open has made, if nothing in it has changed and no other stet works there. Ignored
// files count as changes, since one of them may be the only copy of something.
func (w *Worktree) Close() (removed bool, err error) {
	defer filelock.Release(w.inUse)
	if w.commit == "" {
		return false, nil
	}
	err = filelock.InFolder(w.from.Common, func() error {
		if filelock.Try(w.inUse, filelock.Exclusive) != nil || !w.untouched() {
			return nil
		}
		if _, err := w.git(w.from.Top, "worktree", "remove", w.Top); err != nil {
			return err
		}
		removed = true
		_ = os.Remove(filepath.Dir(w.Top)) // if it is empty
		if !w.newBranch {
			return nil
		}
		_, err := w.git(w.from.Top, "update-ref", "-d", "refs/heads/"+w.Name, w.commit)
		return err
	})
	return removed, err
}

func (w *Worktree) untouched() bool {
	status, statusErr := w.git(w.Top, "status", "--porcelain", "--ignored", "--untracked-files=normal")
	// Its log of HEAD goes with it, and may be all that holds a commit which was made and then reset.
	visited, logErr := w.git(w.Top, "log", "--walk-reflogs", "--format=%H", "HEAD")
	head, headErr := w.git(w.Top, "rev-parse", "HEAD")
	return errors.Join(statusErr, logErr, headErr) == nil && status == "" && strings.TrimSpace(strings.ReplaceAll(head+visited, w.commit, "")) == ""
}

func (w *Worktree) hasBranch(name string) bool {
	_, err := w.git(w.from.Top, "show-ref", "--verify", "--quiet", "refs/heads/"+name)
	return err == nil
}

func (w *Worktree) git(dir string, args ...string) (string, error) {
	program, err := realpath.Program("git", w.from.Top)
	if err != nil {
		return "", fmt.Errorf("--worktree needs git: %w", err)
	}
	var complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s failed (%w): %s", args[0], err, plain.Line(complaint.String(), 300))
	}
	return strings.TrimSpace(string(out)), nil
}

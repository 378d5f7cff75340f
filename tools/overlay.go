package tools

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"stet/internal/files/realpath"
	"stet/tools/watch"
)

// makeMovable lets a command rename a folder in a copy of the project. An ordinary user's overlay refuses that for one
// that it has from the original, as if it lay on another disk, so the folder is first made anew in its place.
func (j *job) makeMovable(e *watch.Event) {
	g := j.guard
	if !g.opts.InCopy || e.Op != watch.Rename || !realpath.Inside(g.root(), filepath.Dir(e.From)) || !isFolder(e.From) {
		return
	}
	e.Detach()
	root, err := os.OpenRoot(g.root())
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	name := e.From[len(g.root())+1:]
	aside := filepath.Join(filepath.Dir(name), ".stet-"+rand.Text())
	// After a failure, what has been moved goes back, and the command's own call says what is wrong.
	_ = moveFolder(root, name, aside)
	_ = moveFolder(root, aside, name)
}

// moveFolder renames a folder, or else moves its entries one by one.
func moveFolder(root *os.Root, from, to string) error {
	err := root.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := root.Lstat(from)
	if err != nil {
		return err
	}
	folder, err := root.Open(from)
	if err != nil {
		return err
	}
	names, err := folder.Readdirnames(0)
	if err := errors.Join(err, folder.Close(), root.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	for _, name := range names {
		if err := moveFolder(root, filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return errors.Join(root.Chmod(to, info.Mode()), root.Remove(from))
}

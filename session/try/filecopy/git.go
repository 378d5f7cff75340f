package filecopy

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stet/internal/files/atomicfile"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/files/walk"
)

// WithRepositories adds to folders the rest of their repositories, which git may write. A repository of the person's
// dotfiles is no reason to copy their home.
func WithRepositories(folders ...string) []string {
	all := folders
	for _, dir := range folders {
		repo, ok := walk.FindRepo(dir)
		if !ok {
			continue
		}
		all = append(all, realpath.Of(repo.Common))
		if !realpath.Inside(repo.Top, realpath.Of(home.Dir())) {
			all = append(all, repo.Top)
		}
	}
	return all
}

// relinkRepositories makes a linked worktree and its repository, which name each other by path, name the copies.
func (c Copy) relinkRepositories(folders []string) (err error) {
	for _, dir := range folders {
		repo, ok := walk.FindRepo(dir)
		if !ok || repo.Top != dir || repo.Dir == repo.Common {
			continue
		}
		pointer, own := c.Path(dir+"/.git"), c.Path(realpath.Of(repo.Dir))
		err = errors.Join(err, atomicfile.Write(pointer, strings.NewReader("gitdir: "+own+"\n"), 0o644))
		if own != realpath.Of(repo.Dir) {
			err = errors.Join(err, atomicfile.Write(own+"/gitdir", strings.NewReader(pointer+"\n"), 0o644))
		}
	}
	return err
}

// SaveObjects adds the copy's new git objects to the repository that holds dir. They change nothing there, but
// without them the commits made in the copy could not be had once it is gone.
func (c Copy) SaveObjects(dir string) error {
	repo, ok := walk.FindRepo(dir)
	if !ok {
		return nil
	}
	objects := realpath.Of(repo.Common) + "/objects"
	theirs := Follow(c.written, objects)
	if theirs == objects || realpath.Of(theirs) != theirs {
		return nil
	}
	// Git looks for a pack by its index, so that comes last.
	for _, pattern := range []string{"[0-9a-f][0-9a-f]/[0-9a-f]*", "pack/pack-*.pack", "pack/pack-*.idx"} {
		names, _ := fs.Glob(os.DirFS(theirs), pattern)
		for _, name := range names {
			if err := addObject(filepath.Join(theirs, name), filepath.Join(objects, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func addObject(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	// An overlay marks a deleted file with a device, and a command may have made a link.
	if info, err := os.Lstat(from); err != nil || !info.Mode().IsRegular() || realpath.Of(from) != from {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	err = atomicfile.Create(to, func(file io.Writer) error {
		_, err := io.Copy(file, source)
		return err
	})
	if errors.Is(err, fs.ErrExist) { // another copy has the same object
		return nil
	}
	return err
}

package checkpoint

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"stet/internal/files/atomicfile"
)

// folder says whether a state is a folder whose content is recorded apart from it.
func (s State) folder() bool { return s.Mode.IsDir() && s.Inode == 0 }

// apply makes changes durably. Each folder must come before its content.
func (p *Pool) apply(changes []Change) error {
	sources := map[uint64]string{} // of what is moved whole
	touched := map[string]bool{}
	for _, c := range changes {
		sources[c.Before.Inode], touched[filepath.Dir(p.abs(c.Path))] = p.abs(c.Path), true
	}
	// pass goes through the changes once, unless an earlier pass has failed.
	var err error
	pass := func(backward bool, do func(c Change, path string) error) {
		order := slices.All(changes)
		if backward {
			order = slices.Backward(changes)
		}
		for _, c := range order {
			if err == nil {
				err = do(c, p.abs(c.Path))
			}
		}
	}
	pass(false, func(c Change, path string) error {
		if c.Before.folder() && c.Before.Mode&0o700 != 0o700 {
			return os.Chmod(path, c.Before.Mode|0o700)
		}
		return nil
	})
	pass(false, func(c Change, path string) error {
		if c.Before.content() != "" && c.After.content() == "" {
			return os.Remove(path)
		}
		return nil
	})
	pass(false, func(c Change, path string) error {
		switch {
		case c.After.Inode != 0:
			return os.Rename(sources[c.After.Inode], path)
		case c.After.folder() && !c.Before.folder():
			return os.Mkdir(path, 0o700)
		}
		return nil
	})
	pass(true, func(c Change, path string) error {
		if c.Before.folder() && !c.After.folder() {
			return os.Remove(path)
		}
		return nil
	})
	if err == nil {
		err = each(context.Background(), 16, changes, p.write)
	}
	// Some file systems cannot flush a folder, and others here have just been removed.
	for dir := range touched {
		_ = flush([]string{dir})
	}
	pass(true, func(c Change, path string) error { // last, for a folder may be read-only
		if c.After.folder() {
			return os.Chmod(path, c.After.Mode)
		}
		return nil
	})
	return err
}

// write replaces a file or a link in one step.
func (p *Pool) write(c *Change) error {
	path := p.abs(c.Path)
	switch {
	case c.After.Link != "":
		tmp := filepath.Join(filepath.Dir(path), fmt.Sprint(".stet-", rand.Uint32()))
		if err := os.Symlink(c.After.Link, tmp); err != nil {
			return err
		}
		return os.Rename(tmp, path)
	case c.After.Hash != "":
		fill := func(to io.Writer) error { return p.copyBlob(to, c.After.Hash) }
		if err := atomicfile.WriteFunc(path, fill, c.After.Mode); err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
	}
	return nil
}

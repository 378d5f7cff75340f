package filecopy

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// An entry is a file, a link or a folder, named from the top of its tree.
type entry struct {
	name string
	info fs.FileInfo
}

// list gives a tree's entries, each folder before what it holds. It leaves out the folders that skip names, what
// cannot be read, and sockets, pipes and devices.
func list(ctx context.Context, top string, skip func(entry) bool) (entries []entry, err error) {
	err = filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = d.Info()
		}
		switch {
		case err != nil && path == top:
			return err
		case err != nil, !info.IsDir() && !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0:
			return nil
		}
		e := entry{path[len(top):], info}
		if info.IsDir() && path != top && skip(e) {
			return fs.SkipDir
		}
		entries = append(entries, e)
		return ctx.Err()
	})
	return entries, err
}

// copyEntries keeps modes and times, on which builds depend. It calls copied for each file, from several goroutines.
func copyEntries(ctx context.Context, from, to string, entries []entry, copied func()) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	var folders []entry
	for _, e := range entries {
		if e.info.IsDir() {
			if err := os.MkdirAll(to+e.name, 0o700); err != nil {
				return err
			}
			folders = append(folders, e)
		}
	}
	for batch := range slices.Chunk(entries, 64) {
		group.Go(func() error {
			for _, e := range batch {
				if e.info.IsDir() {
					continue
				}
				// What has gone since it was listed, or is closed to the person, is no part of the copy.
				err := copyFile(from+e.name, to+e.name, e.info)
				if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
					return err
				}
				copied()
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	for _, e := range slices.Backward(folders) {
		err = errors.Join(err, setAttributes(to+e.name, e.info))
	}
	return err
}

// copyFile shares the file's blocks where the file system can, as Go's io.Copy does on Linux.
func copyFile(from, to string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close(), setAttributes(to, info))
}

func setAttributes(path string, info fs.FileInfo) error {
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 0 && os.Geteuid() == 0 {
		_ = os.Lchown(path, int(stat.Uid), int(stat.Gid)) // a container's root may lack the right
	}
	return errors.Join(os.Chmod(path, info.Mode()), os.Chtimes(path, info.ModTime(), info.ModTime()))
}

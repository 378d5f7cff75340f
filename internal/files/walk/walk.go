// Package walk lists the files of a tree as git sees them, without running git: what ignore rules match is left out
// unless it is tracked, .git is never entered, and links are listed but not followed.
package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// ErrLimit ends a walk that found more entries than Options.Limit.
var ErrLimit = errors.New("too many files")

// Options adjust a walk. The zero value lists every file and link.
type Options struct {
	Limit   int  // the most entries to report; 0 for no limit
	Folders bool // report folders too, each before its content; the callback may answer fs.SkipDir
	Ignored bool // report what is ignored too, and .git
	// Omitted hears, concurrently, of each path that is ignored or cannot be read, but not of what lies below it.
	Omitted func(path string)
}

// Entry is a regular file, a link or, on request, a folder. Devices, sockets and pipes are omitted.
type Entry struct {
	Path string      // relative to the root
	Type fs.FileMode // 0, fs.ModeSymlink or fs.ModeDir
	// Ignored is set on what only Options.Ignored has brought in.
	Ignored bool

	folder int
	name   string
}

// Lstat is cheaper than a call by path, and valid only during the callback.
func (e Entry) Lstat(st *unix.Stat_t) error {
	return unix.Fstatat(e.folder, e.name, st, unix.AT_SYMLINK_NOFOLLOW)
}

// Walk calls visit for each entry below the folder root, from several goroutines at once and in no order.
// An error from visit ends the walk and is returned, except for fs.SkipAll.
// A root that is itself ignored was asked for by name, so it is walked as a plain folder.
func Walk(ctx context.Context, root string, opt Options, visit func(Entry) error) error {
	root, err := resolve(root)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	top := scopeOf(root)
	w := walker{Options: opt, ctx: ctx, group: group, visit: visit, base: len(top.dir)}
	group.Go(func() error { return w.folder(top) })
	err = group.Wait()
	if errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

// List is the sorted paths that Walk finds, relative to root. With an error it holds those found so far.
func List(ctx context.Context, root string, opt Options) ([]string, error) {
	var mu sync.Mutex
	var paths []string
	err := Walk(ctx, root, opt, func(e Entry) error {
		mu.Lock()
		defer mu.Unlock()
		paths = append(paths, e.Path)
		return nil
	})
	slices.Sort(paths)
	return paths, err
}

func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

type walker struct {
	Options
	ctx   context.Context
	group *errgroup.Group
	visit func(Entry) error
	base  int // where the relative part of a path starts
	count atomic.Int64
}

func (w *walker) folder(s scope) error {
	below, err := w.read(s)
	if err != nil {
		return err
	}
	for _, sub := range below {
		if !w.group.TryGo(func() error { return w.folder(sub) }) {
			if err := w.folder(sub); err != nil {
				return err
			}
		}
	}
	return nil
}

// read reports one folder's entries and returns the folders to enter.
func (w *walker) read(s scope) (below []scope, err error) {
	// Opened directly: os.Open would offer every folder to the poller.
	fd, err := unix.Open(filepath.Clean(s.dir), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	var entries []fs.DirEntry
	if err == nil {
		dir := os.NewFile(uintptr(fd), s.dir)
		defer func() { _ = dir.Close() }()
		entries, err = w.entries(dir)
	}
	if err != nil {
		if len(s.dir) == w.base {
			return nil, cmp.Or(w.ctx.Err(), fmt.Errorf("cannot list %s: %w", s.dir, err))
		}
		w.omit(s.dir[:len(s.dir)-1])
		return nil, w.ctx.Err()
	}
	s = s.enter(func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	})
	for _, e := range entries {
		if err := w.ctx.Err(); err != nil {
			return nil, err
		}
		path, kind := s.dir+e.Name(), e.Type()
		omitted, ignored := s.judge(path, kind.IsDir())
		if omitted && !w.Ignored || kind&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			w.omit(path)
			continue
		}
		if w.Folders || !kind.IsDir() {
			if w.Limit > 0 && w.count.Add(1) > int64(w.Limit) {
				return nil, ErrLimit
			}
			err := w.visit(Entry{Path: path[w.base:], Type: kind, Ignored: omitted, folder: fd, name: e.Name()})
			if errors.Is(err, fs.SkipDir) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		if kind.IsDir() {
			below = append(below, s.child(path, omitted, ignored))
		}
	}
	return below, nil
}

// entries reads in batches, so that a vast folder cannot delay cancellation.
func (w *walker) entries(dir *os.File) (all []fs.DirEntry, err error) {
	for w.ctx.Err() == nil {
		batch, err := dir.ReadDir(4096)
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, batch...)
	}
	return nil, w.ctx.Err()
}

func (w *walker) omit(path string) {
	if w.Omitted != nil {
		w.Omitted(path[w.base:])
	}
}

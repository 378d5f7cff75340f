// Package filecopy gives each of several processes a copy of the same folders, which no other can see or change.
//
// A copy is an overlay mount where the system allows one, and otherwise a clone or a plain copy of every file. Where a
// process can have mounts of its own, it finds its copy at the folders' own paths.
package filecopy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"stet/internal/files/realpath"
)

// Options say what to copy.
type Options struct {
	Base    string   // where copies are kept
	Folders []string // real and absolute; one may hold another
	Count   int
	// Home is a further folder, shown at Copy.Home where an overlay makes that free. Elsewhere that starts empty.
	Home     string
	Progress func(files int) // of a slow copy; called from several goroutines
}

// Set is the copies of one moment.
type Set struct {
	Copies []Copy
	folder *folder
}

// Copy is one process's files.
type Copy struct {
	Dir   string // for whatever else is that process's alone; it goes with the copy
	Moved []Move // empty if the copy is at the folders' own paths

	mounts    []mount
	namespace namespace
	written   []Move // where each folder's new files are, seen from outside
	inUse     *os.File
}

// Move is a folder and the place of its copy.
type Move struct{ From, To string }

// Path is where the process finds its copy of a path.
func (c Copy) Path(path string) string { return Follow(c.Moved, path) }

// Home is the place of the copy of Options.Home.
func (c Copy) Home() string { return filepath.Join(c.Dir, "home") }

// Follow gives the place of a path's copy, or the path itself if no move concerns it.
func Follow(moves []Move, path string) string {
	for _, m := range moves {
		if realpath.Inside(m.From, path) {
			return m.To + path[len(m.From):]
		}
	}
	return path
}

// Make copies the folders as they are now. It also removes the copies that a power cut has left in the base.
func Make(ctx context.Context, opts Options) (*Set, error) {
	return makeWith(ctx, opts, (*Set).overlay, (*Set).duplicate)
}

// A method fills a set, or gives errors.ErrUnsupported if it cannot be used here.
type method func(*Set, context.Context, Options) error

func makeWith(ctx context.Context, opts Options, methods ...method) (*Set, error) {
	opts.Base, opts.Folders = realpath.Of(opts.Base), outermost(opts.Folders)
	for _, dir := range opts.Folders {
		if realpath.Inside(dir, opts.Base) {
			return nil, fmt.Errorf("%s cannot be copied, since it holds stet's own data; start stet in a project's folder", dir)
		}
	}
	f, err := newFolder(opts.Base)
	if err != nil {
		return nil, err
	}
	s := &Set{folder: f}
	for _, fill := range methods {
		s.Copies = nil
		for i := range opts.Count {
			s.Copies = append(s.Copies, Copy{Dir: filepath.Join(f.path, strconv.Itoa(i+1)), inUse: f.inUse})
		}
		if err = fill(s, ctx, opts); !errors.Is(err, errors.ErrUnsupported) {
			break
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func outermost(folders []string) (kept []string) {
	for _, dir := range slices.Sorted(slices.Values(folders)) {
		if !slices.ContainsFunc(kept, func(outer string) bool { return realpath.Inside(outer, dir) }) {
			kept = append(kept, dir)
		}
	}
	return kept
}

// Close removes the copies, once the processes that Command started have ended.
func (s *Set) Close() { s.folder.remove() }

// Command prepares this program to run on the copy, in a session of its own. Its main must call Enter first.
func (c Copy) Command(args ...string) (*exec.Cmd, error) {
	cmd, err := c.namespace.command(c.mounts, args)
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.ExtraFiles = "/", []*os.File{c.inUse}
	return cmd, nil
}

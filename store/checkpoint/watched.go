package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
)

// Action is what a system call does to a path.
type Action int

// The actions.
const (
	Write    Action = iota // changes the content in place
	Delete                 // takes the name away
	Adjust                 // makes a folder or a symbolic link, or sets permissions
	Move                   // moves From over Path
	Swap                   // exchanges From and Path
	HardLink               // gives the file at From the further name Path
)

// Call is a system call that has not been made yet, and may still fail. Its paths are real and absolute.
type Call struct {
	Action     Action
	Path, From string
	Thread     int
	Returned   func() bool // whether the call is over
}

// watched records a command from its system calls, or an edit from its paths.
type watched struct {
	*Recorder
	notify func(Delta)
	edit   bool
	scope  *scope

	state    sync.Mutex // guards the rest
	heads    *heads     // since the last flush
	whole    []string   // where unsaved folders have been moved to
	linked   map[uint64][]string
	inUse    map[*touched]bool
	timer    *time.Timer
	interval time.Duration
	closed   bool
}

func (r *Recorder) newWatched(notify func(Delta)) *watched {
	return &watched{Recorder: r, notify: notify, scope: r.pool.newScope(), linked: map[uint64][]string{}, inUse: map[*touched]bool{}}
}

func (w *watched) Covers(path string) bool {
	if !w.scope.covers(path) {
		return false
	}
	w.state.Lock()
	defer w.state.Unlock()
	return !slices.ContainsFunc(w.whole, func(dir string) bool { return dir != path && realpath.Inside(dir, path) })
}

func (w *watched) Before(call Call) error {
	switch call.Action {
	case Write:
		err := w.touchCovered(call.Path, overwrites, call)
		for _, other := range w.otherNames(call.Path) {
			err = errors.Join(err, w.touchCovered(other, overwrites, call))
		}
		return err
	case Delete:
		return w.touchCovered(call.Path, discards, call)
	case Move:
		return w.move(call.From, call.Path, call)
	case Swap:
		return errors.Join(w.move(call.From, call.Path, call), w.move(call.Path, call.From, call))
	case HardLink:
		inode := lstat(call.From).Ino
		w.state.Lock()
		w.linked[inode] = append(w.linked[inode], call.From)
		w.state.Unlock()
	}
	return w.touchCovered(call.Path, keepsContent, call)
}

// otherNames lists what the command has made hard links of, if path is such a link.
func (w *watched) otherNames(path string) []string {
	w.state.Lock()
	defer w.state.Unlock()
	if len(w.linked) == 0 {
		return nil
	}
	return slices.Clone(w.linked[lstat(path).Ino])
}

func (w *watched) touchCovered(path string, how effect, call Call) error {
	if !w.Covers(path) || w.scope.compiled(path) {
		return nil
	}
	return w.touch(path, how, call)
}

// move records both ends of a rename, and of all that is in a folder.
func (w *watched) move(from, to string, call Call) error {
	st := lstat(from)
	if st.Mode == 0 || isDir(&st) && call.Action == Move && hasEntries(to) { // the call will fail
		return nil
	}
	leaves, arrives := w.Covers(from), w.Covers(to)
	switch {
	case !isDir(&st) && w.scope.compiled(from):
		return w.touchCovered(to, replaces, call)
	case !isDir(&st):
		return w.moveOne(from, to, leaves, arrives && !w.scope.compiled(to), call)
	case !leaves && arrives && w.scope.covers(filepath.Dir(from)):
		return w.moveWhole(from, to, call)
	case !leaves && !arrives:
		return nil
	}
	var names []string
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return &UnsavedError{path, err}
		case len(names) > w.pool.limits.entries:
			return &UnsavedError{from, fmt.Errorf("it holds over %d files", w.pool.limits.entries)}
		case !entry.IsDir() || !leaves || w.Covers(path):
			names = append(names, path[len(from):])
			return nil
		case arrives:
			err = w.moveWhole(path, to+path[len(from):], call)
		}
		return cmp.Or(err, fs.SkipDir)
	})
	// One file that cannot be saved must not leave the others unrecorded.
	var failed sync.Once
	_ = each(context.Background(), runtime.GOMAXPROCS(0), names, func(name *string) error {
		if one := w.moveOne(from+*name, to+*name, leaves, arrives, call); one != nil {
			failed.Do(func() { err = errors.Join(err, one) })
		}
		return nil
	})
	return err
}

func (w *watched) moveOne(from, to string, leaves, arrives bool, call Call) error {
	switch {
	case leaves && arrives:
		var unsaved bool
		err := w.touchThen(from, keepsContent, call, func(t *touched) { unsaved = t.unsaved })
		return errors.Join(err, w.touchThen(to, replaces, call, func(t *touched) { t.unsaved = unsaved }))
	case leaves:
		return w.touch(from, discards, call)
	case arrives:
		return w.touch(to, replaces, call)
	}
	return nil
}

// moveWhole records the move of a folder whose content is not recorded, so that it can be moved back.
func (w *watched) moveWhole(from, to string, call Call) error {
	w.state.Lock()
	w.whole = append(w.whole, to)
	w.state.Unlock()
	return errors.Join(w.touch(from, movesWhole, call), w.touchThen(to, replaces, call, func(t *touched) { t.whole = true }))
}

func hasEntries(dir string) bool {
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(1)
	return len(names) > 0
}

// Detach changes nothing, since what a watched job does is known to be its own.
func (*watched) Detach() {}

func (w *watched) Flush() error {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	return w.flushLocked(w.list(), func(t *touched) bool { return slices.Contains(t.by, w) })
}

func (w *watched) Close() error {
	w.state.Lock()
	w.closed = true
	w.state.Unlock()
	return w.Flush()
}

func (w *watched) isClosed() bool {
	w.state.Lock()
	defer w.state.Unlock()
	return w.closed || w.ended.Load()
}

// takeHeads says where git stood before the changes since the last time.
func (w *watched) takeHeads() *heads {
	w.state.Lock()
	defer w.state.Unlock()
	h := w.heads
	if h == nil {
		h = w.pool.newHeads()
	}
	w.heads = nil
	return h
}

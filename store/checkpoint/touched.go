package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// effect is what a call does to the content that is at a path.
type effect int

const (
	keepsContent effect = iota // it stays, under this name or under another that is recorded
	discards
	replaces // another file takes its name
	overwrites
	movesWhole // a folder goes elsewhere with content that is not recorded
)

func (how effect) destroys() bool { return how == discards || how == replaces || how == overwrites }

// maxReplacedCopy is the size up to which a file that is replaced, such as git's index, is copied and not held.
// Its versions are mostly alike, and copies share the space of what is alike.
const maxReplacedCopy = 64 << 20

// UnsavedError says that a file is about to be destroyed, and that no copy of it can be kept.
type UnsavedError struct {
	Path string
	Why  error
}

func (e *UnsavedError) Error() string { return fmt.Sprintf("%s: %v", e.Path, e.Why) }
func (e *UnsavedError) Unwrap() error { return e.Why }

// OfPool says that the fault is not with this file, so that others will fail too.
func (e *UnsavedError) OfPool() bool { return errors.Is(e.Why, errPool) }

// touched is a path that calls have begun to change. One entry serves all the commands of a session.
type touched struct {
	path string

	mu      sync.Mutex
	id      int        // in the crash log; 0 until the state before is known
	by      []*watched // the changes are the last one's
	calls   []Call     // that may not have returned
	before  State      // without its hash while held is set
	stamp   stamp      // of before, if it vouches for it
	held    Held
	unsaved bool  // the content is a large file's that has only been moved, so there is no copy of it
	whole   bool  // a folder here is known by its inode
	shared  bool  // a program that is not watched had it open for writing already
	lost    error // why before is not known
	gone    bool  // no longer in the table

	// Set from when the commands have finished with the path until they touch it again.
	finished   bool
	finalStamp stamp
	after      *State
	copies     int
}

func (r *Recorder) list() []*touched {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.touched))
}

// entry gives a path's entry, locked.
func (r *Recorder) entry(path string) *touched {
	for {
		r.mu.Lock()
		t := r.touched[path]
		if t == nil {
			t = &touched{path: path}
			r.touched[path] = t
		}
		r.mu.Unlock()
		t.mu.Lock()
		if !t.gone {
			return t
		}
		t.mu.Unlock()
	}
}

func (r *Recorder) nextID() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count++
	return r.count
}

func (w *watched) touch(path string, how effect, call Call) error {
	return w.touchThen(path, how, call, func(*touched) {})
}

// touchThen makes sure that what is at path now can be brought back after the call.
func (w *watched) touchThen(path string, how effect, call Call, then func(*touched)) error {
	t := w.entry(path)
	if t.id != 0 && t.startsOver(w, how) {
		t.mu.Unlock()
		w.flushing.Lock()
		_ = w.flushLocked([]*touched{t}, func(*touched) bool { return true }) // what fails is listed as skipped
		w.flushing.Unlock()
		t = w.entry(path)
	}
	defer t.mu.Unlock()
	if t.id == 0 {
		t.id = w.nextID()
		t.lost = w.pool.shared(func() error {
			err := w.saveBefore(t, how)
			if err == nil {
				w.log.note(t)
			}
			return err
		})
		if t.lost != nil {
			t.stamp = stampAt(path) // to tell later whether the call was made all the same
		}
	} else if t.finished {
		t.finished, t.after = false, nil
		w.log.note(t)
	}
	t.by = append(slices.DeleteFunc(t.by, func(other *watched) bool { return other == w }), w)
	t.calls = slices.DeleteFunc(t.calls, func(earlier Call) bool { return earlier.Thread == call.Thread })
	if !w.edit {
		t.calls = append(t.calls, call)
	}
	then(t)
	w.follow(t)
	if t.lost != nil && how.destroys() {
		return &UnsavedError{path, t.lost}
	}
	return nil
}

// startsOver says whether the entry's change must be closed before the call, since it no longer covers what is at stake.
func (t *touched) startsOver(w *watched, how effect) bool {
	switch {
	case t.by[len(t.by)-1] != w:
		return true
	case t.finished && stampAt(t.path) != t.finalStamp: // someone else has changed it
		return true
	case t.unsaved:
		return how.destroys()
	}
	return t.held != "" && how != discards && how != replaces
}

func (w *watched) saveBefore(t *touched, how effect) (err error) {
	p, st := w.pool, lstat(t.path)
	t.whole, t.stamp = how == movesWhole, vouching(&st, time.Now())
	large := isRegular(&st) && st.Size >= p.limits.link
	canHold := how == discards || how == replaces
	if how == overwrites && isRegular(&st) && !w.edit {
		t.shared, _ = writers(t.path)
	}
	switch {
	case !isRegular(&st):
		t.before, err = t.state(p, &st, false)
		return err
	case large && how == keepsContent:
		t.unsaved = true
		t.before, err = p.stateOf(t.path, &st, false)
		return err
	case st.Size > p.limits.copy && !w.edit && (!canHold || !p.canLink(&st)):
		return fmt.Errorf("it has over %d MB", p.limits.copy>>20)
	case !large || !canHold || how == replaces && st.Size <= maxReplacedCopy:
		t.before, err = p.stateOf(t.path, &st, true)
		if err == nil || !canHold {
			return err
		}
	}
	// A further name for the file needs neither room on the disk nor leave to read it.
	info, err := os.Lstat(t.path)
	if err != nil {
		return err
	}
	held, err := p.hold(t.path)
	if err == nil {
		t.before, t.held = State{Mode: info.Mode() & permissions}, held
	}
	return err
}

// canLink says whether a file is on the pool's file system.
func (p *Pool) canLink(st *unix.Stat_t) bool { return lstat(p.places().pool).Dev == st.Dev }

func (t *touched) state(p *Pool, st *unix.Stat_t, keep bool) (State, error) {
	s, err := p.stateOf(t.path, st, keep)
	if t.whole && s.Mode&fs.ModeDir != 0 {
		s.Inode = st.Ino
	}
	return s, err
}

package checkpoint

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// How soon a file that a command has finished with is noticed. What the person saves in that time is mistaken for
// the command's work. The checks slow down while a command only keeps files open.
const (
	firstCheck   = 10 * time.Millisecond
	slowestCheck = 250 * time.Millisecond
)

// follow notes where git stands before the first change near an entry, and has the entry checked until the command
// has finished with it.
func (w *watched) follow(t *touched) {
	w.state.Lock()
	defer w.state.Unlock()
	if w.heads == nil {
		w.heads = w.pool.newHeads()
	}
	w.heads.note(filepath.Dir(t.path))
	if w.edit {
		return
	}
	w.inUse[t] = true
	if w.interval != firstCheck {
		w.scheduleCheck(firstCheck)
	}
}

func (w *watched) scheduleCheck(after time.Duration) {
	w.interval = after
	w.log.aliveFor(after)
	if w.timer == nil {
		w.timer = time.AfterFunc(after, w.check)
	} else {
		w.timer.Reset(after)
	}
}

func (w *watched) check() {
	w.checking.RLock()
	defer w.checking.RUnlock()
	if w.isClosed() {
		return
	}
	w.state.Lock()
	entries, waited := w.inUse, w.interval
	w.inUse, w.interval = map[*touched]bool{}, 0
	w.state.Unlock()
	_ = w.pool.sharedIfPossible(func() error {
		maps.DeleteFunc(entries, func(t *touched, _ bool) bool {
			t.mu.Lock()
			defer t.mu.Unlock()
			return t.gone || w.checkFinished(t)
		})
		return nil
	})
	w.state.Lock()
	defer w.state.Unlock()
	maps.Copy(w.inUse, entries)
	if len(w.inUse) > 0 && w.interval == 0 && !w.closed {
		w.scheduleCheck(min(max(2*waited, firstCheck), slowestCheck))
	}
}

// A small file is saved as soon as a command has finished with it, so that the command's version is known if the
// person then changes it. That stops for a file which the command comes back to again and again.
const (
	maxEarlyCopy   = 1 << 20
	maxEarlyCopies = 8
)

// inUse says whether a command may still change the path without another call that names it.
func (t *touched) inUse() bool {
	t.by = slices.DeleteFunc(t.by, func(w *watched) bool { return w != t.by[len(t.by)-1] && w.isClosed() })
	if len(t.by) == 1 && t.by[0].isClosed() {
		return false
	}
	t.calls = slices.DeleteFunc(t.calls, func(c Call) bool { return c.Returned() })
	if len(t.calls) > 0 || t.by[len(t.by)-1].edit && !t.by[len(t.by)-1].isClosed() {
		return true
	}
	st := lstat(t.path)
	return isRegular(&st) && openForWriting(t.path)
}

// checkFinished says whether the commands have finished with a locked entry, and notes how they have left it.
// The caller keeps Collect out.
func (r *Recorder) checkFinished(t *touched) bool {
	if t.finished || t.inUse() {
		return t.finished
	}
	st := lstat(t.path)
	t.finished, t.finalStamp = true, stampOf(&st)
	r.noteAfter(t, &st)
	r.log.note(t)
	return true
}

func (t *touched) unchanged(st *unix.Stat_t) bool {
	return isRegular(st) && t.held == "" && !t.unsaved && t.stamp == stampOf(st)
}

// noteAfter reads how the commands have left a path, if that is cheap or cannot wait.
func (r *Recorder) noteAfter(t *touched, st *unix.Stat_t) {
	spared := r.pool.stillNamed(t.held, st) // the call failed, and the next write to the file would change what is held
	switch {
	case t.lost != nil:
	case t.unchanged(st):
		t.after = new(t.before)
	case spared || !isRegular(st) || st.Size <= maxEarlyCopy && t.copies < maxEarlyCopies:
		t.copies++
		after, err := t.state(r.pool, st, st.Size <= maxEarlyCopy)
		if err == nil {
			t.after = &after
		}
		if err == nil && spared {
			_ = os.Remove(r.pool.heldPath(t.held)) // or else Collect does
			t.before.Hash, t.held, t.unsaved = after.Hash, "", true
		}
	}
}

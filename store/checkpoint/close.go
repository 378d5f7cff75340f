package checkpoint

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/text/plain"
)

// closing is what comes of an entry when it is flushed.
type closing struct {
	id      int
	by      *watched
	change  Change
	skipped bool
	err     error
}

// flushLocked turns the chosen entries into changes. Those still in use go on from their present state.
// The caller holds flushing.
func (r *Recorder) flushLocked(entries []*touched, chosen func(*touched) bool) error {
	if len(entries) == 0 {
		return nil
	}
	var mu sync.Mutex
	byCommand := map[*watched][]closing{}
	return r.pool.sharedIfPossible(func() (err error) {
		_ = each(context.Background(), runtime.GOMAXPROCS(0), entries, func(entry **touched) error {
			t := *entry
			t.mu.Lock()
			defer t.mu.Unlock()
			if !t.gone && t.id != 0 && chosen(t) {
				c := r.close(t)
				mu.Lock()
				defer mu.Unlock()
				byCommand[c.by] = append(byCommand[c.by], c)
			}
			return nil
		})
		for w, closed := range byCommand {
			err = errors.Join(err, w.deliverAll(closed))
		}
		return err
	})
}

// close ends an entry's change, and then drops the entry or, if it is in use, begins the next.
func (r *Recorder) close(t *touched) closing {
	p, inUse := r.pool, !t.finished && t.inUse()
	c := closing{id: t.id, by: t.by[len(t.by)-1], change: Change{Path: p.name(t.path)}}
	st := lstat(t.path)
	keep := st.Size <= p.limits.file && !t.unsaved || c.by.edit || inUse && st.Size <= p.limits.copy
	if t.lost != nil {
		c.skipped, t.stamp = t.stamp != stampOf(&st), stampOf(&st)
	} else {
		c.change, c.err = t.change(p, &st, keep)
		c.skipped = c.err != nil
		t.before, t.stamp, t.held, t.unsaved, t.lost = c.change.After, vouching(&st, time.Now()), "", !keep, c.err
	}
	if !inUse {
		t.gone = true
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.touched, t.path)
		return c
	}
	t.id, t.by = r.nextID(), slices.DeleteFunc(t.by, (*watched).isClosed)
	if len(t.by) == 0 { // it has closed just now, and is about to flush
		t.by = append(t.by, c.by)
	}
	r.log.note(t)
	return c
}

// change is what has become of the entry's path, which st describes.
func (t *touched) change(p *Pool, st *unix.Stat_t, keep bool) (c Change, err error) {
	c.Path = p.name(t.path)
	switch {
	case t.after != nil:
		c.After = *t.after
	case t.unchanged(st):
		c.After = t.before
	default:
		c.After, err = t.state(p, st, keep)
		if t.finished && stampOf(st) != t.finalStamp {
			c.Author = ByUnknown
		}
	}
	if t.shared {
		c.Author = ByUnknown
	}
	c.Before = t.before
	if p.stillNamed(t.held, st) {
		c.Before.Hash = c.After.Hash
		return c, errors.Join(err, os.Remove(p.heldPath(t.held)))
	} else if t.held != "" {
		adopted, failed := p.adopt(t.held)
		c.Before.Hash, err = adopted.Hash, errors.Join(err, failed)
	}
	return c, err
}

// stillNamed says whether a held file is the one that st describes.
func (p *Pool) stillNamed(held Held, st *unix.Stat_t) bool {
	var kept unix.Stat_t
	return held != "" && unix.Lstat(p.heldPath(held), &kept) == nil && kept.Ino == st.Ino && kept.Dev == st.Dev
}

func (w *watched) deliverAll(closed []closing) (err error) {
	var d Delta
	var ids []int
	for _, c := range closed {
		ids = append(ids, c.id)
		if c.skipped {
			d.Skipped = append(d.Skipped, plain.Valid(c.change.Path))
		} else if c.change.Before != c.change.After {
			d.Changes = append(d.Changes, c.change)
		}
		if err == nil {
			err = c.err
		}
	}
	if !w.edit {
		d.Changes = w.pool.sift(d.Changes)
	}
	heads := w.takeHeads()
	d.Commit, d.Heads = heads.commit, heads.holding(d.Changes)
	return errors.Join(err, w.deliver(d, ids, w.notify))
}

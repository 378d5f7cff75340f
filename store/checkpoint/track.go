package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"stet/internal/files/filelock"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// Delta is what one call did to the files.
type Delta struct {
	Changes []Change // by path
	Skipped []string // changed by a command, but too large to keep or ignored until then; valid UTF-8, for showing
}

// Off says why commands are not tracked here, and is empty if they are. Edits always are.
// Before the first scan it sizes up the tree, for two seconds at most.
func (p *Pool) Off() (why string) {
	if why := p.places().unfit; why != "" {
		return why
	}
	if why := p.off.Load(); why != nil {
		return *why
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	done := make(chan error, 1)
	go func() { // apart, because a dead network mount heeds no context
		_, err := p.survey(ctx, &tree{}, "")
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		err = errors.New("the project takes too long to scan")
	}
	p.off.CompareAndSwap(nil, reason(err))
	return *p.off.Load()
}

func reason(err error) *string {
	if err == nil {
		return new("")
	}
	return new(err.Error())
}

// Warm scans in the background, so that the next command finds little to save. It also retries where a scan failed.
func (p *Pool) Warm() {
	if p.life.Err() != nil || !p.scanning.TryAcquire(1) {
		return
	}
	go func() {
		defer p.scanning.Release(1)
		if p.places().unfit != "" {
			return
		}
		h, err := p.lock(p.life, filelock.Shared)
		if err == nil {
			defer h.release()
			if _, err = p.scan(p.life, h.epoch, false); err == nil {
				p.saveStats()
			}
		}
		if p.life.Err() == nil {
			p.off.Store(reason(err))
		}
	}()
}

// Track runs change and returns what it did to the given absolute paths or, given none, to the roots.
// If the state before cannot be saved, change is not run; for commands, checkpoints are then off until the next Warm.
// Once change has run, ctx no longer counts, and the delta is worth storing even beside an error.
func (p *Pool) Track(ctx context.Context, paths []string, change func()) (delta Delta, err error) {
	ran := false
	run := func() { ran = true; change() }
	command := len(paths) == 0
	if !command || !p.knownOff() {
		err = p.exclusively(ctx, func(epoch string) (err error) {
			if command {
				delta, err = p.trackTree(ctx, epoch, run)
			} else {
				delta.Changes, err = p.trackPaths(paths, run)
			}
			return cmp.Or(p.record(delta.Changes), err)
		})
	}
	if command && err != nil && ctx.Err() == nil {
		p.off.Store(reason(err))
	}
	switch {
	case err == nil || errors.Is(err, errTooLarge):
		if !ran {
			if err := ctx.Err(); err != nil {
				return delta, err
			}
			change()
		}
		return delta, nil
	case ran:
		return delta, fmt.Errorf("the change was made, but may not be undoable: %w", err)
	}
	return delta, fmt.Errorf("nothing was done, as the files could not be saved first: %w", err)
}

func (p *Pool) knownOff() bool {
	why := p.off.Load()
	return p.places().unfit != "" || why != nil && *why != ""
}

// record completes changes and makes them safe to store.
func (p *Pool) record(changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return errors.Join(p.appendLog(changes), p.makeDurable(changes),
		each(context.Background(), runtime.GOMAXPROCS(0), changes, func(c *Change) error {
			c.Added, c.Removed = countLines(p.content(c.Before), p.content(c.After))
			return nil
		}))
}

func (p *Pool) trackPaths(paths []string, change func()) ([]Change, error) {
	before := map[string]State{}
	for _, path := range paths {
		path = filepath.Join(realpath.Of(filepath.Dir(path)), filepath.Base(path))
		state, err := p.read(path, true)
		if err != nil {
			return nil, err
		}
		before[path] = state
		for dir := filepath.Dir(path); !state.Exists(); dir = filepath.Dir(dir) { // folders that a write may create
			if _, err := os.Lstat(dir); !missing(err) {
				break
			}
			before[dir] = State{}
		}
	}
	change()
	var changes []Change
	var failed error
	for path, old := range before {
		if now, err := p.read(path, true); err != nil {
			failed = err
		} else if now != old {
			changes = append(changes, Change{Path: p.name(path), Before: old, After: now})
		}
	}
	return changes, failed
}

func (p *Pool) trackTree(ctx context.Context, epoch string, change func()) (Delta, error) {
	if err := p.scanning.Acquire(ctx, 1); err != nil {
		return Delta{}, err
	}
	defer p.scanning.Release(1)
	logged := p.logSize()
	if _, err := p.scan(ctx, epoch, false); err != nil {
		return Delta{}, err
	}
	p.off.Store(reason(nil))
	p.saveStats()
	running, err := os.OpenFile(p.path("commands"), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return Delta{}, err
	}
	defer func() { _ = running.Close() }()
	_ = filelock.Wait(running, filelock.Shared) // where locks fail, so has the pool's own
	omitted, began := p.tree.omitted, time.Now()
	change()
	diffs, err := p.scan(context.WithoutCancel(ctx), epoch, true)
	delta := p.explain(diffs, omitted, began)
	if err != nil {
		delta.Skipped = append(delta.Skipped, "new files ("+plain.Valid(err.Error())+")")
	}
	if len(delta.Changes) > 0 {
		// What others have finished is in the log. A command that is still running has claimed nothing yet.
		crowded := filelock.Try(running, filelock.Exclusive) != nil
		delta.Changes = without(delta.Changes, p.readLog(logged))
		for i := range delta.Changes {
			delta.Changes[i].Author = ByUnknown
			if crowded {
				delta.Changes[i].Author = ByAnyStet
			}
		}
	}
	return delta, err
}

// explain turns what differs after a command into changes. Omitted is what the scan before it could not see.
func (p *Pool) explain(diffs []difference, omitted map[string]bool, began time.Time) (delta Delta) {
	vanished, known := false, map[string]bool{}
	for name := range omitted {
		if len(diffs) > 0 && !vanished && !p.tree.omitted[name] {
			_, err := os.Lstat(p.abs(name))
			vanished = missing(err)
		}
	}
	for _, d := range diffs {
		known[d.old.Hash] = true
	}
	for _, d := range diffs {
		skip, appeared := false, !d.old.Exists() && !d.old.opaque
		switch {
		case appeared && p.hidden(omitted, d.name): // no longer ignored, which is not the same as new
			skip = !older(d.new.Changed, began) && !d.new.Mode.IsDir()
		case d.old.opaque || d.new.opaque:
			skip = d.old.stamp != d.new.stamp
		case appeared && vanished && d.new.Hash != "" && !known[d.new.Hash] && older(d.new.Modified, began):
			skip = true // moved here from an ignored place: undoing that would delete the only copy
		case d.old.State != d.new.State:
			delta.Changes = append(delta.Changes, Change{Path: d.name, Before: d.old.State, After: d.new.State})
		}
		if skip {
			delta.Skipped = append(delta.Skipped, plain.Valid(d.name))
		}
	}
	slices.Sort(delta.Skipped)
	return delta
}

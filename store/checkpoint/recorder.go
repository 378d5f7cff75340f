package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"stet/internal/files/realpath"
)

// Delta is what calls did to the files.
type Delta struct {
	Changes []Change `json:"changes,omitempty"` // oldest first
	Skipped []string `json:"skipped,omitempty"` // changed, with no copy kept; valid UTF-8, for showing
	Commit  string   `json:"commit,omitempty"`  // git's HEAD before the changes
	// Heads is the same for the other repositories that hold changed files, such as submodules, by their folder.
	Heads map[string]string `json:"heads,omitempty"`
}

// Empty says whether nothing changed.
func (d *Delta) Empty() bool { return len(d.Changes)+len(d.Skipped) == 0 }

// Add appends what was recorded later.
func (d *Delta) Add(later Delta) {
	if len(d.Changes) == 0 && len(later.Changes) > 0 {
		d.Commit = later.Commit
	}
	for folder, commit := range later.Heads {
		if d.Heads == nil {
			d.Heads = map[string]string{}
		}
		if _, known := d.Heads[folder]; !known {
			d.Heads[folder] = commit
		}
	}
	d.Changes, d.Skipped = append(d.Changes, later.Changes...), append(d.Skipped, later.Skipped...)
	chain(d.Changes, len(d.Changes)-len(later.Changes))
}

// chain moves a scanned change, from index first on, before an earlier one that began where it ends. A scan reports a
// command's change only at its end, when another call may already have built on it.
func chain(changes []Change, first int) {
	latest := map[string]int{}
	for i, c := range changes {
		at, seen := latest[c.Path]
		if seen && i >= first && c.Author != ByStet && c.Before != changes[at].After && c.After == changes[at].Before {
			changes[at], changes[i] = c, changes[at]
		}
		latest[c.Path] = i
	}
}

// A Recording follows one command, from before it starts until its last process has gone.
type Recording interface {
	// Covers says quickly whether Before needs to hear of calls on a path.
	Covers(path string) bool
	// Before saves what a system call is about to replace. An error means that the call would destroy it for good.
	Before(Call) error
	// Detach says that the command runs on as a job.
	Detach()
	// Flush hands over what the command has changed so far.
	Flush() error
	// Close does that for the last time.
	Close() error
}

// Recorder collects what calls change, until their session has stored it. Its calls may run side by side.
type Recorder struct {
	pool  *Pool
	log   crashLog
	ended atomic.Bool

	checking sync.RWMutex // shared by the timers' checks, so that Close can wait for them

	flushing sync.Mutex // keeps changes in order; taken before any other lock
	pending  Delta

	mu      sync.Mutex
	touched map[string]*touched // by absolute path
	count   int                 // of all that there have been

	// Guarded by pool.scanning.
	scans    []*scanned // the commands that are running between scans
	interval *interval
}

// NewRecorder does no I/O. A pool has one recorder at most.
func NewRecorder(p *Pool) *Recorder {
	return &Recorder{pool: p, log: crashLog{dir: p.path("running")}, touched: map[string]*touched{}}
}

// Edit runs change and records what it did to the given absolute paths, unless they cannot be saved first.
// Here and below, notify may be nil; it is told of the changes as well.
func (r *Recorder) Edit(ctx context.Context, paths []string, change func(), notify func(Delta)) error {
	if err := r.pool.window.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.pool.window.Release(1)
	w := r.newWatched(notify)
	w.edit = true
	var err error
	for _, path := range paths {
		path = filepath.Join(realpath.Of(filepath.Dir(path)), filepath.Base(path))
		err = errors.Join(err, w.touch(path, overwrites, Call{}))
		for dir := filepath.Dir(path); !realpath.Exists(dir); dir = filepath.Dir(dir) { // the write may create them
			err = errors.Join(err, w.touch(dir, keepsContent, Call{}))
		}
	}
	if err != nil {
		_ = w.Close()
		return fmt.Errorf("the files could not be saved first: %w", err)
	}
	change()
	return w.Close()
}

// Command begins to record a command. If its system calls are watched, they go to Before; otherwise the tree is
// scanned before and after.
func (r *Recorder) Command(ctx context.Context, watched bool, notify func(Delta)) (Recording, error) {
	if watched {
		return r.newWatched(notify), nil
	}
	return r.newScanned(ctx, notify)
}

// Store hands the changes that are not stored yet to store, and forgets them if that succeeds. Of a command that
// is still running it includes the files that it has finished with or, if all is set, all.
func (r *Recorder) Store(all bool, store func(Delta) error) error {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	// What fails here is listed as skipped, which must not keep the session from going on.
	_ = r.flushLocked(r.list(), func(t *touched) bool { return all || r.checkFinished(t) })
	if err := store(r.pending); err != nil || r.pending.Empty() {
		return err
	}
	r.pending = Delta{}
	r.log.stored()
	return nil
}

// Close is for when no command is left. It leaves what has not been stored to the session's next Enter.
func (r *Recorder) Close() {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.ended.Store(true)
	r.checking.Lock()
	defer r.checking.Unlock()
	_ = r.flushLocked(r.list(), func(*touched) bool { return true }) // the log still has what this fails on
	r.log.close()
}

// deliver makes a delta pending, and takes the given entries off the crash log. The caller holds flushing.
func (r *Recorder) deliver(d Delta, closed []int, notify func(Delta)) error {
	slices.Sort(d.Skipped)
	err := r.pool.record(d.Changes)
	r.log.finish(closed, d)
	if !d.Empty() {
		r.pending.Add(d)
		if notify != nil {
			notify(d)
		}
	}
	return err
}

// record completes changes and makes them safe to store.
func (p *Pool) record(changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return errors.Join(p.appendLog(changes), p.makeDurable(changes),
		each(context.Background(), runtime.GOMAXPROCS(0), changes, func(c *Change) error {
			if !c.Ignored && !inGit(c.Path) {
				c.Added, c.Removed = countLines(p.content(c.Before), p.content(c.After))
			}
			return nil
		}))
}

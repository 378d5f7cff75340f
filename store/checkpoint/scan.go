package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
)

// tick is more than the step of a file system's clock, unless that counts whole seconds.
const tick = 25 * time.Millisecond

var errTooLarge = errors.New("the project is too large")

// stamp changes whenever a file does, given a tick in between. Nobody can set Changed back.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

func stampOf(st *unix.Stat_t) stamp { return stamp{st.Size, st.Mtim.Nano(), st.Ctim.Nano(), st.Ino} }

// older says whether a file's time is safely before t, so that a write after t gets a different one.
func older(fileTime int64, t time.Time) bool {
	margin := tick
	if fileTime%int64(time.Second) == 0 {
		margin += 2 * time.Second
	}
	return fileTime < t.Add(-margin).UnixNano()
}

// entry is a path as last scanned.
type entry struct {
	State
	stamp
	seen    uint32 // the latest scan that found it as it was
	settled bool   // the stamp vouches for the state
	opaque  bool   // too large or unreadable: it exists, but in no known state
}

// tree is the roots as last scanned.
type tree struct {
	entries map[string]*entry
	omitted map[string]bool // ignored or unreadable paths
	scans   uint32
	epoch   string // when the entries' blobs were last known to be there
	unsaved int
}

// difference is a path that a scan did not find as the tree had it.
type difference struct {
	name     string
	old, new entry
}

// survey is the cheap half of a scan, which reads no file.
type survey struct {
	suspects []difference
	omitted  map[string]bool
}

// survey marks the entries of t that still hold, and lists the other paths. Past a limit it fails with errTooLarge.
// Given the zero tree, it checks the limits and no more.
func (p *Pool) survey(ctx context.Context, t *tree, epoch string) (survey, error) {
	var mu sync.Mutex
	var count, size atomic.Int64
	found, at := survey{omitted: map[string]bool{}}, p.places()
	omit := func(name string) {
		mu.Lock()
		defer mu.Unlock()
		found.omitted[name] = true
	}
	apart := []string{p.name(at.own), at.roots[0]} // as a root above it spells the first
	for _, root := range at.roots {
		apart = append(apart, p.name(root))
	}
	for i, root := range at.roots {
		prefix := ""
		if i > 0 {
			prefix = p.name(root) + "/"
		}
		opt := walk.Options{Folders: true, Omitted: func(path string) { omit(prefix + path) }}
		err := walk.Walk(ctx, root, opt, func(e walk.Entry) error {
			var st unix.Stat_t
			name := prefix + e.Path
			if e.Type.IsDir() && slices.Contains(apart, name) || e.Lstat(&st) != nil {
				omit(name)
				return fs.SkipDir
			}
			if e.Type.IsDir() && p.Transient != nil && p.Transient(filepath.Join(root, e.Path)) {
				return fs.SkipDir
			}
			if count.Add(1) > int64(p.limits.entries) {
				return fmt.Errorf("%w: over %d files that are not ignored", errTooLarge, p.limits.entries)
			}
			if !p.large(&st) && size.Add(st.Size) > p.limits.tree {
				return fmt.Errorf("%w: over %d MB in files that are not ignored", errTooLarge, p.limits.tree>>20)
			}
			if t.entries == nil {
				return nil
			}
			now, old := stampOf(&st), t.entries[name]
			if old != nil && old.settled && old.stamp == now && (t.epoch == epoch || old.Hash == "" || p.has(old.Hash, now.Size)) {
				old.seen = t.scans
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			found.suspects = append(found.suspects, difference{name: name, new: entry{stamp: now, opaque: p.large(&st)}})
			return nil
		})
		if err != nil && !missing(err) {
			return found, err
		}
	}
	return found, nil
}

// scan brings the tree up to date, saving new contents, and returns what differed.
// A tree that has outgrown the limits is an error; the paths known before are compared all the same if thorough is set.
func (p *Pool) scan(ctx context.Context, epoch string, thorough bool) ([]difference, error) {
	t := &p.tree
	if t.entries == nil {
		known := p.loadStats()
		if len(known) == 0 || p.knownOff() { // counting first keeps a vast tree from filling memory
			if _, err := p.survey(ctx, t, ""); err != nil {
				return nil, err
			}
		}
		t.entries = known
	}
	t.scans++
	began := time.Now()
	found, partial := p.survey(ctx, t, epoch)
	if partial != nil {
		if errors.Is(partial, errTooLarge) {
			defer func() { t.entries = nil }()
		}
		if found.suspects = nil; !thorough {
			return nil, partial
		}
	}
	diffs := found.suspects
	for i := range diffs {
		if old := t.entries[diffs[i].name]; old != nil {
			old.seen, diffs[i].old = t.scans, *old
		}
	}
	listed := len(diffs)
	for name, old := range t.entries {
		if old.seen == t.scans {
			continue
		}
		d := difference{name: name, old: *old}
		// A path that has become ignored is not gone.
		var st unix.Stat_t
		if path := p.abs(name); thorough && (partial != nil || p.hidden(found.omitted, name)) {
			if err := unix.Lstat(path, &st); !missing(err) && realpath.Of(filepath.Dir(path)) == filepath.Dir(path) {
				d.new = entry{stamp: stampOf(&st), opaque: err != nil || p.large(&st)}
			}
		}
		diffs = append(diffs, d)
	}
	err := each(ctx, runtime.GOMAXPROCS(0), diffs, func(d *difference) (err error) {
		if d.new.settled = older(d.new.Changed, began); d.new.opaque || d.new.stamp == (stamp{}) {
			return nil
		}
		if d.new.State, err = p.read(p.abs(d.name), true); err != nil && !errors.Is(err, errPool) {
			d.new.State, d.new.opaque, err = State{}, true, nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, d := range diffs {
		if i >= listed || !d.new.Exists() && !d.new.opaque {
			delete(t.entries, d.name)
			continue
		}
		e := d.new
		t.entries[d.name] = &e
		if e.settled {
			t.unsaved++
		}
	}
	if t.omitted = found.omitted; partial == nil {
		t.epoch = epoch
	}
	return diffs, partial
}

func (p *Pool) large(st *unix.Stat_t) bool {
	return st.Mode&unix.S_IFMT == unix.S_IFREG && st.Size > p.limits.file
}

// hidden says whether a path is omitted or lies below one that is, within its root.
func (p *Pool) hidden(omitted map[string]bool, name string) bool {
	for ; name != "." && name != "/" && !slices.Contains(p.places().roots, p.abs(name)); name = filepath.Dir(name) {
		if omitted[name] {
			return true
		}
	}
	return false
}

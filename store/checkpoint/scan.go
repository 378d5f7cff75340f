package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// scan brings a tree up to date, copying new contents, and returns what differed.
// A tree that has outgrown the limits is an error; the paths known before are compared all the same if thorough is set.
func (p *Pool) scan(ctx context.Context, t *tree, thorough bool) ([]difference, error) {
	t.scans++
	t.claims = p.logEnd()
	began := t.claims.time
	found, lacking, partial := p.survey(ctx, t)
	if ctx.Err() == nil {
		p.off.Store(new(cmp.Or(partial, lacking)))
	}
	if partial != nil && !thorough {
		return nil, partial
	}
	if partial != nil {
		found.suspects = nil
	}
	diffs := make([]difference, len(found.suspects))
	for i, s := range found.suspects {
		diffs[i] = difference{name: s.name, new: entry{stamp: s.stamp}}
		if old := t.entries[s.name]; old != nil {
			old.seen, diffs[i].old = t.scans, *old
		}
	}
	found.suspects = nil
	listed := len(diffs)
	for name, old := range t.entries {
		if old.seen == t.scans {
			continue
		}
		d := difference{name: name, old: *old}
		if thorough && (partial != nil || p.hidden(found.omitted, name)) { // passed over, which is not the same as gone
			d.new.stamp = stampAt(p.abs(name))
		}
		diffs = append(diffs, d)
	}
	err := each(ctx, runtime.GOMAXPROCS(0), diffs, func(d *difference) error {
		d.new.trusted = older(d.new.Changed, began)
		return p.copyEntry(t, d)
	})
	if err != nil {
		return nil, err
	}
	for i, d := range diffs {
		if i >= listed || !d.new.exists() {
			delete(t.entries, d.name)
		} else {
			t.entries[d.name] = new(d.new)
		}
	}
	t.omitted = found.omitted
	return slices.DeleteFunc(diffs, func(d difference) bool { return d.old.sameState(d.new) }), partial
}

// copyEntry reads what is at a path into d.new. Only a fault of the pool is an error.
func (p *Pool) copyEntry(t *tree, d *difference) (err error) {
	e, path := &d.new, p.abs(d.name)
	switch {
	case e.Mode&unix.S_IFMT == unix.S_IFLNK:
		e.link, err = os.Readlink(path)
	case !e.regular() || e.Size > p.limits.file:
	case e.Size > maxPacked:
		e.hash, err = p.hashFile(path, e.Size, true)
	default:
		e.copy, err = t.pack(path, e.Size, d.old)
	}
	if errors.Is(err, errPool) {
		return err
	}
	if missing(err) {
		*e = entry{}
	}
	return nil
}

// pack copies a small file, unless it is as it was.
func (t *tree) pack(path string, size int64, old entry) (packed, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0) // an os.File would double the system calls
	if err != nil {
		return packed{}, err
	}
	defer func() { _ = unix.Close(fd) }()
	buffer, giveBack := borrow(size + 1)
	defer giveBack()
	n, err := unix.Read(fd, buffer[:min(len(buffer), maxPacked)])
	if err != nil {
		return packed{}, err
	}
	if n == len(buffer) { // it has outgrown the buffer since its size was taken
		return t.pack(path, maxPacked, old)
	}
	if old.copy.length != 0 && old.copy.sum == crc32.ChecksumIEEE(buffer[:n]) {
		if was, err := t.copies.get(old.copy); err == nil && bytes.Equal(was, buffer[:n]) {
			return old.copy, nil
		}
	}
	return t.copies.add(buffer[:n])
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

// refresh scans the pool's tree before a command, when what differs is nobody's work. The caller holds scanning.
func (p *Pool) refresh(ctx context.Context) (changed bool, err error) {
	err = p.shared(func() error {
		if err := p.prepareTree(); err != nil {
			return err
		}
		if len(p.tree.entries) == 0 && p.Off() != "" && !p.scannable() { // counting first keeps a vast tree from filling memory
			return p.knownOff()
		}
		diffs, err := p.scan(ctx, &p.tree, false)
		changed = len(diffs) > 0
		return err
	})
	if err != nil && ctx.Err() == nil {
		p.off.Store(&err)
	}
	return changed, err
}

// scannable says whether scans are worth making, as far as is known.
func (p *Pool) scannable() bool {
	err := p.knownOff()
	return err == nil || errors.Is(err, errIgnoredTooLarge)
}

// Warm scans in the background, so that the next scanned command finds little to copy. It also retries where a scan failed.
func (p *Pool) Warm() {
	if p.life.Err() != nil || !p.scanning.TryAcquire(1) {
		return
	}
	go func() {
		defer p.scanning.Release(1)
		if p.places().unfit != nil || p.scannedNow > 0 {
			return
		}
		if p.knownOff() != nil {
			p.off.Store(new(p.measure()))
		}
		if changed, err := p.refresh(p.life); changed && err == nil {
			_ = p.tree.save(p.path("scan", "tree")) // failing costs the next process time, no more
		}
	}()
}

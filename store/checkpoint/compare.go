package checkpoint

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// compare scans, and turns what differs since the interval began into changes, if the path's new entry is wanted.
func (p *Pool) compare(t *tree, in *interval, wanted func(entry) bool) (d Delta, err error) {
	diffs, err := p.scan(context.Background(), t, true)
	if err != nil {
		d.Skipped = append(d.Skipped, "new files ("+plain.Valid(err.Error())+")")
	}
	diffs = slices.DeleteFunc(diffs, func(diff difference) bool { return !wanted(diff.new) })
	if len(diffs) == 0 {
		return d, err
	}
	c := comparison{pool: p, tree: t, interval: in, gone: map[uint64]bool{}, present: map[uint64]bool{}}
	for _, diff := range diffs {
		c.gone[diff.old.Inode], c.present[diff.new.Inode] = true, true
	}
	for name := range in.omitted {
		c.hiddenGone = c.hiddenGone || !t.omitted[name] && !realpath.Exists(p.abs(name))
	}
	var mu sync.Mutex
	_ = each(context.Background(), runtime.GOMAXPROCS(0), diffs, func(diff *difference) error {
		change, failed := c.change(*diff)
		mu.Lock()
		defer mu.Unlock()
		if failed != nil {
			d.Skipped = append(d.Skipped, plain.Valid(diff.name))
		} else if change.Before != change.After {
			d.Changes = append(d.Changes, change)
		}
		return nil
	})
	return d, err
}

// comparison turns the differences of one scan into changes.
type comparison struct {
	*interval
	pool          *Pool
	tree          *tree
	gone, present map[uint64]bool // the inodes on either side of the differences
	hiddenGone    bool            // something that the last scan passed over is no longer there
}

var errNotScanned = errors.New("its state before is not known")

func (c *comparison) change(d difference) (change Change, err error) {
	change = Change{Path: d.name, Author: c.author}
	appeared := !d.old.exists()
	switch {
	case appeared && d.new.folder() && c.tree.omitted[d.name]:
		change.After = State{Mode: d.new.fileMode(), Inode: d.new.Inode}
		return change, nil
	case !d.new.exists() && d.old.folder() && c.omitted[d.name]:
		change.Before = State{Mode: d.old.fileMode(), Inode: d.old.Inode}
		return change, nil
	case appeared && c.pool.hidden(c.omitted, d.name): // no longer passed over, which is not the same as new
		if d.new.regular() && !older(d.new.Changed, c.began) {
			return change, errNotScanned
		}
		return change, nil
	case appeared && c.hiddenGone && d.new.regular() && !c.gone[d.new.Inode] && older(d.new.Modified, c.began):
		return change, errNotScanned // moved here from such a place: undoing that would delete the only copy
	case d.old.opaque():
		change.Before, err = c.largeBefore(d)
	default:
		change.Before, err = c.state(d.old)
	}
	if err != nil {
		return change, err
	}
	if d.new.opaque() {
		st := lstat(c.pool.abs(d.name))
		change.After, err = c.pool.stateOf(c.pool.abs(d.name), &st, false)
	} else {
		change.After, err = c.state(d.new)
	}
	return change, err
}

// state gives an entry's state, with its content as a blob.
func (c *comparison) state(e entry) (s State, err error) {
	s = State{Hash: e.hash, Mode: e.fileMode(), Link: e.link}
	if e.copy.length == 0 {
		return s, nil
	}
	content, err := c.tree.copies.get(e.copy)
	if err == nil {
		s.Hash, err = c.pool.saveChunk(content)
	}
	return s, err
}

// largeBefore saves a large file after the event, unless it was changed in place. One that has only moved needs no copy.
func (c *comparison) largeBefore(d difference) (s State, err error) {
	file := c.large[d.name]
	if file == nil {
		return s, errNotScanned
	}
	info, err := file.Stat()
	if err != nil || info.Size() != d.old.Size || info.ModTime().UnixNano() != d.old.Modified {
		return s, errNotScanned
	}
	s.Mode = d.old.fileMode()
	if sameInode(file, d.old.Inode) && c.present[d.old.Inode] {
		s.Hash, err = digest(file, info.Size())
	} else {
		s.Hash, err = c.pool.saveFile(file, info.Size())
	}
	return s, err
}

func sameInode(file *os.File, inode uint64) bool {
	var st unix.Stat_t
	return unix.Fstat(int(file.Fd()), &st) == nil && st.Ino == inode
}

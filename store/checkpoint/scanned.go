package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// scanned records a command by comparing the tree before it with the tree after it. That cannot tell who made a
// change. Commands that overlap share one tree, and each scan's changes go to one of them.
type scanned struct {
	*Recorder
	notify func(Delta)
	done   chan struct{}
	once   sync.Once
	job    bool // guarded by pool.scanning
}

// interval is the time since the last scan, while commands are running.
type interval struct {
	id      int // in the crash log
	began   time.Time
	author  Author
	claims  logPosition
	heads   *heads
	omitted map[string]bool
	large   map[string]*os.File // see keepLarge
}

// Unrecorded is a recording that does nothing.
func Unrecorded() Recording { return unrecorded{} }

type unrecorded struct{}

func (unrecorded) Covers(string) bool { return false }
func (unrecorded) Before(Call) error  { return nil }
func (unrecorded) Detach()            {}
func (unrecorded) Flush() error       { return nil }
func (unrecorded) Close() error       { return nil }

// skip notes what a command may change unseen, so that a jump can say so.
func (r *Recorder) skip(what string, notify func(Delta)) {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	_ = r.deliver(Delta{Skipped: []string{plain.Valid(what + " (" + r.pool.knownOff().Error() + ")")}}, nil, notify) // there is nothing to save
}

// newScanned fails if the files cannot be saved. Scans are then off until the next Warm, so that a command can
// clear a full disk.
func (r *Recorder) newScanned(ctx context.Context, notify func(Delta)) (Recording, error) {
	p := r.pool
	if err := p.scanning.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.scanning.Release(1)
	if r.interval != nil {
		_ = r.scans[0].endInterval() // what fails is listed as skipped
	} else if p.scannable() {
		if _, err := p.refresh(ctx); ctx.Err() != nil || errors.Is(err, errPool) {
			return nil, fmt.Errorf("the files could not be saved first: %w", cmp.Or(ctx.Err(), err))
		}
	}
	if !p.scannable() {
		r.skip("what a command changed", notify)
		return unrecorded{}, nil
	}
	if p.knownOff() != nil {
		r.skip("what a command did to ignored files and to git", notify)
	}
	s := &scanned{Recorder: r, notify: notify, done: make(chan struct{})}
	r.scans = append(r.scans, s)
	p.scannedNow++
	r.beginInterval()
	go s.showLife()
	return s, nil
}

func (*scanned) Covers(string) bool { return false }
func (*scanned) Before(Call) error  { return nil }

// Flush ends the recording too: what a command leaves running could not be told from the person's work.
func (s *scanned) Flush() error { return s.Close() }

func (s *scanned) Close() (err error) {
	s.once.Do(func() {
		p := s.pool
		_ = p.scanning.Acquire(context.Background(), 1) // fails only with its context
		defer p.scanning.Release(1)
		if s.interval != nil {
			err = s.endInterval()
		}
		close(s.done)
		s.scans = slices.DeleteFunc(s.scans, func(other *scanned) bool { return other == s })
		p.scannedNow--
		if len(s.scans) > 0 && p.scannable() {
			s.beginInterval()
		}
	})
	return err
}

func (s *scanned) showLife() {
	for {
		s.log.aliveFor(slowestCheck)
		select {
		case <-s.done:
			return
		case <-time.After(slowestCheck):
		}
	}
}

// beginInterval notes all that the next scan, or the recovery from a crash, compares with.
func (r *Recorder) beginInterval() {
	p, t := r.pool, &r.pool.tree
	in := &interval{id: r.nextID(), began: time.Now(), claims: t.claims, heads: p.newHeads(), omitted: t.omitted, large: map[string]*os.File{}}
	in.author = ByJob
	if slices.ContainsFunc(r.scans, func(s *scanned) bool { return !s.job }) {
		in.author = ByUnknown
	}
	for name, e := range t.entries {
		if e.opaque() {
			in.keepLarge(p, name)
		} else if strings.HasSuffix(name, "/.git") {
			in.heads.note(p.abs(filepath.Dir(name)))
		}
	}
	for _, root := range p.places().roots {
		in.heads.note(root)
	}
	r.interval = in
	r.log.begin(logLine{ID: in.id, Scanned: in.began, Author: in.author, Delta: Delta{Commit: in.heads.commit}})
	if log := r.log.beside(""); log != "" && t.save(log+treeSuffix) == nil {
		_ = os.Remove(log + copiesSuffix)
		_ = os.Link(t.copies.file.Name(), log+copiesSuffix)
	}
}

// maxKeptLarge bounds the large files that are open during a command.
const maxKeptLarge = 2000

// keepLarge keeps hold of a file that is too large to copy in advance, so that it can be saved once it has gone.
func (in *interval) keepLarge(p *Pool, name string) {
	if len(in.large) >= maxKeptLarge {
		return
	}
	if file, err := openSnapshot(p.abs(name), p.path("scan")); err == nil {
		in.large[name] = file
	}
}

func (in *interval) close() {
	for _, file := range in.large {
		_ = file.Close()
	}
}

// endInterval scans, and gives the command what has changed.
func (s *scanned) endInterval() error {
	p, in := s.pool, s.interval
	s.interval = nil
	defer in.close()
	s.flushing.Lock()
	defer s.flushing.Unlock()
	_ = s.flushLocked(s.list(), func(*touched) bool { return true }) // so that the work of watched commands is claimed
	return p.sharedIfPossible(func() error {
		d, err := p.compare(&p.tree, in, func(entry) bool { return true })
		if len(d.Changes) > 0 && in.author != ByJob {
			p.doubtUnclaimed(d.Changes, s.log.beside(""))
		}
		d.Changes = p.withoutClaimed(d.Changes, in)
		d.Commit, d.Heads = in.heads.commit, in.heads.holding(d.Changes)
		if log := s.log.beside(""); log != "" && realpath.Exists(p.tree.copies.file.Name()) {
			_ = os.Rename(log+treeSuffix, p.path("scan", "tree")) // it serves the next process as it is
		}
		if errors.Is(err, errTooLarge) {
			p.tree.copies.close()
			p.tree.entries, p.tree.copies, err = nil, nil, nil
		}
		return errors.Join(err, s.deliver(d, []int{in.id}, s.notify))
	})
}

// compareWithSaved compares the disk with the tree that a dead process saved beside its log.
func (p *Pool) compareWithSaved(log string, line logLine, died time.Time) Delta {
	t := loadTree(log + treeSuffix)
	t.copies, _ = openCopies(log+copiesSuffix, 0)
	if t.entries == nil || t.copies == nil {
		return Delta{} // it died before the command began
	}
	defer t.copies.close()
	in := &interval{began: line.Scanned, author: cmp.Or(line.Author, ByUnknown), claims: logPosition{time: line.Scanned}, omitted: t.omitted}
	d, _ := p.compare(&t, in, func(e entry) bool { return e.Changed <= died.UnixNano() }) // what fails is listed as skipped
	d.Changes, d.Commit = p.withoutClaimed(d.Changes, in), line.Delta.Commit
	return d
}

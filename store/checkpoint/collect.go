package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/atomicfile"
	"stet/internal/files/filelock"
)

// Needs is what the sessions of a project refer to.
type Needs struct {
	Always []Change   // kept whatever the limit
	Turns  [][]Change // kept as far as the limit allows, in this order
}

// Collected is what Collect did.
type Collected struct {
	Freed   int64
	Dropped []int // the turns, by their place in Needs, that have just lost a saved copy
}

// grace is how long a large deleted file is kept outside the limit. Keeping it has taken no space that was free, and
// counting it would push out everything older.
const grace = 7 * 24 * time.Hour

// Collect deletes the blobs that nothing needs, and as many turns as it takes to get within limit, unless that is 0.
// It spares what unfinished restores and running or crashed commands have saved.
func (p *Pool) Collect(limit int64, list func() (Needs, error)) (c Collected, err error) {
	if _, err := os.Stat(p.dir); missing(err) {
		_, err = list()
		return c, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	lock, err := p.lock(ctx, filelock.Exclusive)
	if errors.Is(err, context.DeadlineExceeded) {
		return c, errors.New("saved files were not deleted, as another stet is saving some in this project; try again in a moment")
	} else if err != nil {
		return c, err
	}
	defer filelock.Release(lock)
	// In this order, a change that is being stored right now is found in one or the other.
	unstored, held := p.unstored()
	for _, path := range p.journals() {
		j, _ := readJournal(path) // an unreadable one names nothing, and Recover reports it
		unstored = append(unstored, j.Changes...)
	}
	needs, err := list()
	if err != nil {
		return c, err
	}
	needs.Always = slices.Concat(needs.Always, unstored)
	before := p.usage()
	files := maps.Clone(before)
	if limit > 0 && files.counted() > limit {
		if err := p.compressVerbatim(needs); err != nil {
			return c, err
		}
		files = p.usage()
	}
	room := limit
	if limit == 0 || before.counted() <= limit {
		room = math.MaxInt64
	}
	wanted, dropped := p.wanted(files, needs, room)
	for _, h := range held {
		wanted[p.heldPath(h)] = true
	}
	for path := range files {
		if !wanted[path] {
			err = errors.Join(err, os.Remove(path))
			delete(files, path)
		}
	}
	c = Collected{Freed: max(before.total()-files.total(), 0), Dropped: dropped}
	err = errors.Join(err, p.changeTally(func(t *tally) { *t = tally{files.counted(), files.counted(), limit} }), p.trimLog())
	// These name blobs that may be gone, and a short secret could be guessed from its hash.
	err = errors.Join(err, os.RemoveAll(p.path("stats")), os.RemoveAll(p.path("scan")))
	return c, err
}

// wanted chooses the files to keep. Unless a tenth of the limit is free without dropping a turn, it frees a fifth, so
// that it is not due again at once.
func (p *Pool) wanted(files usage, needs Needs, limit int64) (wanted map[string]bool, dropped []int) {
	// rank is the first turn that needs each file, and sizes the space that the turns up to each take together.
	const always = -1
	rank, seen := map[string]int{}, map[string]bool{}
	var total int64
	var sizes []int64
	for i, changes := range slices.Concat([][]Change{needs.Always}, needs.Turns) {
		for sum := range hashes(changes) {
			if seen[sum] {
				continue
			}
			seen[sum] = true
			for _, path := range p.filesOf(sum) {
				if _, ranked := rank[path]; files[path].exempt {
					rank[path] = always
				} else if !ranked {
					rank[path], total = i-1, total+files[path].size
				}
			}
		}
		sizes = append(sizes, total)
	}
	kept := len(needs.Turns)
	for total > limit-limit/10 && kept > 0 && sizes[kept] > limit-limit/5 {
		kept--
	}
	wanted = map[string]bool{}
	for path, turn := range rank {
		wanted[path] = turn < kept
	}
	for turn := kept; turn < len(needs.Turns); turn++ {
		for sum := range hashes(needs.Turns[turn]) {
			if _, whole := p.sizeOf(sum); whole && slices.ContainsFunc(p.filesOf(sum), func(path string) bool { return !wanted[path] }) {
				dropped = append(dropped, turn)
				break
			}
		}
	}
	return wanted, dropped
}

// compressVerbatim makes room without dropping anything, in what the first release stored.
func (p *Pool) compressVerbatim(needs Needs) error {
	for sum := range hashes(slices.Concat(needs.Always, slices.Concat(needs.Turns...))) {
		if info, err := os.Stat(p.verbatim(sum)); err == nil && info.Size() <= LargeFile {
			if err := p.compress(sum); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Pool) compress(sum string) error {
	file, err := os.Open(p.verbatim(sum))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	saved, err := p.saveChunks(file)
	if err != nil || saved != sum || !p.hasObject(sum) { // a damaged blob stays, to be reported when it is wanted
		return err
	}
	if err := p.makeDurable([]Change{{After: State{Hash: sum}}}); err != nil {
		return err
	}
	return os.Remove(p.verbatim(sum))
}

// trimLog keeps only what a running command may still want to know. That may be another session's in this process.
func (p *Pool) trimLog() error {
	var log []byte
	for _, c := range p.readLog(0) {
		if unix.Kill(c.Process, 0) == nil && time.Since(c.Time) < 24*time.Hour {
			line, err := c.line()
			if err != nil {
				return err
			}
			log = append(log, line...)
		}
	}
	return atomicfile.Write(p.path("log"), bytes.NewReader(log), 0o600)
}

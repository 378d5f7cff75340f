package checkpoint

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"
)

// collect runs Collect with no limit, as another process.
func (p project) collect(keep []Change) (freed int64) {
	p.Helper()
	return p.collectWithin(0, Needs{Always: keep}).Freed
}

func (p project) collectWithin(limit int64, needs Needs) Collected {
	p.Helper()
	c, err := p.another().Collect(limit, func() (Needs, error) { return needs, nil })
	p.must(err)
	return c
}

func turnOf(sums ...string) (changes []Change) {
	for _, sum := range sums {
		changes = append(changes, Change{Before: State{Hash: sum}})
	}
	return changes
}

func TestTheLastTurnsInTheListAreDroppedFirst(t *testing.T) {
	const size, limit = 100 << 10, 450 << 10
	p := newProject(t, "")
	var sums []string
	for i := range byte(6) {
		sums = append(sums, p.saveBytes(noise(i, size)))
		if due := p.Outgrown(limit); due != (i >= 4) {
			t.Errorf("after %d files, due is %v", i+1, due)
		}
	}
	needs := Needs{Always: turnOf(sums[5]), Turns: [][]Change{turnOf(sums[0]), turnOf(sums[1]), turnOf(sums[2], sums[0]), turnOf(sums[5]), turnOf(sums[3])}}
	if c := p.collectWithin(limit, needs); !slices.Equal(c.Dropped, []int{2, 4}) || c.Freed != 3*onDisk(size+1) {
		t.Errorf("%+v", c)
	}
	for _, i := range []byte{0, 1, 5} {
		p.expectBlob(sums[i], noise(i, size))
	}
	p.saveBytes([]byte("a little more"))
	if c := p.collectWithin(limit, needs); p.Outgrown(limit) || c.Dropped != nil {
		t.Errorf("the same turns were dropped again: %+v", c)
	}
}

func (p project) saveVerbatim(data []byte) string {
	sum := fmt.Sprintf("%x", sha256.Sum256(data))
	p.must(inFolder(p.verbatim(sum), func() error { return os.WriteFile(p.verbatim(sum), data, 0o600) }))
	return sum
}

func TestRoomIsMadeWithoutDroppingWhereItCanBe(t *testing.T) {
	p := newProject(t, "")
	old, deleted := make([]byte, 2<<20), make([]byte, LargeFile+1)
	sums := []string{p.saveVerbatim(deleted), p.saveVerbatim(old)}
	if c := p.collectWithin(1<<20, Needs{Turns: [][]Change{turnOf(sums[0]), turnOf(sums[1])}}); c.Dropped != nil || c.Freed < 1<<20 {
		t.Errorf("%+v", c)
	}
	p.expectBlob(sums[0], deleted)
	p.expectBlob(sums[1], old)
	if freed := p.collect(nil); freed < LargeFile {
		t.Errorf("erasing freed only %d bytes", freed)
	}
}

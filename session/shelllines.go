package session

import (
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"stet/store"
	"stet/store/checkpoint"
)

// shellLines holds the person's commands from their start until they are stored. The recorder hands each node all the
// changes since the last, so this keeps theirs out of the model's results. It is safe for concurrent use.
type shellLines struct {
	started atomic.Int32

	mu       sync.Mutex
	lines    []*shellLine     // oldest first
	withheld checkpoint.Delta // taken from the recorder, and on no node yet
}

type shellLine struct {
	changes map[checkpoint.Change]bool
	body    *store.Body // nil while it runs
}

// begin adds a command, and gives the function that is to hear of its changes. One runs at a time.
func (s *shellLines) begin() (changed func(checkpoint.Delta)) {
	line := &shellLine{changes: map[checkpoint.Change]bool{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines, line)
	return func(d checkpoint.Delta) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, change := range d.Changes {
			line.changes[change] = true
		}
	}
}

func (s *shellLines) end(body *store.Body) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines[slices.IndexFunc(s.lines, func(line *shellLine) bool { return line.body == nil })].body = body
}

// first gives the oldest command, if it has ended.
func (s *shellLines) first() *store.Body {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.lines) == 0 {
		return nil
	}
	return s.lines[0].body
}

func (s *shellLines) dropFirst() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = s.lines[1:]
}

// share gives the changes that the conversation's next node is to hold, and a function to call once that is stored.
// ofFirst says that the node is the oldest command's.
func (s *shellLines) share(recorded checkpoint.Delta, ofFirst bool) (own checkpoint.Delta, stored func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.lines) == 0 {
		return recorded, func() {}
	}
	toCome := s.lines
	if ofFirst {
		toCome = toCome[1:]
	}
	own.Add(s.withheld)
	own.Add(recorded)
	later := checkpoint.Delta{Commit: own.Commit, Heads: own.Heads}
	own.Changes, later.Changes = putOff(own.Changes, func(change checkpoint.Change) bool {
		return slices.ContainsFunc(toCome, func(line *shellLine) bool { return line.changes[change] })
	})
	return own, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.withheld = later
	}
}

// putOff parts changes into those for now and the wanted ones, for later. Changes along a branch must add up to the
// disk, so one stays for now if a change for now builds on it: at its path, above it or below it.
func putOff(changes []checkpoint.Change, wanted func(checkpoint.Change) bool) (now, later []checkpoint.Change) {
	taken, holdsTaken := map[string]bool{}, map[string]bool{}
	for _, change := range slices.Backward(changes) {
		path := pathAndFolders(change.Path)
		if wanted(change) && !holdsTaken[change.Path] && !slices.ContainsFunc(path, func(p string) bool { return taken[p] }) {
			later = append(later, change)
			continue
		}
		now, taken[change.Path] = append(now, change), true
		for _, p := range path {
			holdsTaken[p] = true
		}
	}
	slices.Reverse(now)
	slices.Reverse(later)
	return now, later
}

func pathAndFolders(path string) (all []string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		all = append(all, path)
	}
	return all
}

package tools

import (
	"os"
	"slices"
	"sync"

	"stet/tools/sandbox"
	"stet/tools/watch"
)

// standbys holds at most one standby for each level that commands have used.
type standbys struct {
	mu      sync.Mutex                      // held during a set-up
	wanted  map[sandbox.Level]sandbox.Scope // of a command that the next one may well resemble
	waiting map[sandbox.Level]*standby
}

// Warm sets up sandboxes in the background for commands like the last ones. It is for when the model is thinking.
func (x *Executor) Warm() {
	s := &x.standbys
	if !s.mu.TryLock() {
		return
	}
	if len(s.wanted) == 0 || x.lifetime.Err() != nil {
		s.mu.Unlock()
		return
	}
	go func() {
		defer s.mu.Unlock()
		for level, scope := range s.wanted {
			if started := x.startStandby(level, scope); started != nil {
				s.waiting[level] = started
			}
		}
		clear(s.wanted)
	}()
}

// AwaitWarm returns when no set-up is under way. One would put back a mount point that is removed meanwhile, so
// this comes before anything that may remove files.
func (x *Executor) AwaitWarm() {
	x.standbys.mu.Lock()
	defer x.standbys.mu.Unlock()
}

// run gives a watched job the standby of its level, and reports whether there was one to fit.
func (s *standbys) run(j *job, calls watch.Options) bool {
	g := j.guard
	if !suitsStandby(g.scope) {
		return false
	}
	s.mu.Lock()
	if s.wanted == nil {
		s.wanted, s.waiting = map[sandbox.Level]sandbox.Scope{}, map[sandbox.Level]*standby{}
	}
	next := s.waiting[g.level]
	delete(s.waiting, g.level)
	s.wanted[g.level] = g.scope
	s.mu.Unlock()
	if next == nil {
		return false
	}
	if !next.run(j, calls) {
		next.dismiss()
		return false
	}
	j.Process = next.Process
	return true
}

// suitsStandby says whether a command has the usual view, and a shell that behaves the same when another starts it.
func suitsStandby(scope sandbox.Scope) bool {
	altersBash := slices.ContainsFunc([]string{"BASH_ENV", "SHELLOPTS", "BASHOPTS"}, func(name string) bool { return os.Getenv(name) != "" })
	return !altersBash && !scope.Git && !scope.Particular
}

func (s *standbys) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, next := range s.waiting {
		next.dismiss()
	}
	clear(s.waiting)
}

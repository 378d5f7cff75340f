package tools

import (
	"os"
	"slices"
	"sync"
	"time"

	"stet/tools/permit"
	"stet/tools/sandbox"
	"stet/tools/toolinfo"
	"stet/tools/watch"
)

// standbys holds at most one standby for each level that commands have used.
type standbys struct {
	mu      sync.Mutex                      // held during a set-up
	wanted  map[sandbox.Level]sandbox.Scope // of a command that the next one may well resemble
	waiting map[sandbox.Level]*standby
	first   *time.Timer // sets one up before any command has run
}

// firstStandbyAfter keeps the first set-up from holding up a turn that is over at once.
const firstStandbyAfter = 50 * time.Millisecond

// Warm sets up sandboxes in the background for commands like the last ones, or before any for an ordinary one. It is for
// when the model is thinking.
func (x *Executor) Warm() {
	s := &x.standbys
	if !s.mu.TryLock() {
		return
	}
	if s.wanted == nil && s.first == nil {
		s.first = time.AfterFunc(firstStandbyAfter, x.warmFirst)
	}
	if len(s.wanted) == 0 {
		s.mu.Unlock()
		return
	}
	go func() {
		defer s.mu.Unlock()
		x.startWanted()
	}()
}

func (x *Executor) warmFirst() {
	s := &x.standbys
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.first == nil || s.wanted != nil || x.lifetime.Err() != nil { // the model has answered meanwhile
		return
	}
	d := x.opts.Policy.Judge(permit.Action{Tool: toolinfo.Bash, Kind: permit.Command, Target: "make"}, permit.Limits{})
	if d.Confine != sandbox.None && suitsStandby(d.Scope) && watch.Available() == nil {
		s.want(d.Confine, d.Scope)
		x.startWanted()
	}
}

// startWanted needs the lock.
func (x *Executor) startWanted() {
	s := &x.standbys
	for level, scope := range s.wanted {
		if x.lifetime.Err() != nil {
			break
		}
		if started := x.startStandby(level, scope); started != nil {
			s.waiting[level] = started
		}
	}
	clear(s.wanted)
}

// want needs the lock.
func (s *standbys) want(level sandbox.Level, scope sandbox.Scope) {
	if s.wanted == nil {
		s.wanted, s.waiting = map[sandbox.Level]sandbox.Scope{}, map[sandbox.Level]*standby{}
	}
	s.wanted[level] = scope
}

// AwaitWarm returns when no set-up is under way or about to begin. One would put back a mount point that is removed
// meanwhile, so this comes before anything that may remove files.
func (x *Executor) AwaitWarm() {
	s := &x.standbys
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.first != nil {
		s.first.Stop()
		s.first = nil
	}
}

// run gives a watched job the standby of its level, and reports whether there was one to fit.
func (s *standbys) run(j *job, calls watch.Options) bool {
	g := j.guard
	if !suitsStandby(g.scope) {
		return false
	}
	s.mu.Lock()
	s.want(g.level, g.scope)
	next := s.waiting[g.level]
	delete(s.waiting, g.level)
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

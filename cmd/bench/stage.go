package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"stet/cmd/bench/script"
	"stet/cmd/internal/harness"
	"stet/internal/llm/sim"
)

// tick is the piece in which pauses pass, so that timers fire on time.
const tick = 5 * time.Second

// stage is what one run has to itself: a home, the work's files, a clock, and a simulator whose model plays the work.
type stage struct {
	*harness.Setup
	work  *script.Work
	model *script.Model

	mu        sync.Mutex
	time      time.Time
	lastReply sim.Reply
	lastStep  script.Step
}

// newStage uses the same folder each time, since its path is in the prompt.
func (b *bench) newStage(work *script.Work, tools func(script.Action) sim.Call) (*stage, error) {
	s := &stage{work: work, model: script.NewModel(work, tools), time: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)}
	dir := filepath.Join(b.dir, "run")
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
	if err != nil {
		return nil, err
	}
	if s.Setup, err = harness.New(b.binary, dir, sim.Options{Script: s.reply, Now: s.now, NoBodies: true}); err != nil {
		return nil, err
	}
	if err := writeFiles(s.Root, work.Files); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func writeFiles(root string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// agent is a coding agent that is waiting for a prompt.
type agent interface {
	send(prompt string) error   // returns when the turn is over
	wait(d time.Duration) error // lets d pass on the stage's clock and the agent's own
}

// play runs the work, and checks that the agent did all of it with no request refused.
func (s *stage) play(a agent) error {
	for i, turn := range s.work.Turns {
		if err := a.wait(turn.Pause); err != nil {
			return err
		}
		s.model.Begin(turn)
		err := a.send(turn.Prompt)
		left, fault := s.model.Left()
		if err == nil && left > 0 {
			err = fmt.Errorf("the agent stopped %d steps early", left)
		}
		if err := errors.Join(err, fault, rejection(s.Sim.Ledger())); err != nil {
			return fmt.Errorf("prompt %d: %w", i+1, err)
		}
	}
	return nil
}

// rejection is the first refusal in a ledger, or nil.
func rejection(ledger []sim.Entry) error {
	if i := slices.IndexFunc(ledger, func(e sim.Entry) bool { return e.Kind == sim.Rejected }); i >= 0 {
		return errors.New("the simulator refused a request: " + ledger[i].Note)
	}
	return nil
}

func (s *stage) now() time.Time { return s.skip(0) }

func (s *stage) skip(d time.Duration) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.time = s.time.Add(d)
	return s.time
}

func (s *stage) reply(p *sim.Prompt) sim.Reply {
	reply, step := s.model.Reply(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastReply, s.lastStep, s.time = reply, step, s.time.Add(step.Takes)
	return reply
}

// last gives the latest reply, and the step that it stood for.
func (s *stage) last() (sim.Reply, script.Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastReply, s.lastStep
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"stet/cmd/internal/harness"
	"stet/internal/llm/sim"
	"stet/session/compact"
)

const (
	stepTime     = 15 * time.Second // of a reply and its call
	tick         = 5 * time.Second  // pauses pass in pieces of this size, so that timers fire on time
	summaryBytes = 7000
)

// stage is what one run has to itself: a home, a copy of the module, a clock, and a simulator that plays the work.
type stage struct {
	*harness.Setup
	tools func(action) sim.Call // the agent's own terms

	mu     sync.Mutex
	time   time.Time
	steps  []step // left in this turn
	calls  int
	last   sim.Reply
	failed error  // a call that did not do its work
	atEnd  func() // called before a turn's last reply
}

// newStage uses the same folder each time: its path is in the prompt and in the keys of Go's test cache.
func (b *bench) newStage(tools func(action) sim.Call) (*stage, error) {
	s := &stage{tools: tools, time: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)}
	dir := filepath.Join(b.dir, "run")
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
	if err != nil {
		return nil, err
	}
	if s.Setup, err = harness.New(b.binary, dir, sim.Options{Script: s.reply, Now: s.now, NoBodies: true}); err != nil {
		return nil, err
	}
	s.Env = append(s.Env, b.goEnv...)
	if err = os.CopyFS(s.Root, b.module); err == nil {
		// Go caches no test that opens a new file.
		err = filepath.WalkDir(s.Root, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		})
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// agent is a coding agent that is waiting for a prompt.
type agent interface {
	send(prompt string) error
	wait(d time.Duration) error // lets d pass on the stage's clock and the agent's own
}

// play runs the work, and checks that the agent did all of it.
func (s *stage) play(a agent, work []turn) error {
	for i, t := range work {
		if err := a.wait(t.pause); err != nil {
			return err
		}
		s.mu.Lock()
		s.steps = t.steps
		s.mu.Unlock()
		err := a.send(t.prompt)
		s.mu.Lock()
		if err = cmp.Or(err, s.failed); err == nil && len(s.steps) > 0 {
			err = fmt.Errorf("the agent stopped %d steps early", len(s.steps))
		}
		s.mu.Unlock()
		if err != nil {
			return errors.Join(fmt.Errorf("prompt %d: %w", i+1, err), rejection(s.Sim.Ledger()))
		}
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

// reply is the model. It plays the turn's steps whatever their results are.
func (s *stage) reply(p *sim.Prompt) sim.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	hasTools := slices.ContainsFunc(p.Blocks, func(b sim.Block) bool {
		return b.Kind == sim.ToolBlock || b.Kind == sim.ChangeBlock && strings.Contains(b.Text, `"bash"`)
	})
	switch {
	// Pi asks for a summary in a request without tools, and stet by an instruction.
	case !hasTools || strings.Contains(p.Tail(), compact.Instruction("").Context):
		s.last = sim.Reply{Text: prose(summaryBytes)}
		return s.last
	case len(s.steps) == 0:
		return sim.Reply{Text: "."} // to a keep-alive in the form of an ordinary request
	case len(s.last.Calls) > len(p.Results()):
		s.failed = errors.New("a call got no result")
	}
	for _, result := range p.Results() {
		if result.IsError && !strings.Contains(result.Text, "FAIL") { // a module's own tests may fail
			s.failed = fmt.Errorf("%s failed: %.300q", result.Tool, result.Text)
		}
	}
	next := s.steps[0]
	s.steps, s.last = s.steps[1:], sim.Reply{Text: next.text}
	if next.action != nil {
		call := s.tools(next.action)
		s.calls++
		call.ID = fmt.Sprintf("call_%012d", s.calls)
		s.last.Calls, s.time = []sim.Call{call}, s.time.Add(stepTime)
	} else if s.atEnd != nil {
		s.atEnd()
	}
	return s.last
}

// again repeats the last reply.
func (s *stage) again(*sim.Prompt) sim.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last
}

// arguments are those of the tools that the work uses, in both agents.
type arguments struct {
	Command string        `json:"command,omitzero"`
	Pattern string        `json:"pattern,omitzero"`
	Glob    string        `json:"glob,omitzero"`
	File    string        `json:"file,omitzero"`
	Path    string        `json:"path,omitzero"`
	Find    string        `json:"find,omitzero"`
	Replace string        `json:"replace,omitzero"`
	Edits   []replacement `json:"edits,omitzero"`
	Offset  int           `json:"offset,omitzero"`
	Limit   int           `json:"limit,omitzero"`
}

func (a arguments) to(tool string) sim.Call {
	data, _ := json.Marshal(a) // Go source is valid UTF-8
	return sim.Call{Tool: tool, Args: string(data)}
}

package session

import (
	"context"
	"sync"
	"time"

	"stet/internal/config/claude"
	"stet/session/hook"
	"stet/session/notice"
)

// idleAfter is how long the person has been silent when Notification hooks hear of it.
const idleAfter = time.Minute

// sessionHooks runs the hooks that are about a conversation as a whole. It is safe for concurrent use.
type sessionHooks struct {
	*hooks
	lifetime  context.Context // ends when the conversation is left
	leave     context.CancelFunc
	running   sync.WaitGroup
	skipStart context.CancelFunc
	source    string        // why the conversation was entered
	started   chan struct{} // closed once the first SessionStart hooks have ended

	state    sync.Mutex
	context  string // from the latest SessionStart hooks
	stopIdle func() bool
}

func newSessionHooks(h *hooks) *sessionHooks {
	s := &sessionHooks{hooks: h, started: make(chan struct{})}
	s.lifetime, s.leave = context.WithCancel(context.Background())
	return s
}

// start runs the SessionStart hooks in the background, so that only the first prompt waits for them.
func (s *sessionHooks) start(source string) {
	s.source = source
	if !s.env.workspace.Hooks.Has(claude.SessionStart) {
		close(s.started)
		return
	}
	var ctx context.Context
	ctx, s.skipStart = context.WithCancel(s.lifetime)
	s.running.Go(func() {
		defer close(s.started)
		s.runStart(ctx, source)
	})
}

func (s *sessionHooks) runStart(ctx context.Context, source string) {
	result := s.run(ctx, hook.Input{Event: claude.SessionStart, Source: source})
	if result.Decision == hook.Block {
		s.note(capitalised(result.Reason))
	}
	s.state.Lock()
	defer s.state.Unlock()
	s.context = result.Context
}

// startFact waits for the SessionStart hooks, and gives their context. It has a topic, so a branch that was rewound to
// before it gets it again.
func (s *sessionHooks) startFact(ctx context.Context) (notice.Fact, error) {
	select {
	case <-s.started:
	default:
		select {
		case <-s.started:
		case <-ctx.Done():
			s.skipStart() // or one that hangs would hold up every prompt
			return notice.Fact{}, ctx.Err()
		}
	}
	return s.fact(), nil
}

func (s *sessionHooks) fact() notice.Fact {
	s.state.Lock()
	defer s.state.Unlock()
	return fromHook("session hooks", s.context)
}

// end stops what is under way, and runs the SessionEnd hooks.
func (s *sessionHooks) end(reason string) {
	s.state.Lock()
	s.leave()
	s.state.Unlock()
	s.active()
	s.running.Wait()
	if s.env.opts.Attempt == nil { // the session outlasts its attempts
		s.run(context.Background(), hook.Input{Event: claude.SessionEnd, Reason: reason})
	}
}

// notify tells the Notification hooks, and does not wait for them.
func (s *sessionHooks) notify(kind, message string) {
	s.state.Lock()
	defer s.state.Unlock()
	// An attempt's questions are put by the person's stet, which notifies of them.
	if s.lifetime.Err() == nil && s.env.opts.Attempt == nil && s.env.workspace.Hooks.Has(claude.Notification) {
		s.running.Go(func() {
			s.run(s.lifetime, hook.Input{Event: claude.Notification, Notification: kind, Message: message})
		})
	}
}

// idle begins the wait for the person's next prompt, and active ends it.
func (s *sessionHooks) idle() {
	if s.reporter.canAsk() && s.env.workspace.Hooks.Has(claude.Notification) {
		s.state.Lock()
		defer s.state.Unlock()
		s.stopIdle = s.env.opts.After(idleAfter, func() { s.notify("idle_prompt", "stet is waiting for your input") })
	}
}

func (s *sessionHooks) active() {
	s.state.Lock()
	defer s.state.Unlock()
	if s.stopIdle != nil {
		s.stopIdle()
	}
}

// beforeCompaction lets hooks refuse one that the branch can do without.
func (h *hooks) beforeCompaction(ctx context.Context, order compaction) error {
	result := h.run(ctx, hook.Input{Event: claude.PreCompact, Trigger: order.trigger(), Focus: &order.focus})
	switch {
	case result.Decision != hook.Block:
	case order.needed:
		h.reporter.warn(h.shown("Compacting, since the model's window is full, although " + result.Reason))
	default:
		return refusedCompaction(result.Reason)
	}
	return nil
}

// afterSummary gives the facts that hooks add to a compacted history.
func (h *hooks) afterSummary(ctx context.Context) []notice.Fact {
	if h.inRun {
		return nil
	}
	h.session.runStart(ctx, "compact")
	return []notice.Fact{h.session.fact()}
}

// refusedCompaction is a PreCompact hook's reason.
type refusedCompaction string

func (e refusedCompaction) Error() string { return string(e) }

func (c compaction) trigger() string {
	if c.manual {
		return "manual"
	}
	return "auto"
}

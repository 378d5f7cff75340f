package session

import (
	"context"
	"time"

	"stet/internal/llm"
	"stet/session/event"
	"stet/session/question"
	"stet/store"
	"stet/tools/shell"
)

// Client is whoever listens and answers: the screen, print mode or a test. Its functions are called from several
// goroutines, and any may be nil.
type Client struct {
	// Emit hears every event. The work waits for it.
	Emit func(event.Event)
	// Ask puts a question to the person, one at a time, and gives the zero answer once ctx ends. Without it a call
	// that needs approval is refused, and everything else takes its safe course.
	Ask func(ctx context.Context, q question.Question) question.Answer
	// Inspect sees every call of the model's, a sub-agent's too, after hooks and before permissions do.
	Inspect Inspector
	// Screen is the terminal that the person's own commands may need. Without it they have no input.
	Screen shell.Screen
}

// Inspector looks at a call in its standard form, before it runs.
type Inspector func(ctx context.Context, run store.ID, call llm.Call) Inspection

// Inspection is what becomes of the call. The zero value leaves it to the permissions.
type Inspection struct {
	Veto    error  // refuses it, and is what the model gets as its result
	Args    string // if not empty, it runs with these instead, and the model is told
	Doubt   string // if not empty, why the person is to be asked in any mode
	Vouched bool   // it counts as allowed by a rule, so deny and ask rules and the sandbox still hold
}

// reporter is the client as one branch reaches it: what it sends carries that branch's session and run.
type reporter struct {
	client  Client
	now     func() time.Time
	asking  gate // shared by the whole Session
	session string
	run     store.ID
}

func (r reporter) emit(detail event.Detail) {
	if r.client.Emit != nil {
		r.client.Emit(event.Event{Session: r.session, Run: r.run, Time: r.now(), Detail: detail})
	}
}

func (r reporter) warn(text string) { r.emit(event.Warned(text)) }

func (r reporter) canAsk() bool { return r.client.Ask != nil }

// ask is the one way to the person. It gives the zero answer if nobody can be asked, or if ctx ends first.
func (r reporter) ask(ctx context.Context, q question.Question) (answer question.Answer) {
	if !r.canAsk() || r.asking.enter(ctx) != nil {
		return answer
	}
	defer r.asking.leave()
	q.Run = r.run
	r.emit(event.Asked{Question: q})
	answer = r.client.Ask(ctx, q)
	r.emit(event.Answered{Question: q, Answer: answer})
	return answer
}

// gate is a lock whose wait ends with a context.
type gate chan struct{}

func newGate() gate { return make(gate, 1) }

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g gate) leave() { <-g }

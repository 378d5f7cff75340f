package command

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"stet/internal/text/plain"
	"stet/session"
	"stet/session/input"
	"stet/session/try"
)

// Frontend is what a Queue needs of the screen, or of print mode.
type Frontend struct {
	// Progress is called in order and under the queue's lock, so it must neither wait nor call the queue.
	Progress func(Progress)
	// Show is called on a command's own goroutine.
	Show func(Output)
	// Handlers supplies the commands that are about the screen, by name.
	Handlers map[string]Handler
}

// Queue runs a session's inputs in the order they were entered, each on a goroutine of its own. No method but Wait
// waits or does I/O, so a screen may call them as keys arrive.
type Queue struct {
	session *session.Session
	front   Frontend
	ctx     context.Context
	running sync.WaitGroup
	lastTry *try.Try // belongs to the input under way

	mu        sync.Mutex
	current   input.Input // the one under way, not counting Anytime commands
	waiting   []input.Input
	cancels   map[context.Context]context.CancelFunc
	planReady bool
}

// NewQueue makes a queue whose work ends with ctx.
func NewQueue(ctx context.Context, s *session.Session, front Frontend) *Queue {
	return &Queue{session: s, front: front, ctx: ctx, cancels: map[context.Context]context.CancelFunc{}}
}

// Enter submits a line as the person typed it. One that starts with a slash and names nothing is handed back.
func (q *Queue) Enter(in input.Input, afterTurn bool) {
	prompt, ok := in.(input.Prompt)
	if !ok || prompt.Skill == "" || q.session.Project().Knows(prompt.Skill) {
		q.Submit(in, afterTurn)
		return
	}
	lookAgain := func(context.Context, *Call) error {
		if _, ok := q.session.Project().Skills().Get(prompt.Skill); ok {
			q.Submit(prompt, afterTurn)
			return nil
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		q.front.Progress(Returned{[]input.Input{prompt},
			"There is no /" + plain.Line(prompt.Skill, 40) + ". /help lists the commands; a space before the slash sends it as text."})
		return nil
	}
	q.Submit(Invocation{Command: Command{Name: prompt.Skill, Timing: Anytime, Run: lookAgain}}, false)
}

// Submit runs an input now if it can. During a turn, a prompt steers it unless afterTurn is set; all else waits.
func (q *Queue) Submit(in input.Input, afterTurn bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	prompt, isPrompt := in.(input.Prompt)
	_, inTurn := q.current.(input.Prompt)
	switch {
	case q.current == nil || timingOf(in) == Anytime:
		q.start(in)
	case isPrompt && inTurn && !afterTurn:
		q.session.Steer(prompt)
	default:
		q.waiting = append(q.waiting, in)
	}
}

// Waiting lists what will run after the work under way.
func (q *Queue) Waiting() []input.Input {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.waiting)
}

// TakeBack removes all that waits, for the turn's next step or for its end.
func (q *Queue) TakeBack() []input.Input {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.takeWaiting()
}

// Interrupt cancels all that is under way. What waits behind it is returned.
func (q *Queue) Interrupt() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, cancel := range q.cancels {
		cancel()
	}
}

// Wait returns once nothing runs or waits.
func (q *Queue) Wait() { q.running.Wait() }

func timingOf(in input.Input) Timing {
	if invocation, ok := in.(Invocation); ok {
		return invocation.Command.Timing
	}
	return Lengthy
}

// takeWaiting needs q.mu.
func (q *Queue) takeWaiting() (all []input.Input) {
	for _, prompt := range q.session.Unsteer() {
		all = append(all, prompt)
	}
	all = append(all, q.waiting...)
	q.waiting = nil
	return all
}

// start needs q.mu.
func (q *Queue) start(in input.Input) {
	began := Began{in, timingOf(in)}
	if began.Timing != Anytime {
		q.current, q.planReady = in, false
	}
	ctx, cancel := context.WithCancel(q.ctx)
	q.cancels[ctx] = cancel
	q.front.Progress(began)
	q.running.Go(func() {
		defer cancel()
		defer q.reportPanic()
		done := Finished{Began: began}
		var then input.Input
		done.Answer, then, done.Err = q.run(ctx, in)
		if done.Err != nil {
			done.Problem = q.session.Project().Redact(done.Err.Error())
		}
		q.finish(ctx, done, then)
	})
}

func (q *Queue) reportPanic() {
	if cause := recover(); cause != nil {
		q.front.Progress(Panicked{fmt.Sprintf("%v\n%s", cause, debug.Stack())})
	}
}

func (q *Queue) run(ctx context.Context, in input.Input) (answer session.Answer, then input.Input, err error) {
	switch in := in.(type) {
	case input.Prompt:
		answer, err = q.session.Send(ctx, in)
		return answer, nil, err
	case input.Shell:
		return answer, nil, q.session.Shell(ctx, in)
	case Invocation:
		handler := in.Command.Run
		if handler == nil {
			handler = q.front.Handlers[in.Command.Name]
		}
		if handler == nil {
			return answer, nil, UsageError("/" + in.Command.Name + " needs the screen; a space before the slash sends it as a prompt")
		}
		call := &Call{Invocation: in, Session: q.session, Show: q.front.Show, queue: q}
		err = handler(ctx, call)
		return session.Answer{Total: call.spent, Text: call.answer}, call.then, err
	}
	return answer, nil, errors.ErrUnsupported
}

// finish starts what waits, or after a failure or an interruption returns it, since it may count on what went before.
func (q *Queue) finish(ctx context.Context, done Finished, then input.Input) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.cancels, ctx)
	if done.Timing == Anytime {
		q.front.Progress(done)
		return
	}
	q.current = nil
	next := q.takeWaiting() // what came too late to steer is sent as a prompt of its own
	prompt, isPrompt := done.Input.(input.Prompt)
	if isPrompt && !done.Answer.Kept {
		then = prompt
	}
	if then != nil {
		next = slices.Insert(next, 0, then)
	}
	goOn := len(next) > 0 && done.Err == nil && ctx.Err() == nil
	done.Idle = !goOn
	q.planReady = isPrompt && done.Err == nil && done.Answer.Text != "" && q.planning()
	q.front.Progress(done)
	if goOn {
		q.waiting = next[1:]
		q.start(next[0])
	} else if len(next) > 0 {
		q.front.Progress(Returned{Inputs: next})
	}
}

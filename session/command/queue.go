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
	// Watch opens a view that follows the jobs or the sub-agents, starting at the one with a number. Without it
	// they are listed once.
	Watch func(ctx context.Context, subject Subject, number int)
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
	beside    []input.Shell // entered during a turn: the one that is running, then those behind it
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

// Submit runs an input now if it can. During a turn, unless afterTurn is set, a prompt steers it and a shell line runs
// beside it. All else waits.
func (q *Queue) Submit(in input.Input, afterTurn bool) {
	if invocation, ok := in.(Invocation); ok && givesWay(q.session.Project(), invocation.Command.Name) {
		in = input.NewPrompt(invocation.Line(), "")
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	prompt, isPrompt := in.(input.Prompt)
	line, isShell := in.(input.Shell)
	_, inTurn := q.current.(input.Prompt)
	switch {
	case q.idle() || timingOf(in) == Anytime:
		q.start(in)
	case isShell && inTurn && !afterTurn:
		q.beside = append(q.beside, line)
		if len(q.beside) == 1 {
			q.startAs(Began{line, Anytime})
		}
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
	return slices.Concat(q.waitingBeside(), q.waiting)
}

// TakeBack removes all that waits, for the turn's next step or for its end.
func (q *Queue) TakeBack() []input.Input {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Concat(q.takeWaitingBeside(), q.takeWaiting())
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

// The methods from here to startAs need q.mu.

func (q *Queue) idle() bool { return q.current == nil && len(q.beside) == 0 }

func (q *Queue) waitingBeside() (all []input.Input) {
	for _, line := range q.beside[min(len(q.beside), 1):] {
		all = append(all, line)
	}
	return all
}

func (q *Queue) takeWaitingBeside() []input.Input {
	all := q.waitingBeside()
	q.beside = q.beside[:min(len(q.beside), 1)]
	return all
}

func (q *Queue) takeWaiting() (all []input.Input) {
	for _, prompt := range q.session.Unsteer() {
		all = append(all, prompt)
	}
	all = append(all, q.waiting...)
	q.waiting = nil
	return all
}

func (q *Queue) start(in input.Input) { q.startAs(Began{in, timingOf(in)}) }

func (q *Queue) startAs(began Began) {
	if began.Timing != Anytime {
		q.current, q.planReady = began.Input, false
	}
	ctx, cancel := context.WithCancel(q.ctx)
	q.cancels[ctx] = cancel
	q.front.Progress(began)
	q.running.Go(func() {
		defer cancel()
		defer q.reportPanic()
		done := Finished{Began: began}
		var then input.Input
		done.Answer, then, done.Err = q.run(ctx, began)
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

func (q *Queue) run(ctx context.Context, began Began) (answer session.Answer, then input.Input, err error) {
	switch in := began.Input.(type) {
	case input.Prompt:
		answer, err = q.session.Send(ctx, in)
		return answer, nil, err
	case input.Shell:
		if began.Timing == Anytime {
			return answer, nil, q.session.ShellBeside(ctx, in)
		}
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
	_, isShell := done.Input.(input.Shell)
	prompt, isPrompt := done.Input.(input.Prompt)
	failed := done.Err != nil || ctx.Err() != nil
	var returned []input.Input
	switch {
	case done.Timing != Anytime:
		q.current = nil
		q.waiting = q.takeWaiting() // what came too late to steer is sent as a prompt of its own
		if isPrompt && !done.Answer.Kept {
			then = prompt
		}
		if then != nil {
			q.waiting = slices.Insert(q.waiting, 0, then)
		}
		q.planReady = isPrompt && done.Err == nil && done.Answer.Text != "" && q.planning()
		done.Idle = failed || len(q.waiting) == 0
	case isShell:
		if failed {
			returned = q.takeWaitingBeside()
		}
		q.beside = q.beside[1:]
	default:
		q.front.Progress(done)
		return
	}
	q.front.Progress(done)
	if failed && q.current == nil {
		returned = append(returned, q.takeWaiting()...)
	}
	if len(returned) > 0 {
		q.front.Progress(Returned{Inputs: returned})
	}
	switch {
	case isShell && len(q.beside) > 0:
		q.startAs(Began{q.beside[0], Anytime})
	case q.idle() && len(q.waiting) > 0:
		next := q.waiting[0]
		q.waiting = q.waiting[1:]
		q.start(next)
	}
}

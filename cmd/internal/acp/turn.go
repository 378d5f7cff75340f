package acp

import (
	"context"
	"errors"
	"slices"
	"sync"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session"
	"stet/session/command"
	"stet/session/input"
	"stet/session/jump"
	"stet/store"
	"stet/store/checkpoint"
)

func (a *agent) prompt(r *rpc.Request, params protocol.PromptRequest) error {
	t, err := a.thread(params.ID)
	if err != nil {
		return err
	}
	return t.inOrder(r, func() error {
		in, err := t.inputOf(params.Blocks)
		if err != nil {
			return rpc.Errorf(rpc.InvalidParams, "%v", err)
		}
		response, err := t.turn(r.Context, in)
		if err == nil {
			rpc.Reply(r, response)
		}
		return err
	})
}

// turn runs an input with all that it leads to, such as the prompt of a /retry.
func (t *thread) turn(ctx context.Context, in input.Input) (response protocol.PromptResponse, err error) {
	if ctx.Err() != nil {
		return protocol.PromptResponse{Stop: protocol.Cancelled}, nil
	}
	t.feed.beginTurn()
	defer t.feed.endTurn()
	t.run(ctx, in)
	t.endAttempts()
	defer t.sendState()
	t.sendCommands()
	result := t.outcome.take()
	response.Usage = usageOf(result.total)
	if result.trace != "" {
		t.refuseMore() // its queue would never start another input
		return response, fault(result.trace)
	}
	if ctx.Err() != nil { // the protocol wants this answer to a cancel, however the turn ended
		response.Stop = protocol.Cancelled
		return response, nil
	}
	response.Stop, err = t.ending(result)
	return response, err
}

// usageOf gives none where the provider's counts are unknown.
func usageOf(t cache.Total) protocol.Usage {
	if t.Detailed == 0 {
		return protocol.Usage{}
	}
	return protocol.Usage{Total: t.Read + t.Write + t.Miss + t.Output, Input: t.Miss, Output: t.Output, Read: t.Read, Write: t.Write}
}

// run returns once the queue is idle.
func (t *thread) run(ctx context.Context, in input.Input) {
	if isApproval(in) && t.queue.PlanReady() {
		t.queue.ApprovePlan()
	} else {
		t.queue.Enter(in, true)
	}
	idle := make(chan struct{})
	go func() {
		t.queue.Wait()
		close(idle)
	}()
	select {
	case <-idle:
	case <-ctx.Done():
		t.queue.Interrupt()
		<-idle
	}
}

// ending says why a turn has stopped. A command that has failed is an answer like any other, and a turn that has is an error.
func (t *thread) ending(r result) (protocol.StopReason, error) {
	_, wasPrompt := r.last.Input.(input.Prompt)
	err, stop := r.last.Err, protocol.EndTurn
	switch {
	case r.refusal != "":
		t.feed.say(escaped(r.refusal))
		return stop, nil
	case err == nil && wasPrompt && t.queue.PlanReady():
		t.feed.notify(protocol.Info, "/approve starts the work on this plan, in "+string(t.session.Project().WorkMode())+" mode.")
		return stop, nil
	case err == nil, errors.Is(err, command.ErrDismissed), r.asks && errors.Is(err, context.Canceled):
		return stop, nil
	case errors.Is(err, context.Canceled):
		return protocol.Cancelled, nil
	case llm.FaultOf(err) == llm.FaultKey:
		return stop, rpc.Errorf(rpc.SignInNeeded, "%s", r.last.Problem)
	case llm.FaultOf(err) == llm.FaultRefusal:
		t.feed.say(escaped(r.last.Problem))
		if wasPrompt && t.takeBack(r.last.Answer) {
			t.feed.say(divider("the prompt has been taken back; /redo restores it"))
			stop = protocol.Refusal
		}
		return stop, nil
	case errors.Is(err, session.ErrOutputLimit):
		stop = protocol.MaxTokens
	case errors.As(err, new(session.LimitError)):
		stop = protocol.MaxRequests
	case wasPrompt:
		return stop, errors.New(r.last.Problem)
	}
	t.feed.say(escaped(r.last.Problem))
	return stop, nil
}

// takeBack drops a refused turn from the conversation, since that is what a refusal means to an editor, which then stops
// showing the turn. One that has made calls stays, so that no work is forgotten.
func (t *thread) takeBack(refused session.Answer) (gone bool) {
	if !refused.Kept {
		return true
	}
	if slices.ContainsFunc(t.session.Tree().Turn(refused.Node), func(n *store.Node) bool { return n.Kind == store.KindResult }) {
		return false
	}
	plan, err := t.session.Jumps().Undo()
	if err == nil {
		_, err = t.session.Jumps().Make(plan, jump.ConversationOnly, checkpoint.Consent{})
	}
	return err == nil
}

// result is what the queue has reported of one request's inputs.
type result struct {
	last    command.Finished
	total   cache.Total
	refusal string // why the input was handed back
	trace   string // of a panic
	asks    bool   // the turn was ended so that the person can answer the model in a message
}

// outcome gathers a result.
type outcome struct {
	mu     sync.Mutex
	result result
}

func (o *outcome) update(change func(*result)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	change(&o.result)
}

func (o *outcome) add(p command.Progress) {
	o.update(func(r *result) {
		switch p := p.(type) {
		case command.Finished:
			r.last, r.total = p, r.total.Plus(p.Answer.Total)
		case command.Returned:
			r.refusal = p.Why
		case command.Panicked:
			r.trace = p.Trace
		}
	})
}

func (o *outcome) take() (taken result) {
	o.update(func(r *result) { taken, *r = *r, result{} })
	return taken
}

package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/history"
	"stet/store"
)

// step gets the model's next reply and stores it, repairing a history that the provider rejects.
func (r *runner) step(ctx context.Context) (llm.Reply, error) {
	defer r.keepWarm() // also after Esc or a failure: the person is then about to think
	if wire := r.look().model.Wire; wire != "" && wire != r.branch.Prefix.Settings.Wire {
		if err := r.repair(store.Reset{Reason: "the provider now speaks the " + string(wire) + " wire"}); err != nil {
			return llm.Reply{}, err
		}
	}
	tried := map[llm.Fault]int{}
	for {
		reply, err := r.ask(ctx)
		rejection, ok := errors.AsType[*llm.Error](err)
		if !ok {
			return reply, err
		}
		fault := rejection.Fault
		tried[fault]++
		switch {
		case fault == llm.FaultOverflow && tried[fault] <= 4:
			err = r.overflowed(ctx, rejection)
		case fault == llm.FaultThinking && tried[fault] == 1:
			err = r.repair(store.Reset{Reason: "the provider rejected earlier thinking, which is left out from here"})
		case fault == llm.FaultImage && tried[fault] == 1:
			err = r.repair(store.Reset{Reason: "the provider rejected an image; those so far are left out from here", DropImages: true})
		default:
			return reply, err
		}
		if err != nil {
			return reply, err
		}
	}
}

// ask sends the whole branch and stores what comes back, even if that is only the start of a reply.
func (r *runner) ask(ctx context.Context) (llm.Reply, error) {
	r.stopKeeping()
	response, request, err := r.send(ctx, cmp.Or(r.kind, store.RequestStep), r.branch.End(), nil)
	reply := response.Reply
	if err != nil {
		// Thinking and calls cannot be resumed, but what the person has read stays in the conversation.
		if reply = (llm.Reply{Text: reply.Text, Stop: llm.StopInterrupted}); ctx.Err() == nil || strings.TrimSpace(reply.Text) == "" {
			return llm.Reply{}, errors.Join(err, r.record(request))
		}
	}
	if failed := r.append(&store.Node{Kind: store.KindReply}, &store.Body{Reply: &reply}, request); failed != nil {
		return reply, failed
	}
	return reply, err
}

// send makes one request of the branch up to end, plus an instruction that does not enter the history. The ledger
// line is nil if the provider counted nothing for a request that failed.
func (r *runner) send(ctx context.Context, kind store.RequestKind, end history.Point, extra *llm.Input) (llm.Response, *store.Request, error) {
	v := r.look()
	request := r.requestTo(v, end)
	if extra != nil {
		request.History = append(request.History, v.Encode(extra))
	}
	evidence := r.evidence(v, end)
	line := func(kind store.RequestKind, response llm.Response) *store.Request {
		l := r.line(v, kind, end, response.Usage, r.s.now().Add(-time.Since(response.Started)))
		l.Response, l.FirstByte = response.ID, response.FirstByte.Seconds()
		terms := r.s.termsOf(v)
		terms.Now = l.Time
		l.Verdict = terms.Diagnose(response.Usage, evidence, response.Diagnosis)
		return l
	}
	var lost error
	response, err := v.Stream(ctx, request, func(p llm.Progress) {
		retry, retrying := p.(llm.Retry)
		if retrying && retry.Usage.Prompt() > 0 {
			lost = errors.Join(lost, r.record(line(store.RequestCut, llm.Response{Usage: retry.Usage, Started: time.Now()})))
		} else if !retrying && r.began != nil {
			r.began()
		}
		if retrying || extra == nil {
			r.s.emit(Streamed{Run: r.run, Progress: p})
		}
	})
	if lost != nil {
		r.s.emit(Warned("A failed attempt is missing from the bill: " + lost.Error()))
	}
	switch {
	case err == nil:
		return response, line(kind, response), nil
	case response.Usage.Prompt() > 0:
		return response, line(store.RequestCut, response), err
	}
	return response, nil, err
}

func (r *runner) requestTo(v view, end history.Point) llm.Request {
	shape := v.branch.Shape(end)
	request := llm.Request{Prefix: shape.Prefix, History: shape.History, Tokens: v.tokensTo(end), Window: v.model.Window, Affinity: r.tree.Affinity}
	request.Anchor = min(v.branch.At(store.ID(v.survey.Entry.Depth)).Messages, end.Messages)
	if v.survey.Previous != nil && v.survey.Previous.Model == v.survey.Model {
		request.PreviousID = v.survey.Previous.Response
	}
	return request
}

// tokensTo estimates the size of the request that ends at a point.
func (v view) tokensTo(end history.Point) int {
	tokens := v.survey.Tokens
	for _, p := range slices.Backward(v.branch.Points) {
		if p.Node == end.Node {
			break
		}
		tokens -= p.Node.Size
	}
	return max(tokens, 1)
}

func (r *runner) line(v view, kind store.RequestKind, end history.Point, usage llm.Usage, at time.Time) *store.Request {
	l := &store.Request{
		Kind: kind, Time: at, Model: v.survey.Model, Tail: end.Node.ID, Print: v.branch.Chain.Print(end.Messages),
		Tokens: cmp.Or(usage.Prompt(), v.tokensTo(end)), Usage: usage, Bill: cache.Price(usage, v.model.Prices, at),
	}
	if kind != store.RequestSide {
		l.Turn = r.s.turnID()
	}
	return l
}

// record adds a request that produced no node to the ledger.
func (r *runner) record(request *store.Request) error {
	if request == nil {
		return nil
	}
	if err := r.tree.Commit(store.Write{Request: request}); err != nil {
		return err
	}
	r.account(request)
	r.s.emit(Billed{Run: r.run, Request: request})
	return nil
}

// account counts a stored request, and notes the cache entry that it left.
func (r *runner) account(request *store.Request) {
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	if r.tree == r.s.main.tree {
		r.s.tally.add(request)
	}
	if request.Kind != store.RequestSummary && request.Kind != store.RequestKeepAlive && request.Tail == r.view.branch.Head().ID {
		r.view.survey.Answered(request, r.s.termsOf(r.view))
	}
}

// repair declares a reset that leaves out what the provider rejected.
func (r *runner) repair(reset store.Reset) error {
	v := r.look()
	reset.Cost = r.s.termsOf(v).Loss(v.survey.Tokens, v.survey.Tokens)
	prefix := *r.branch.Prefix
	prefix.Settings.Effort, prefix.Settings.Wire = r.branch.Effort, v.model.Wire
	if err := r.append(&store.Node{Kind: store.KindReset, Midturn: true}, &store.Body{Prefix: &prefix, Reset: &reset}, nil); err != nil {
		return fmt.Errorf("repairing the history: %w", err)
	}
	return nil
}

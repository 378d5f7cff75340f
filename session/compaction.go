package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/compact"
	"stet/session/history"
	"stet/session/notice"
	"stet/store"
)

// Below the strictest limits that providers put on one request.
const (
	maxImages = 90
	maxBytes  = 18 << 20
)

// coldOffer is the size from which compacting is offered for a context that has gone cold.
const coldOffer = 50_000

func (s *Session) budget(v view) int { return cache.Budget(s.Config.ContextBudget, v.model) }

// warnIfCramped says so when the prefix leaves too little room for compaction to help.
func (r *runner) warnIfCramped() {
	v := r.look()
	if prefix, budget := history.PrefixSize(v.branch.Prefix), r.s.budget(v); prefix > budget/2 && r.branch.Steps == 0 {
		r.s.emit(Warned(fmt.Sprintf("Tools and instructions take about %d of the %d tokens available. Give the model a larger "+
			"window or context_budget, or shorten the instructions.", prefix, budget)))
	}
}

// weigh prices compacting the branch now.
func (s *Session) weigh(v view) cache.Compaction {
	terms, budget := s.termsOf(v), s.budget(v)
	after := history.PrefixSize(v.branch.Prefix) + compact.Expected(budget/3)
	return terms.Compaction(terms.Outlook(v.survey.Entry, v.survey.Tokens), after, budget, v.branch.Steps)
}

// compactIfDue compacts when that pays, or when the branch and incoming more tokens would not fit.
func (r *runner) compactIfDue(ctx context.Context, incoming int, midturn bool) error {
	v, end := r.look(), r.branch.End()
	budget, heavy := r.s.budget(v), end.Images > maxImages || end.Bytes > maxBytes
	if !heavy && (!cache.Near(v.survey.Tokens+incoming, budget) || v.survey.Tokens <= max(budget/3, r.retryAt) || r.branch.Steps == 0) {
		return nil
	}
	sum := r.s.weigh(v)
	if sum.Before += incoming; !heavy && !sum.Due() {
		return nil
	}
	needed := heavy || v.model.Window > 0 && sum.Before >= cache.Budget(math.MaxInt, v.model)
	err := r.compact(ctx, sum, "", needed, midturn)
	if errors.Is(err, errNoSummary) {
		r.retryAt = v.survey.Tokens + budget/10
		r.s.emit(Warned("Not compacted: " + err.Error() + ". The work goes on with the whole context."))
		return nil
	}
	return err
}

// Compact replaces the history by a summary that dwells on focus.
func (s *Session) Compact(ctx context.Context, focus string) (total cache.Total, err error) {
	err = s.do(func(r *runner) error {
		if err := r.settle(); err != nil {
			return err
		}
		if r.branch.Steps == 0 {
			return errors.New("there is nothing to compact yet")
		}
		s.startTurn()
		defer s.endTurn()
		err := r.compact(ctx, s.weigh(r.look()), focus, false, false)
		total = s.Status().Turn
		return err
	})
	return total, err
}

// overflowed makes room after the provider has refused a request as too large.
func (r *runner) overflowed(ctx context.Context, cause *llm.Error) error {
	v, head := r.look(), r.branch.Head()
	window := cause.Window
	if window > 0 && window != v.model.Window {
		if v = r.learnWindow(window); v.survey.Tokens < cache.Budget(math.MaxInt, v.model) {
			return nil // perhaps only the room asked for the answer was too much
		}
	} else if r.branch.End().Images == 0 {
		window = v.survey.Tokens * 9 / 10 // all that is known is that this was too much
	}
	// A prompt is taken back, to be sent whole after the compaction. If it cannot fit, the session stays usable.
	prompt := head.Kind == store.KindPrompt
	if prompt {
		if err := r.moveHead(head.Parent); err != nil {
			return err
		}
		if r.branch.Steps == 0 || window > 0 && head.Size > window*3/4 {
			return r.giveBack(fmt.Errorf("the prompt does not fit, and was taken back: %w", cause))
		}
	}
	if window > 0 && (v.model.Window == 0 || window < v.model.Window) {
		r.learnWindow(window)
	}
	err := r.compact(ctx, r.s.weigh(r.look()), "", true, !prompt)
	if !prompt {
		return err
	}
	if err == nil {
		err = r.prompt(ctx, r.asked, r.steered)
	}
	return r.giveBack(err)
}

// giveBack returns a steering message that err kept off the branch to those that wait. The caller of Send still has
// the turn's own prompt.
func (r *runner) giveBack(err error) error {
	if err != nil && r.steered {
		r.s.Steer(r.asked)
	}
	return err
}

// learnWindow corrects the model's window for as long as this process lives.
func (r *runner) learnWindow(window int) view {
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	r.view.model.Window = window
	r.s.models[r.view.survey.Model] = r.view.connection
	return r.view
}

var errNoSummary = errors.New("the model gave no usable summary")

// compact appends a compaction node. Without a summary it does so only if that is needed to go on at all.
func (r *runner) compact(ctx context.Context, sum cache.Compaction, focus string, needed, midturn bool) error {
	r.s.emit(Compacting{Run: r.run, Sum: sum})
	src := compact.Source{Tree: r.tree, Head: r.head(), Plan: r.branch.Plan, Midturn: midturn}
	var err error
	var paid *cache.Bill
	src.Summary, src.Covers, paid, err = r.summarise(ctx, sum.Budget, focus)
	if err != nil && (!needed || !errors.Is(err, errNoSummary)) {
		return err
	}
	prefix := *r.branch.Prefix
	prefix.Settings.Effort = r.effort()
	notices, told := notice.News(nil, r.standing(nil, &prefix, r.branch.Pins))
	src.Room = max(sum.Budget/3-history.PrefixSize(&prefix)-history.Tokens(notices), sum.Budget/10)
	input, err := compact.Compose(src)
	if err != nil {
		return err
	}
	input.Context = notices + "\n" + input.Context
	body := &store.Body{Prefix: &prefix, Input: input, State: store.State{Told: told, Pins: &r.branch.Pins, Plan: &r.branch.Plan, Differ: r.branch.Differ}}
	sum = r.s.termsOf(r.look()).Compacted(sum, history.PrefixSize(&prefix)+history.Size(body), paid)
	body.Reset = &store.Reset{Reason: "compaction", Cost: sum.Cost, Sum: &sum}
	return r.append(&store.Node{Kind: store.KindCompaction, Title: "compaction", Base: true, Midturn: midturn}, body, nil)
}

// summarise sends the longest part of the branch that fits, unchanged, so that it is read from the cache.
func (r *runner) summarise(ctx context.Context, budget int, focus string) (summary string, covers store.ID, paid *cache.Bill, err error) {
	v := r.look()
	limit := budget
	if v.survey.Previous != nil && !v.survey.Reset {
		limit = max(limit, v.survey.Previous.Tokens) // the provider has taken that much before
	}
	for range 2 {
		end, tokens := r.fit(v, limit)
		if end.Messages == 0 {
			break
		}
		response, request, err := r.send(ctx, store.RequestSummary, end, compact.Instruction(focus))
		if failed := r.record(request); failed != nil {
			return "", 0, nil, failed
		}
		switch fault := llm.FaultOf(err); {
		case err == nil && compact.Usable(response.Reply):
			return response.Reply.Text, end.Node.ID, request.Bill, nil
		case fault == llm.FaultOverflow:
			limit = tokens / 2
		case fault == llm.FaultKey, fault == llm.FaultQuota, fault == llm.FaultUnavailable, err != nil && fault == "":
			return "", 0, nil, err
		}
	}
	return "", 0, nil, errNoSummary
}

// fit finds the last point of the branch with no open call where a request of at most limit tokens ends.
func (r *runner) fit(v view, limit int) (history.Point, int) {
	const instruction = 200
	tokens := v.survey.Tokens
	for _, p := range slices.Backward(r.branch.Points) {
		sent := v.survey.Previous != nil && p.Node.ID == v.survey.Previous.Tail && tokens <= limit
		if p.Node.Open == 0 && (sent || tokens+instruction <= limit) && p.Images <= maxImages && p.Bytes <= maxBytes {
			return p, tokens
		}
		tokens -= p.Node.Size
	}
	return history.Point{}, 0
}

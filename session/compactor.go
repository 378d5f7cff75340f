package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"stet/internal/config/claude"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/compact"
	"stet/session/event"
	"stet/session/history"
	"stet/session/hook"
	"stet/session/notice"
	"stet/store"
)

// Below the strictest limits that providers put on one request.
const (
	maxImages = 90
	maxBytes  = 18 << 20
)

// compactor decides when a branch's history is replaced by a summary, and does it.
type compactor struct {
	*cursor
	requester *requester
	briefer   *briefer
	hooks     *hooks

	// After a compaction has failed on a branch, none is tried there until it has grown to retryAt tokens.
	failedOn *history.Branch
	retryAt  int
}

// compaction is one that is to be made.
type compaction struct {
	sum     cache.Compaction
	focus   string // what the summary should dwell on
	needed  bool   // the branch cannot go on without it, so it is made even without a summary
	midturn bool
	manual  bool
}

func (c *compactor) budget(s snapshot) int {
	return cache.Budget(c.env.workspace.Config.ContextBudget, s.model)
}

// warnIfCramped says so when the prefix leaves too little room for compaction to help.
func (c *compactor) warnIfCramped() {
	s := c.snapshot()
	if prefix, budget := history.PrefixSize(s.branch.Prefix), c.budget(s); prefix > budget/2 && c.branch.Steps == 0 {
		c.reporter.warn(fmt.Sprintf("Tools and instructions take about %d of the %d tokens available. Give the model a larger "+
			"window or context_budget, or shorten the instructions.", prefix, budget))
	}
}

// weigh prices compacting the branch now. Any goroutine may call it.
func (c *compactor) weigh(s snapshot) cache.Compaction {
	terms, budget := s.terms(c.env.now()), c.budget(s)
	after := history.PrefixSize(s.branch.Prefix) + compact.Expected(budget/3)
	return terms.Compaction(terms.Outlook(s.survey.Entry, s.survey.Tokens), after, budget, s.branch.Steps)
}

// compactIfDue compacts when that pays, or when the branch and incoming more tokens would not fit.
func (c *compactor) compactIfDue(ctx context.Context, incoming int, midturn bool) error {
	s, end := c.snapshot(), c.branch.End()
	budget, heavy := c.budget(s), end.Images > maxImages || end.Bytes > maxBytes
	smallest := budget / 3
	if c.failedOn == c.branch {
		smallest = max(smallest, c.retryAt)
	}
	worthWeighing := cache.Near(s.survey.Tokens+incoming, budget) && s.survey.Tokens > smallest && c.branch.Steps > 0
	if !heavy && !worthWeighing {
		return nil
	}
	sum := c.weigh(s)
	sum.Before += incoming
	if !heavy && !sum.Due() {
		return nil
	}
	needed := heavy || s.model.Window > 0 && sum.Before >= cache.Budget(math.MaxInt, s.model)
	err := c.compact(ctx, compaction{sum: sum, needed: needed, midturn: midturn})
	if errors.Is(err, errNoSummary) || errors.As(err, new(refusedCompaction)) {
		c.failedOn, c.retryAt = c.branch, s.survey.Tokens+budget/10
		c.reporter.warn("Not compacted: " + err.Error() + ". The work goes on with the whole context.")
		return nil
	}
	return err
}

var errNoSummary = errors.New("the model gave no usable summary")

// compact appends a compaction node.
func (c *compactor) compact(ctx context.Context, order compaction) error {
	if err := c.hooks.beforeCompaction(ctx, order); err != nil {
		return err
	}
	sum := order.sum
	c.reporter.emit(event.Compacting{Sum: sum})
	src := compact.Source{Tree: c.tree, Head: c.head(), Plan: c.branch.Plan, Midturn: order.midturn}
	var err error
	var paid *cache.Bill
	src.Summary, src.Covers, paid, err = c.summarise(ctx, sum.Budget, order.focus)
	if err != nil && (!order.needed || !errors.Is(err, errNoSummary)) {
		return err
	}
	prefix := *c.branch.Prefix
	prefix.Settings.Effort = effortOf(c.branch)
	c.env.workspace.RefreshGuidance()
	notices, told := notice.Untold(nil, append(c.briefer.standing(nil, &prefix, c.branch.Pins), c.hooks.afterSummary(ctx)...))
	src.Room = max(sum.Budget/3-history.PrefixSize(&prefix)-history.Tokens(notices), sum.Budget/10)
	input, err := compact.Compose(src)
	if err != nil {
		return err
	}
	input.Context = notices + "\n" + input.Context
	body := &store.Body{Prefix: &prefix, Input: input, State: store.State{Told: told, Pins: &c.branch.Pins, Plan: &c.branch.Plan, Differ: c.branch.Differ}}
	sum = c.snapshot().terms(c.env.now()).Compacted(sum, history.PrefixSize(&prefix)+history.Size(body), paid)
	body.Reset = &store.Reset{Reason: "compaction", Cost: sum.Cost, Sum: &sum}
	if err := c.append(&store.Node{Kind: store.KindCompaction, Title: "compaction", Base: true, Midturn: order.midturn}, body, nil); err != nil {
		return err
	}
	c.hooks.run(ctx, hook.Input{Event: claude.PostCompact, Trigger: order.trigger(), Summary: src.Summary})
	return nil
}

// summarise sends the longest part of the branch that fits, unchanged, so that it is read from the cache.
func (c *compactor) summarise(ctx context.Context, budget int, focus string) (summary string, covers store.ID, paid *cache.Bill, err error) {
	s := c.snapshot()
	limit := budget
	if s.survey.Previous != nil && !s.survey.Reset {
		limit = max(limit, s.survey.Previous.Tokens) // the provider has taken that much before
	}
	for tries, repairs := 0, 0; tries < 2; {
		end, tokens := c.fit(s, limit)
		if end.Messages == 0 {
			break
		}
		response, request, err := c.requester.send(ctx, store.RequestSummary, end, compact.Instruction(focus))
		if failed := c.record(request); failed != nil {
			return "", 0, nil, failed
		}
		if refusal, ok := errors.AsType[*llm.Error](err); ok && refusal.Repair != nil && repairs < llm.MaxRepairs {
			if err := c.repair(refusal.Repair); err != nil {
				return "", 0, nil, err
			}
			s = c.snapshot()
			repairs++
			continue
		}
		tries++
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
func (c *compactor) fit(s snapshot, limit int) (history.Point, int) {
	const instruction = 200
	tokens := s.survey.Tokens
	for _, p := range slices.Backward(c.branch.Points) {
		sent := s.survey.Previous != nil && p.Node.ID == s.survey.Previous.Tail && tokens <= limit
		if p.Node.Open == 0 && (sent || tokens+instruction <= limit) && p.Images <= maxImages && p.Bytes <= maxBytes {
			return p, tokens
		}
		tokens -= p.Node.Size
	}
	return history.Point{}, 0
}

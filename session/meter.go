package session

import (
	"context"
	"fmt"
	"sync"

	"stet/internal/llm/cache"
	"stet/session/question"
	"stet/store"
)

// LimitError is a turn that stopped cleanly before its end.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// costlyTurn is the spending at which the person is asked whether to go on, and again at each multiple.
const costlyTurn = 10.0

// meter counts what a conversation and its turn have spent, sub-agents included, and holds the turn to its limits.
type meter struct {
	maxSteps   int
	maxCost    float64
	attempt    *Attempt // whose spending another process holds to the limits; usually nil
	confirming gate     // so that sub-agents which pass costlyTurn together ask once

	mu     sync.Mutex
	counts counts
}

type counts struct {
	session, turn cache.Total
	firstByte     float64  // seconds, of the last request
	prompt        store.ID // that opened the turn
	working       bool
	steps         int
	agreed        float64 // what the turn had cost when the person last said to go on
	declined      bool
}

func newMeter(tree *store.Tree, opts Options) *meter {
	var c counts
	if turn := tree.Turn(tree.Head()); turn != nil {
		c.prompt = turn[0].ID
	}
	for _, r := range tree.Requests() {
		c.session = c.session.Plus(r.Total())
		if r.Turn == c.prompt && r.Kind != store.RequestKeepAlive {
			c.turn, c.firstByte = c.turn.Plus(r.Total()), r.FirstByte
		}
	}
	return &meter{maxSteps: opts.MaxSteps, maxCost: opts.MaxCost, attempt: opts.Attempt, confirming: newGate(), counts: c}
}

func (m *meter) read() counts {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.counts
}

// update changes the counts, and gives them as they then stand.
func (m *meter) update(change func(*counts)) counts {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.counts)
	return m.counts
}

func (m *meter) startTurn() {
	m.update(func(c *counts) { *c = counts{session: c.session, prompt: c.prompt, working: true} })
}

// endTurn gives what the turn spent.
func (m *meter) endTurn() cache.Total { return m.update(func(c *counts) { c.working = false }).turn }

func (m *meter) add(r *store.Request) {
	m.update(func(c *counts) {
		c.session = c.session.Plus(r.Total())
		if c.working && r.Kind != store.RequestSide {
			c.turn = c.turn.Plus(r.Total())
		}
		if r.FirstByte > 0 {
			c.firstByte = r.FirstByte
		}
	})
}

// allowStep counts a request that is about to be sent, unless a limit forbids it.
func (m *meter) allowStep(ctx context.Context, person reporter) error {
	c := m.update(func(c *counts) { c.steps++ })
	switch {
	case m.maxSteps > 0 && c.steps > m.maxSteps:
		return LimitError(fmt.Sprintf("stopped by --max-steps %d; continue the session to go on", m.maxSteps))
	case m.attempt != nil:
		return m.attempt.Allow(ctx)
	}
	return m.allowSpending(ctx, person)
}

func (m *meter) allowSpending(ctx context.Context, person reporter) error {
	switch c := m.read(); {
	case m.maxCost > 0 && c.turn.Cost >= m.maxCost:
		return LimitError(fmt.Sprintf("stopped by --max-cost %g after $%.4f; continue the session to go on", m.maxCost, c.turn.Cost))
	case m.maxCost == 0 && person.canAsk() && c.costly():
		return m.confirmSpending(ctx, person)
	}
	return nil
}

func (c counts) costly() bool { return c.turn.Cost >= c.agreed+costlyTurn }

func (m *meter) confirmSpending(ctx context.Context, person reporter) error {
	if err := m.confirming.enter(ctx); err != nil {
		return err
	}
	defer m.confirming.leave()
	c := m.read() // another sub-agent may have had the answer while this one waited
	if c.costly() && !c.declined {
		spent := c.turn.Cost
		answer := person.ask(ctx, question.Question{
			Topic: question.Spending, Title: fmt.Sprintf("This turn has cost $%.2f. Go on?", spent),
			Options: []question.Option{{ID: "y", Label: "Go on"}, {ID: "n", Label: "Stop here"}},
		})
		c = m.update(func(c *counts) {
			if answer.Option == "y" {
				c.agreed = spent
			} else {
				c.declined = true
			}
		})
	}
	if ctx.Err() == nil && c.declined {
		return LimitError(fmt.Sprintf("stopped after $%.2f; send a prompt to go on", c.turn.Cost))
	}
	return ctx.Err()
}

package session

import (
	"context"
	"errors"

	"stet/internal/llm/cache"
	"stet/session/event"
	"stet/session/input"
	"stet/store"
)

// Answer is how a turn ended.
type Answer struct {
	Node  store.ID
	Text  string // of the last reply, joined with those that it continues
	Total cache.Total
	Kept  bool // the prompt is on the branch; otherwise it was refused or taken back
}

// Send runs a turn: the prompt, then replies and calls until the model has answered. Cancelling ctx interrupts it.
// However it ends, the history stays one that a provider accepts.
func (s *Session) Send(ctx context.Context, p input.Prompt) (answer Answer, err error) {
	err = s.work(ctx, func(ctx context.Context, c *conversation) (err error) {
		c.main.hooks.session.active()
		defer c.main.hooks.session.idle()
		c.meter.startTurn()
		c.reporter.emit(event.TurnStarted{Prompt: p})
		answer, err = c.turn(ctx, p)
		answer.Node, answer.Total = c.main.head(), c.meter.endTurn()
		c.trimCheckpoints()
		c.reporter.emit(event.TurnEnded{Total: answer.Total, Err: err})
		return err
	})
	return answer, err
}

func (c *conversation) turn(ctx context.Context, p input.Prompt) (answer Answer, err error) {
	r := c.main
	start := r.head()
	if err := r.prompter.store(ctx, p, false); err != nil {
		return answer, err
	}
	c.forgetJumps()
	r.copy.Warm(r.env.workspace.Policy.Mode())
	prompt := r.head()
	answer.Text, err = r.loop(ctx)
	turn := c.tree.Turn(r.head())
	answer.Kept = turn != nil && turn[0].ID >= prompt
	return answer, errors.Join(err, c.moveBranchName(start))
}

// Compact replaces the history by a summary that dwells on focus, and gives what that cost.
func (s *Session) Compact(ctx context.Context, focus string) (total cache.Total, err error) {
	err = s.work(ctx, func(ctx context.Context, c *conversation) error {
		r := c.main
		if err := r.calls.closeOpen(); err != nil {
			return err
		}
		if r.branch.Steps == 0 {
			return errors.New("there is nothing to compact yet")
		}
		c.meter.startTurn()
		err := r.compactor.compact(ctx, compaction{sum: r.compactor.weigh(r.snapshot()), focus: r.copy.Tools.Redact(focus), manual: true})
		total = c.meter.endTurn()
		return err
	})
	return total, err
}

package session

import (
	"cmp"
	"context"
	"fmt"
)

// LimitError is a turn that stopped cleanly before its end.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// dearTurn is the spending at which the person is asked whether to go on, and again at each multiple.
const dearTurn = 10.0

// mayGoOn checks the limits before a request.
func (r *runner) mayGoOn(ctx context.Context, step int) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.parent != nil && step > maxRunSteps:
		return LimitError(fmt.Sprintf("stopped at the limit of %d steps", maxRunSteps))
	case r.aside():
		return nil
	}
	return r.s.withinLimits(ctx)
}

func (s *Session) withinLimits(ctx context.Context) error {
	t := s.count(func(t *tally) { t.steps++ })
	switch {
	case s.opts.MaxSteps > 0 && t.steps > s.opts.MaxSteps:
		return LimitError(fmt.Sprintf("stopped by --max-steps %d; continue the session to go on", s.opts.MaxSteps))
	case s.opts.MaxCost > 0 && t.turn.Cost >= s.opts.MaxCost:
		return LimitError(fmt.Sprintf("stopped by --max-cost %g after $%.4f; continue the session to go on", s.opts.MaxCost, t.turn.Cost))
	case s.opts.MaxCost > 0 || s.client.GoOn == nil || !t.dear():
		return nil
	}
	err := hold(ctx, s.asking, func() {
		// Another sub-agent may have had the answer while this one waited.
		if t = s.count(func(*tally) {}); t.dear() && !t.declined {
			goOn := s.client.GoOn(ctx, t.turn.Cost)
			t = s.count(func(now *tally) {
				if now.declined = !goOn; goOn {
					now.agreed = t.turn.Cost
				}
			})
		}
	})
	if err = cmp.Or(err, ctx.Err()); err == nil && t.declined {
		return LimitError(fmt.Sprintf("stopped after $%.2f; send a prompt to go on", t.turn.Cost))
	}
	return err
}

func (t tally) dear() bool { return t.turn.Cost >= t.agreed+dearTurn }

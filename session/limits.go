package session

import (
	"cmp"
	"context"
	"fmt"

	"stet/store"
)

// LimitError is a turn that stopped cleanly before its end.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// dearTurn is the spending at which the person is asked whether to go on, and again at each multiple.
const dearTurn = 10.0

// mayGoOn checks the limits before a request.
func (r *runner) mayGoOn(ctx context.Context, step int) error {
	s := r.s
	if r.parent != nil && step > maxRunSteps {
		return LimitError(fmt.Sprintf("stopped at the limit of %d steps", maxRunSteps))
	}
	var stop error
	err := hold(ctx, s.asking, func() {
		s.mu.Lock()
		s.tally.steps++
		t := s.tally
		s.mu.Unlock()
		switch {
		case r.kind == store.RequestSide:
		case s.opts.MaxSteps > 0 && t.steps > s.opts.MaxSteps:
			stop = LimitError(fmt.Sprintf("stopped by --max-steps %d; continue the session to go on", s.opts.MaxSteps))
		case s.opts.MaxCost > 0 && t.turn.Cost >= s.opts.MaxCost:
			stop = LimitError(fmt.Sprintf("stopped by --max-cost %g after $%.4f; continue the session to go on", s.opts.MaxCost, t.turn.Cost))
		case s.opts.MaxCost == 0 && s.client.GoOn != nil && t.turn.Cost >= t.agreed+dearTurn:
			goOn := !t.declined && s.client.GoOn(ctx, t.turn.Cost)
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.tally.declined = !goOn; goOn {
				s.tally.agreed = t.turn.Cost
			} else {
				stop = LimitError(fmt.Sprintf("stopped after $%.2f; send a prompt to go on", t.turn.Cost))
			}
		}
	})
	return cmp.Or(err, ctx.Err(), stop)
}

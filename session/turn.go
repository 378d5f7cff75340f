package session

import (
	"context"
	"errors"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/notice"
	"stet/store"
)

// Answer is how a turn ended.
type Answer struct {
	Node  store.ID
	Text  string // of the last reply, joined with those that it continues
	Total cache.Total
	Kept  bool // the prompt is on the branch; otherwise it was refused or taken back
}

const maxContinuations = 3

// Send runs a turn: the prompt, then replies and calls until the model has answered. Cancelling ctx interrupts it.
// However it ends, the history stays one that a provider accepts.
func (s *Session) Send(ctx context.Context, p Prompt) (answer Answer, err error) {
	err = s.do(func(r *runner) error {
		s.startTurn()
		defer s.endTurn()
		start := r.head()
		if err := r.prompt(ctx, p, false); err != nil {
			return err
		}
		s.redo = nil
		s.Warm()
		prompt := r.head()
		answer.Text, err = r.loop(ctx)
		turn := r.tree.Turn(r.head())
		answer.Kept = turn != nil && turn[0].ID >= prompt
		return errors.Join(err, r.moveNames(start))
	})
	answer.Node, answer.Total = s.Tree().Head(), s.Status().Turn
	return answer, err
}

// loop is request, stream, calls, and round again.
func (r *runner) loop(ctx context.Context) (text string, err error) {
	for cuts, steps := 0, 1; ; steps++ {
		if err := r.mayGoOn(ctx, steps); err != nil {
			return text, err
		}
		reply, err := r.step(ctx)
		if cuts == 0 {
			text = ""
		}
		if text += reply.Text; err != nil {
			return text, err
		}
		if cuts++; reply.Stop != llm.StopLength || len(reply.Calls) > 0 {
			cuts = 0
		}
		if err := r.runCalls(ctx, r.afterReply(reply, steps)); err != nil {
			return text, err
		}
		steered, err := r.steer(ctx)
		switch {
		case err != nil:
		case steered:
			cuts = 0
		case cuts > maxContinuations:
			err = LimitError("the answer is incomplete: it reached the model's output limit again and again")
		case cuts > 0:
			err = r.append(&store.Node{Kind: store.KindNotice, Midturn: true, Title: "cut at the output limit; continuing"},
				&store.Body{Input: &llm.Input{Context: notice.Wrap(cutShort)}}, nil)
		case len(reply.Calls) == 0:
			return text, nil
		}
		if err == nil {
			err = r.compactIfDue(ctx, 0, true)
		}
		if err != nil {
			return text, err
		}
	}
}

const cutShort = "Your reply was cut at the output limit, and any unfinished call did not run. Continue from there, in smaller pieces."

// afterReply lists what the model must hear with the results of a reply's calls.
func (r *runner) afterReply(reply llm.Reply, steps int) (facts []notice.Fact) {
	if reply.Stop == llm.StopLength {
		facts = append(facts, notice.Fact{Text: cutShort})
	}
	if r.parent != nil && steps == maxRunSteps-1 {
		facts = append(facts, notice.Fact{Text: "You have no steps left. Give your report now, and say what is unfinished."})
	}
	return facts
}

// Steer hands the model a message at its next step. What the turn ends without delivering stays for Unsteer.
func (s *Session) Steer(p Prompt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steering = append(s.steering, p)
}

// Unsteer takes back the messages that have not been delivered.
func (s *Session) Unsteer() (waiting []Prompt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting, s.steering = s.steering, nil
	return waiting
}

func (r *runner) steer(ctx context.Context) (steered bool, err error) {
	if r.parent != nil {
		return false, nil
	}
	for _, p := range r.s.Unsteer() {
		if err = r.prompt(ctx, p, true); err != nil {
			r.s.Steer(p)
		}
		steered = steered || err == nil
	}
	return steered, err
}

package session

import (
	"context"
	"errors"
	"fmt"
	"math"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/store"
)

// step gets the model's next reply and stores it, mending a history that the provider rejects.
func (r *runner) step(ctx context.Context) (llm.Reply, error) {
	defer r.keepAlive.start() // also after Esc or a failure: the person is then about to think
	if wire := r.snapshot().model.Wire; wire != "" && wire != r.branch.Prefix.Settings.Wire {
		if err := r.repair(store.Reset{Reason: "the provider now speaks the " + string(wire) + " wire"}); err != nil {
			return llm.Reply{}, err
		}
	}
	rejections := map[llm.Fault]int{}
	for {
		reply, err := r.requester.reply(ctx)
		rejection, ok := errors.AsType[*llm.Error](err)
		if !ok {
			return reply, err
		}
		fault := rejection.Fault
		rejections[fault]++
		switch {
		case fault == llm.FaultOverflow && rejections[fault] <= 4:
			err = r.makeRoom(ctx, rejection)
		case fault == llm.FaultThinking && rejections[fault] == 1:
			err = r.repair(store.Reset{Reason: "the provider rejected earlier thinking, which is left out from here"})
		case fault == llm.FaultImage && rejections[fault] == 1:
			err = r.repair(store.Reset{Reason: "the provider rejected an image; those so far are left out from here", DropImages: true})
		}
		if err != nil {
			return reply, err
		}
	}
}

// repair declares a reset that leaves out what the provider rejected.
func (r *runner) repair(reset store.Reset) error {
	s := r.snapshot()
	reset.Cost = s.terms(r.env.now()).Loss(s.survey.Tokens, s.survey.Tokens)
	prefix := *r.branch.Prefix
	prefix.Settings.Effort, prefix.Settings.Wire = r.branch.Effort, s.model.Wire
	if err := r.append(&store.Node{Kind: store.KindReset, Midturn: true}, &store.Body{Prefix: &prefix, Reset: &reset}, nil); err != nil {
		return fmt.Errorf("repairing the history: %w", err)
	}
	return nil
}

// makeRoom compacts after the provider has refused a request as too large.
func (r *runner) makeRoom(ctx context.Context, cause *llm.Error) error {
	s, head := r.snapshot(), r.branch.Head()
	window := cause.Window
	if window > 0 && window != s.model.Window {
		s = r.learnWindow(window)
		if s.survey.Tokens < cache.Budget(math.MaxInt, s.model) {
			return nil // perhaps only the room asked for the answer was too much
		}
	} else if r.branch.End().Images == 0 {
		window = s.survey.Tokens * 9 / 10 // all that is known is that this was too much
	}
	// A prompt is taken back, to be sent whole after the compaction. If it cannot fit, the session stays usable.
	atPrompt := head.Kind == store.KindPrompt
	if atPrompt {
		if err := r.moveHead(head.Parent); err != nil {
			return err
		}
		if r.branch.Steps == 0 || window > 0 && head.Size > window*3/4 {
			r.prompter.returnLast()
			return fmt.Errorf("the prompt does not fit, and was taken back: %w", cause)
		}
	}
	if window > 0 && (s.model.Window == 0 || window < s.model.Window) {
		r.learnWindow(window)
	}
	err := r.compactor.compact(ctx, compaction{sum: r.compactor.weigh(r.snapshot()), needed: true, midturn: !atPrompt})
	if atPrompt && err == nil {
		err = r.prompter.storeLastAgain(ctx)
	}
	if atPrompt && err != nil {
		r.prompter.returnLast()
	}
	return err
}

// learnWindow corrects the model's window for as long as the Session lives.
func (r *runner) learnWindow(window int) snapshot {
	r.update(func(s *snapshot) { s.model.Window = window })
	s := r.snapshot()
	r.env.models.remember(s.survey.Model, s.connection)
	return s
}

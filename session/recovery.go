package session

import (
	"context"
	"errors"
	"fmt"
	"math"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/notice"
	"stet/store"
)

// maxAskingAgain is how often in a row the model is told that its reply was of no use.
const maxAskingAgain = 2

// step gets the model's next reply and stores it. A reply that would end the turn although it is plainly unfinished is asked
// for again.
func (r *runner) step(ctx context.Context) (llm.Reply, error) {
	defer r.keepAlive.start() // also after Esc or a failure: the person is then about to think
	for asked := 0; ; asked++ {
		reply, err := r.answeredRequest(ctx)
		var problem, advice string
		switch {
		case err != nil:
			return reply, err
		case reply.LeftCallInText(r.branch.Prefix.Tools):
			problem = "the model wrote a call as text, so it did not run"
			advice = "Your call arrived as text, so it did not run. Make it again as a real tool call, outside your thinking. " +
				"If you only meant to quote it, answer again with it in a code block."
		case reply.Empty():
			problem, advice = "the model's reply was empty", "Your reply was empty. Go on with the task, or if it is done, say what you did."
		default:
			return reply, nil
		}
		if asked == maxAskingAgain {
			return reply, fmt.Errorf("%s (asked %d times). Send again, choose another model, or check that the server parses this model's calls", problem, asked+1)
		}
		if err := r.allowStep(ctx, 0); err != nil {
			return reply, err
		}
		n := &store.Node{Kind: store.KindNotice, Midturn: true, Title: problem + "; asking again"}
		if err := r.append(n, &store.Body{Input: &llm.Input{Context: notice.Wrap(advice)}}, nil); err != nil {
			return reply, err
		}
	}
}

// answeredRequest sends the branch, mending what the provider rejects.
func (r *runner) answeredRequest(ctx context.Context) (llm.Reply, error) {
	if wire := r.snapshot().model.Wire; wire != "" && wire != r.branch.Prefix.Settings.Wire {
		settings := r.settingsInForce()
		settings.Wire = wire
		if err := r.reset(r.snapshot().Adapt(settings), store.Reset{Reason: "the provider now speaks the " + string(wire) + " wire"}); err != nil {
			return llm.Reply{}, err
		}
	}
	start, rejections := r.head(), map[llm.Fault]int{}
	for {
		reply, err := r.requester.reply(ctx)
		rejection, ok := errors.AsType[*llm.Error](err)
		if !ok {
			return reply, err
		}
		fault := rejection.Fault
		rejections[fault]++
		switch {
		case fault == llm.FaultSettings && rejections[fault] <= llm.MaxRepairs:
			err = r.repair(rejection.Repair)
		case fault == llm.FaultOverflow && rejections[fault] <= 4:
			err = r.makeRoom(ctx, rejection)
		case fault == llm.FaultThinking && rejections[fault] == 1:
			err = r.reset(r.settingsInForce(), store.Reset{Reason: "the provider rejected earlier thinking, which is left out from here"})
		case fault == llm.FaultImage && rejections[fault] == 1:
			err = r.reset(r.settingsInForce(), store.Reset{Reason: "the provider rejected an image; those so far are left out from here", DropImages: true})
		case fault != llm.FaultUnavailable && rejections[llm.FaultSettings] > 0 && rejections[llm.FaultOverflow] == 0 && !r.inRun:
			// The resets did not help, so the branch goes back to the settings under which it is cached.
			err = errors.Join(err, r.moveHead(start))
		}
		if err != nil {
			return reply, err
		}
	}
}

// settingsInForce are the frozen settings with the effort that the model was last given.
func (c *cursor) settingsInForce() llm.Settings {
	settings := c.branch.Prefix.Settings
	settings.Effort = c.branch.Effort
	return settings
}

// repair takes up the settings that a provider's refusal calls for.
func (c *cursor) repair(repair *llm.Repair) error {
	return c.reset(repair.Settings, store.Reset{Reason: repair.Reason, KeepThinking: repair.KeepThinking})
}

// reset declares, in the middle of a turn, that the prefix is given up.
func (c *cursor) reset(settings llm.Settings, reset store.Reset) error {
	s := c.snapshot()
	reset.Cost = s.terms(c.env.now()).Loss(s.survey.Tokens, s.survey.Tokens)
	prefix := *c.branch.Prefix
	prefix.Settings = settings
	if err := c.append(&store.Node{Kind: store.KindReset, Midturn: true}, &store.Body{Prefix: &prefix, Reset: &reset}, nil); err != nil {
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

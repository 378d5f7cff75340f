package session

import (
	"context"
	"errors"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/event"
	"stet/session/workspace"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tools/permit"
)

// Fanout is a conversation that stands still while other processes add branches at its head. Its methods are safe for
// concurrent use.
type Fanout struct {
	Tree         *store.Tree
	Head         store.ID
	Place        workspace.Place
	MaxSteps     int
	Instructions string

	c *conversation
}

// FanOut runs do as one turn of the conversation, and gives what that spent.
func (s *Session) FanOut(ctx context.Context, do func(context.Context, Fanout) error) (total cache.Total, err error) {
	err = s.work(ctx, func(ctx context.Context, c *conversation) error {
		calls := c.main.calls
		if err := errors.Join(calls.closeOpen(), calls.storeJobChanges(true)); err != nil {
			return err
		}
		if err := c.tree.Commit(store.Write{Head: c.main.head()}); err != nil { // which puts a new session on disk
			return err
		}
		c.meter.startTurn()
		err := do(ctx, Fanout{Tree: c.tree, Head: c.main.head(), Place: s.opts.Place, MaxSteps: s.opts.MaxSteps, Instructions: s.opts.Instructions, c: c})
		total = c.meter.endTurn()
		// The attempts' requests have renewed the cache here too.
		err = errors.Join(err, c.tree.Refresh(), c.main.load(c.main.head()))
		c.main.keepAlive.start()
		c.trimCheckpoints()
		return err
	})
	return total, err
}

// Rewarm sends the branch's last request again if its cache has gone cold, where the provider reuses only whole
// requests. No new branch's request would do there, since each ends differently.
func (f Fanout) Rewarm(ctx context.Context) error {
	main := f.c.main
	s := main.snapshot()
	rules, entry := s.model.Cache, s.survey.Entry
	if rules.Style.Explicit() || rules.Style == llm.CacheLocal || entry.Tokens < max(rules.Minimum, 1) || s.outlook(main.env.now()).Read > 0 {
		return nil
	}
	line, err := main.keepAlive.send(ctx, s, entry)
	return errors.Join(err, main.record(line))
}

// Count adds a request of the branch that starts at a node to the turn's figures.
func (f Fanout) Count(branch store.ID, request *store.Request) {
	f.c.meter.add(request)
	to := f.c.reporter
	to.run = branch
	to.emit(event.Billed{Request: request})
}

// Ended tells that the branch which starts at a node is complete.
func (f Fanout) Ended(branch store.ID) { f.c.reporter.emit(event.AttemptEnded{First: branch}) }

// Allow holds the branches together to the turn's limit on cost.
func (f Fanout) Allow(ctx context.Context) error { return f.c.meter.allowSpending(ctx, f.c.reporter) }

// Warn tells the person of a problem.
func (f Fanout) Warn(text string) { f.c.reporter.warn(text) }

// Opening is the price of the input with which a new branch starts. Either cost is nil if the model has no prices.
type Opening struct {
	Model       string
	OnPlan      bool
	Tokens      int
	Terms       cache.Terms
	First, Next *float64 // of the first such branch, and of one that follows it
}

// Opening prices a branch from the head on a model; an empty one is the conversation's.
func (s *Session) Opening(model string) (Opening, error) {
	now := s.conversation().main.snapshot()
	chosen, outlook, terms := now.model, now.outlook(s.now()), now.terms(s.now())
	o := Opening{Model: now.survey.Model, Tokens: outlook.Tokens, First: outlook.Cost}
	reset, err := s.Resets().ForSettings(model, "")
	if err != nil {
		return o, err
	}
	if reset.Reason != "" {
		o.Model = reset.prefix.Settings.Model
		chosen = s.models.stored(o.Model).model
		terms = termsOf(chosen, reset.prefix.Settings, s.now())
		o.First = terms.Input(o.Tokens, 0)
	}
	if s.opts.MaxCost > 0 && terms.Prices == nil {
		return o, unpriced(chosen)
	}
	o.OnPlan = chosen.OnPlan
	o.Terms, o.Next = terms, terms.Input(o.Tokens, terms.Readable(o.Tokens, o.Tokens))
	return o, nil
}

// CanAsk reports whether there is a person to put questions to.
func (s *Session) CanAsk() bool { return s.reporter.canAsk() }

// Allow adds rules that the person has agreed to in another process.
func (p Project) Allow(rules ...string) error { return p.s.workspace.Policy.Allow(rules...) }

// RuleTexts lists the rules that give a verdict. It does no I/O.
func (p Project) RuleTexts(v permit.Verdict) []string { return p.s.workspace.Policy.Rules(v) }

// Measure sizes changes to the files.
func (p Project) Measure(changes []checkpoint.Change) checkpoint.Size {
	return p.s.workspace.Copy.Checkpoints.Measure(changes)
}

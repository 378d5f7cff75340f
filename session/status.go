package session

import (
	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/history"
	"stet/session/input"
	"stet/store"
	"stet/store/effect"
)

// Status is the session at a glance.
type Status struct {
	ID            string
	Branch        string // the name of the one that the head is on, if it has any
	Model         llm.Model
	Effort        string
	Mode          config.Mode
	Budget        int
	Outlook       cache.Outlook
	Started       bool              // the branch has had a request
	Keeping       bool              // a keep-alive is scheduled
	Renewals      int               // in this pause
	Offer         *cache.Compaction // for a large context that has gone cold
	Turn, Session cache.Total
	FirstByte     float64 // seconds, of the last request
	Jobs          int     // that are running
	Plan          []effect.Todo
	Pins          []store.Pin
	Steering      []input.Prompt
}

// coldOffer is the size from which compacting is offered for a context that has gone cold.
const coldOffer = 50_000

// Status does no I/O and never waits for any, so a screen may call it for every frame.
func (s *Session) Status() Status {
	c := s.conversation()
	now, counts := c.main.snapshot(), c.meter.read()
	st := Status{
		ID: c.tree.ID, Branch: c.branchName(), Model: now.model, Effort: effortOf(&now.branch), Mode: s.workspace.Policy.Mode(),
		Budget: c.main.compactor.budget(now), Outlook: now.outlook(s.now()), Started: now.survey.Previous != nil,
		Turn: counts.turn, Session: counts.session, FirstByte: counts.firstByte, Jobs: c.main.copy.Tools.RunningJobs(),
		Plan: now.branch.Plan, Pins: now.branch.Pins, Steering: s.steering.list(),
	}
	st.Keeping, st.Renewals = c.main.keepAlive.status()
	if o := st.Outlook; !counts.working && o.Read == 0 && o.Cost != nil && o.Tokens >= coldOffer {
		st.Offer = new(c.main.compactor.weigh(now))
	}
	return st
}

// Outlook prices continuing from a node. For a model that the session has not met yet, it may ask that model's server.
func (s *Session) Outlook(id store.ID) cache.Outlook { return s.conversation().outlookAt(id) }

func (c *conversation) outlookAt(id store.ID) cache.Outlook {
	if c.tree.Node(id) == nil {
		return cache.Outlook{}
	}
	env, settings := c.main.env, c.main.snapshot().branch.Prefix.Settings
	terms := func(model string) cache.Terms { return termsOf(env.models.stored(model).model, settings, env.now()) }
	survey := history.Surveyed(c.tree, id, terms)
	return terms(survey.Model).Outlook(survey.Entry, survey.Tokens)
}

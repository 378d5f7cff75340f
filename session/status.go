package session

import (
	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/history"
	"stet/store"
	"stet/store/effect"
)

// Status is the session at a glance.
type Status struct {
	ID            string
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
	Plan          []effect.Todo
	Pins          []store.Pin
	Steering      []Prompt
}

// Status may be called at any time.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.main.view
	st := Status{
		ID: s.main.tree.ID, Model: v.model, Effort: effortOf(&v.branch), Mode: s.Policy.Mode(),
		Budget: s.budget(v), Outlook: s.termsOf(v).Outlook(v.survey.Entry, v.survey.Tokens),
		Started: v.survey.Previous != nil, Turn: s.tally.turn, Session: s.tally.session, FirstByte: s.tally.firstByte,
		Plan: v.branch.Plan, Pins: v.branch.Pins, Steering: s.steering,
	}
	if pause := s.main.keeper.pause; pause != nil {
		st.Keeping, st.Renewals = true, pause.Renewals
	}
	if o := st.Outlook; !s.tally.working && o.Read == 0 && o.Cost != nil && o.Tokens >= coldOffer {
		st.Offer = new(s.weigh(v))
	}
	return st
}

// Outlook prices continuing from any node.
func (s *Session) Outlook(id store.ID) cache.Outlook {
	r := s.current()
	long := r.look().branch.Prefix.Settings.LongCache
	terms := func(model string) cache.Terms { return s.terms(s.stored(model).model, long) }
	survey := history.Surveyed(r.tree, id, terms)
	return terms(survey.Model).Outlook(survey.Entry, survey.Tokens)
}

// tally is the running count behind the status and the limits.
type tally struct {
	session, turn cache.Total
	firstByte     float64
	turnID        store.ID
	working       bool
	steps         int
	agreed        float64 // what the turn had cost when the person last said to go on
	declined      bool
}

func tallyOf(tree *store.Tree) (t tally) {
	if turn := tree.Turn(tree.Head()); turn != nil {
		t.turnID = turn[0].ID
	}
	for _, r := range tree.Requests() {
		if t.session = t.session.Plus(r.Total()); r.Turn == t.turnID && r.Kind != store.RequestKeepAlive {
			t.turn, t.firstByte = t.turn.Plus(r.Total()), r.FirstByte
		}
	}
	return t
}

func (t *tally) add(r *store.Request) {
	if t.session = t.session.Plus(r.Total()); t.working && r.Kind != store.RequestSide {
		t.turn = t.turn.Plus(r.Total())
	}
	if r.FirstByte > 0 {
		t.firstByte = r.FirstByte
	}
}

// count changes the tally, and gives it as it then stands.
func (s *Session) count(change func(*tally)) tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.tally)
	return s.tally
}

func (s *Session) startTurn() {
	s.count(func(t *tally) { *t = tally{session: t.session, turnID: t.turnID, working: true} })
}

func (s *Session) endTurn() { s.count(func(t *tally) { t.working = false }) }

func (s *Session) turnID() store.ID { return s.count(func(*tally) {}).turnID }

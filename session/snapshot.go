package session

import (
	"cmp"
	"slices"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/history"
	"stet/store"
)

// snapshot is a branch at one moment, as any goroutine may read it.
type snapshot struct {
	connection
	survey history.Survey
	branch history.Branch // a copy, whose slices only ever grow beyond its length; its map is not to be read
}

// termsOf are the cache's rules and prices for a model.
func termsOf(m llm.Model, settings llm.Settings, now time.Time) cache.Terms {
	return cache.Terms{Rules: m.Cache, Prices: m.Prices, Long: settings.LongCache, Now: now}
}

func (s snapshot) terms(now time.Time) cache.Terms {
	return termsOf(s.model, s.branch.Prefix.Settings, now)
}

// outlook prices the branch's next request.
func (s snapshot) outlook(now time.Time) cache.Outlook {
	return s.terms(now).Outlook(s.survey.Entry, s.survey.Tokens)
}

// effortOf is the level that a branch's next prompt will run at.
func effortOf(b *history.Branch) string { return cmp.Or(b.NextEffort, b.Effort) }

// requestTo is the request that ends at a point of the branch.
func (s snapshot) requestTo(end history.Point, affinity string) llm.Request {
	shape := s.branch.Shape(end)
	request := llm.Request{Prefix: shape.Prefix, History: shape.History, Tokens: s.tokensTo(end), Window: s.model.Window, Affinity: affinity}
	request.Anchor = min(s.branch.At(store.ID(s.survey.Entry.Depth)).Messages, end.Messages)
	if previous := s.survey.Previous; previous != nil && previous.Model == s.survey.Model {
		request.PreviousID = previous.Response
	}
	return request
}

// tokensTo estimates the size of that request.
func (s snapshot) tokensTo(end history.Point) int {
	tokens := s.survey.Tokens
	for _, p := range slices.Backward(s.branch.Points) {
		if p.Node == end.Node {
			break
		}
		tokens -= p.Node.Size
	}
	return max(tokens, 1)
}

// ledgerLine is the record of that request, once the provider has counted it.
func (s snapshot) ledgerLine(kind store.RequestKind, end history.Point, usage llm.Usage, at time.Time) *store.Request {
	return &store.Request{
		Kind: kind, Time: at, Model: s.survey.Model, Tail: end.Node.ID, Print: s.branch.Chain.Print(end.Messages),
		Tokens: cmp.Or(usage.Prompt(), s.tokensTo(end)), Usage: usage, Bill: cache.Price(usage, s.model.Prices, at),
	}
}

package report

import (
	"time"

	"stet/internal/llm/cache"
	"stet/store"
)

// Usage is a total as scripts get it: tokens, US dollars and a share from 0 to 1, each null when unknown.
type Usage struct {
	Read   *int     `json:"read"`
	Write  *int     `json:"write"`
	Miss   *int     `json:"miss"`
	Output *int     `json:"output"`
	Cost   *float64 `json:"cost"`
	Saved  *float64 `json:"saved"`
	Hit    *float64 `json:"hit"`
}

// UsageOf converts a total.
func UsageOf(t cache.Total) Usage {
	u := Usage{Hit: t.Hit()}
	if t.Detailed > 0 || t.Requests == 0 {
		u.Read, u.Write, u.Miss = &t.Read, &t.Write, &t.Miss
	}
	if t.Counted > 0 || t.Requests == 0 {
		u.Output = &t.Output
	}
	if t.Priced == t.Requests {
		u.Cost, u.Saved = &t.Cost, &t.Saved
	}
	return u
}

// Request is a line of the ledger as scripts get it.
type Request struct {
	Kind  store.RequestKind `json:"kind"`
	Cause cache.Cause       `json:"cause"`
	Usage
	Time     time.Time     `json:"time"`
	Model    string        `json:"model"`
	Node     string        `json:"node"` // the last one that it held
	Alert    bool          `json:"alert"`
	Lost     int           `json:"lost"`
	LostCost *float64      `json:"lost_cost,omitzero"`
	Change   *cache.Change `json:"change,omitzero"`
	Opinion  string        `json:"opinion,omitempty"`
}

// RequestOf converts a line of the ledger.
func RequestOf(r *store.Request) Request {
	v := r.Verdict
	return Request{
		Kind: r.Kind, Cause: v.Cause, Usage: UsageOf(r.Total()), Time: r.Time, Model: r.Model, Node: r.Tail.String(),
		Alert: v.Alert(), Lost: v.Lost, LostCost: v.LostCost, Change: v.Change, Opinion: v.Opinion,
	}
}

// Stats are a session's figures.
type Stats struct {
	Session  string    `json:"session"`
	Total    Usage     `json:"total"`
	Requests []Request `json:"requests"`
}

// StatsOf gathers a session's figures.
func StatsOf(tree *store.Tree) Stats {
	stats, total := Stats{Session: tree.ID}, cache.Total{}
	for _, r := range paid(tree) {
		total, stats.Requests = total.Plus(r.Total()), append(stats.Requests, RequestOf(r))
	}
	stats.Total = UsageOf(total)
	return stats
}

func paid(tree *store.Tree) (requests []*store.Request) {
	for _, r := range tree.Requests() {
		if !r.Inherited {
			requests = append(requests, r)
		}
	}
	return requests
}

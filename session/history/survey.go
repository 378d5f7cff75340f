package history

import (
	"slices"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/store"
)

// Survey is what the ledger says of a branch. It needs no bodies, so any node can be priced at once.
type Survey struct {
	Model     string
	Previous  *store.Request // the last request that this branch continues, or nil
	Entry     cache.Entry    // the best cache entry; its Depth is a node's ID
	Tokens    int            // the size of the branch as a request
	Reset     bool           // a declared reset lies after Previous
	Compacted bool           // no request has followed its compaction
	Branched  bool           // another branch went on from Previous
}

// Surveyed looks at the branch that ends at head. terms gives the rules for a model.
func Surveyed(tree *store.Tree, head store.ID, terms func(model string) cache.Terms) Survey {
	path := tree.Context(head)
	var s Survey
	var frozen store.ID
	for _, n := range path {
		if n.Model != "" {
			s.Model, frozen = n.Model, n.ID
		}
	}
	joins := joinsOf(tree, path)
	var touches []cache.Touch
	for _, r := range tree.Requests() {
		if int(r.Tail) >= len(joins) || joins[r.Tail] == 0 {
			continue
		}
		touch := cache.Touch{At: r.Time, Depth: int(joins[r.Tail]), Tokens: r.Tokens}
		touch.Ends = joins[r.Tail] == r.Tail && r.Kind != store.RequestSummary
		switch {
		case touch.Ends && (s.Previous == nil || r.Tail >= s.Previous.Tail):
			s.Previous, s.Branched = r, false
		case s.Previous != nil && r.Kind == store.RequestStep && joins[r.Tail] >= s.Previous.Tail:
			s.Branched = true
		}
		if joins[r.Tail] >= frozen {
			touches = append(touches, touch)
		}
	}
	slices.SortStableFunc(touches, func(a, b cache.Touch) int { return a.At.Compare(b.At) })
	t := terms(s.Model)
	if s.Previous == nil && frozen == store.Root && len(touches) > 0 && t.Rules.Style != llm.CacheUnits {
		// Before the first prompt there is the prefix, which every request of the session has kept in use.
		last := &touches[len(touches)-1]
		*last = cache.Touch{At: last.At, Depth: int(store.Root), Ends: true, Tokens: path[0].Size}
	}
	s.Entry = t.Newest(touches)
	var counted store.ID
	if s.Previous != nil {
		s.Tokens, counted, s.Reset = s.Previous.Tokens, s.Previous.Tail, s.Previous.Tail < frozen
	}
	s.Compacted = s.Previous == nil && path[0].Kind == store.KindCompaction
	for _, n := range path {
		if n.ID > counted {
			s.Tokens += n.Size
		}
	}
	return s
}

// joinsOf gives for each node the last node of path that a request ending there began with, or 0.
func joinsOf(tree *store.Tree, path []*store.Node) []store.ID {
	nodes := tree.Nodes()
	joins := make([]store.ID, nodes[len(nodes)-1].ID+1)
	for _, n := range path {
		joins[n.ID] = n.ID
	}
	for _, n := range nodes {
		if joins[n.ID] == 0 && n.Model == "" {
			joins[n.ID] = joins[n.Parent]
		}
	}
	return joins
}

// Answered moves the survey past a request that held the whole branch.
func (s *Survey) Answered(r *store.Request, terms cache.Terms) {
	*s = Survey{Model: s.Model, Previous: r, Tokens: r.Tokens}
	s.Entry = terms.Written(cache.Touch{At: r.Time, Depth: int(r.Tail), Tokens: r.Tokens})
}

// Expectation is what the survey knows for diagnosing the next request. active is when the session last sent any.
func (s Survey) Expectation(active time.Time) cache.Expectation {
	expected := cache.Expectation{Entry: s.Entry, Active: active, Compacted: s.Compacted, Branched: s.Branched}
	if s.Previous != nil {
		expected.Previous, expected.Used = s.Previous.Tokens, s.Previous.Time
		if s.Entry.Depth == int(s.Previous.Tail) {
			expected.Used = s.Entry.Used
		}
	}
	return expected
}

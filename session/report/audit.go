package report

import (
	"slices"

	"stet/internal/llm/cache"
	"stet/session/history"
	"stet/store"
)

// Audit is the outcome of replaying a session offline.
type Audit struct {
	Requests int     `json:"requests"`
	Resets   int     `json:"resets"` // declared
	Breaks   []Break `json:"breaks"` // undeclared
}

// Break is a request that did not extend its branch's last one, or that stet would now encode differently.
type Break struct {
	Request int           `json:"request"` // its place in the ledger, from 1
	Node    string        `json:"node"`
	Change  *cache.Change `json:"change"`

	verdict cache.Verdict
}

// Explained says what the break cost when it was sent, or that it is still to cost, and what to do.
func (b Break) Explained() Explanation {
	if b.verdict.Undeclared {
		return Explained(b.verdict)
	}
	return Explanation{
		Headline: "Nothing lost yet, but stet would now send this request differently, so continuing from it pays for the history again.",
		Remedy:   undeclaredRemedy, Details: Difference(b.Change),
	}
}

// Audited rebuilds every request from the stored nodes, and checks it against what was sent then.
func Audited(tree *store.Tree, encoder history.Encoder) (Audit, error) {
	var audit Audit
	for _, n := range tree.Nodes() {
		if n.Kind == store.KindReset || n.Kind == store.KindCompaction {
			audit.Resets++
		}
	}
	// The conversation and each run keep their own branch, so that each request adds only what is new.
	branches := map[store.ID]*history.Branch{}
	for i, r := range tree.Requests() {
		if r.Tail == 0 {
			continue // its branch was purged
		}
		audit.Requests++
		run := store.ID(0)
		if tree.Node(r.Tail).InRun {
			run = tree.Above(r.Tail, func(n *store.Node) bool { return n.Kind == store.KindRun })[0].ID
		}
		b, err := reach(tree, branches[run], r.Tail, encoder)
		if err != nil {
			return audit, err
		}
		branches[run] = b
		change := r.Verdict.Change
		if !r.Verdict.Undeclared {
			if b.Chain.Extends(r.Print) && b.At(r.Tail).Messages == r.Print.Messages {
				continue
			}
			change = b.Unlike(tree)
		}
		audit.Breaks = append(audit.Breaks, Break{i + 1, r.Tail.String(), change, r.Verdict})
	}
	return audit, nil
}

// reach extends a branch down to a node, or loads another if that is not plainly below its head.
func reach(tree *store.Tree, b *history.Branch, to store.ID, encoder history.Encoder) (*history.Branch, error) {
	if b != nil {
		path := tree.Above(to, func(n *store.Node) bool { return n.ID <= b.Head().ID })
		if path[0] == b.Head() && !slices.ContainsFunc(path[1:], func(n *store.Node) bool { return n.Model != "" }) {
			return b, tree.Bodies(path[1:], b.Add)
		}
	}
	return history.Load(tree, to, encoder)
}

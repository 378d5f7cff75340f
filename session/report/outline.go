package report

import (
	"cmp"
	"fmt"
	"slices"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/store"
	"stet/store/checkpoint"
)

// Row is a line of a session's outline: a turn, or the end of a branch.
type Row struct {
	Node    *store.Node
	Tip     bool          // the place after Node, rather than the turn that Node opens
	Steps   []*store.Node // the rest of a turn, runs included
	Lead    string        // the lines of the drawing to its left
	Under   string        // and to the left of what unfolds beneath it
	Current bool          // on the branch of the head
	Names   []string
	Spent   cache.Total // by a turn's requests, with its sub-agents' and its keep-alives
	Alerted bool        // one of them lost the cache

	below  []*Row
	newest store.ID
}

// Outline lays a tree out with its newest line of work straight down, and the branches that left it indented.
func Outline(tree *store.Tree) (rows []*Row) {
	nodes, head, names := tree.Nodes(), tree.Head(), NamesOf(tree)
	current := map[store.ID]bool{}
	for _, n := range tree.Lineage(head) {
		current[n.ID] = true
	}
	top := &Row{}
	owner := make([]*Row, nodes[len(nodes)-1].ID+1)
	owner[0] = top
	all := []*Row{top}
	add := func(parent *Row, row *Row) {
		row.newest, parent.below, all = row.Node.ID, append(parent.below, row), append(all, row)
	}
	hidden := func(n *store.Node) bool { return !current[n.ID] && names[n.ID] == nil && tree.Stub(n) }
	for _, n := range nodes {
		turn := owner[n.Parent]
		if n.OpensTurn() && !n.InRun {
			row := &Row{Node: n, Current: current[n.ID]}
			add(turn, row)
			turn = row
		} else {
			turn.Steps = append(turn.Steps, n)
		}
		owner[n.ID] = turn
		if n.ID == head || !n.InRun && !hidden(n) && len(slices.DeleteFunc(tree.Children(n.ID), hidden)) == 0 {
			add(turn, &Row{Node: n, Tip: true, Current: n.ID == head, Names: names[n.ID]})
		} else {
			turn.Names = append(turn.Names, names[n.ID]...)
		}
	}
	for _, r := range paid(tree) {
		if at := cmp.Or(r.Tail, r.Caller); int(at) < len(owner) && owner[at] != nil && r.Kind != store.RequestSide {
			turn := owner[at]
			turn.Spent, turn.Alerted = turn.Spent.Plus(r.Total()), turn.Alerted || r.Verdict.Alert()
		}
	}
	for _, row := range slices.Backward(all) {
		slices.SortFunc(row.below, func(a, b *Row) int { return cmp.Compare(a.newest, b.newest) })
		if len(row.below) > 0 {
			row.newest = row.below[len(row.below)-1].newest
		}
	}
	return lay(nil, top, "", "")
}

// deepest bounds the drawing, in bytes, so that branches of branches leave room for their text.
const deepest = 8 * len("│ ")

func lay(rows []*Row, row *Row, first, rest string) []*Row {
	for {
		row.Lead, row.Under = first, rest
		if row.Node != nil {
			rows = append(rows, row)
		}
		if len(row.below) == 0 {
			return rows
		}
		last, indent := len(row.below)-1, rest[:min(len(rest), deepest)]
		for _, side := range row.below[:last] {
			rows = lay(rows, side, indent+"├─", indent+"│ ")
		}
		row, first = row.below[last], rest
	}
}

// Symbol marks a row without relying on colour.
func (r *Row) Symbol() string {
	switch {
	case r.Tip && r.Current:
		return "◆"
	case r.Tip:
		return "◇"
	case r.Current:
		return "●"
	}
	return "○"
}

// Title is a row's text.
func (r *Row) Title() string {
	title := r.Node.Title
	switch {
	case r.Tip && r.Current:
		title = "you are here"
	case r.Tip:
		title = "end: " + cmp.Or(title, string(r.Node.Kind))
	}
	for _, name := range r.Names {
		title = "[" + plain.Line(name, 30) + "] " + title
	}
	return title
}

// Changes is what a turn did to the files.
func (r *Row) Changes() []checkpoint.Change {
	if r.Tip {
		return nil
	}
	return store.TurnChanges(append([]*store.Node{r.Node}, r.Steps...))
}

// Changed is a size as "2 files +10 -3", or is empty. Files that are not text, or whose copies are gone, add no lines.
func Changed(size checkpoint.Size) string {
	switch {
	case size.Files == 0:
		return ""
	case size.Added+size.Removed == 0:
		return plain.Count(size.Files, "file")
	}
	return fmt.Sprintf("%s +%d -%d", plain.Count(size.Files, "file"), size.Added, size.Removed)
}

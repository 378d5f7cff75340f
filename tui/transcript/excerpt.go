package transcript

import (
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/store"
	"stet/tui/diffview"
)

// Stored nodes are read by the Load functions, which do I/O, and drawn later, which does none.

const (
	spillBytes   = 4 << 20
	resumedTurns = 3
	resumedNodes = 40
)

// Entry is a node with all that drawing it needs.
type Entry struct {
	Node    *store.Node
	Body    *store.Body
	Call    llm.Call // that a result answers, if that has been read
	run     *run     // the sub-agent that gave a result, if it was seen at work
	Spilled string   // the whole of an output that the model got shortened, if that has been read
}

// shortened reports whether only the shortened form of an output has been read.
func (e Entry) shortened() bool { return e.Body.Effect.Spill != "" && e.Spilled == "" }

// Excerpt is nodes that have been read, as far as they could be.
type Excerpt struct {
	entries []Entry
	err     error
}

func load(tree *store.Tree, nodes []*store.Node) (e Excerpt) {
	calls := map[string]llm.Call{}
	e.err = tree.Bodies(nodes, func(n *store.Node, body *store.Body) {
		entry := Entry{Node: n, Body: body}
		switch n.Kind {
		case store.KindReply:
			for _, c := range body.Reply.Calls {
				calls[c.ID] = c
			}
		case store.KindResult:
			entry.Call = calls[body.Result.CallID]
		}
		e.entries = append(e.entries, entry)
	})
	return e
}

// LoadWhole reads nodes with all that their commands printed.
func LoadWhole(tree *store.Tree, nodes []*store.Node) Excerpt {
	e := load(tree, nodes)
	for i, entry := range e.entries {
		if entry.Node.Spill != "" {
			e.entries[i].Spilled, _ = plain.ReadFile(entry.Node.Spill, spillBytes) // or else the shortened output is shown
		}
	}
	return e
}

// LoadLastTurns reads the end of a branch.
func LoadLastTurns(tree *store.Tree, head store.ID) Excerpt {
	turns := 0
	nodes := tree.Above(head, func(n *store.Node) bool {
		if n.OpensTurn() {
			turns++
		}
		return turns == resumedTurns
	})
	if over := len(nodes) - resumedNodes; over > 0 {
		// A long turn is known by its prompt and its end.
		turn := tree.Turn(nodes[over].ID)
		nodes = slices.Concat(turn[:min(len(turn), 1)], nodes[over+1:])
	}
	return load(tree, nodes)
}

// Excerpt draws nodes as they looked when they were new.
func (l Look) Excerpt(e Excerpt) []string {
	var page Page
	first := e.firstColored()
	for i, entry := range e.entries {
		l.noSyntax = i < first
		page.addNode(entry, l.Node(entry))
	}
	if e.err != nil {
		page.add(l.Note(l.Theme.Bad, e.err.Error()))
	}
	return page.Take()
}

// firstColored is the entry from which diffs have syntax colour, so that a long session opens as quickly as a short one.
func (e Excerpt) firstColored() int {
	lines := 0
	for i, entry := range slices.Backward(e.entries) {
		if record := entry.Body.Effect; record != nil {
			lines += strings.Count(record.Diff, "\n")
		}
		if lines > diffview.MaxColored {
			return i
		}
	}
	return 0
}

// Recap is a turn by its prompt and its last step. The zero value draws as nothing.
type Recap struct {
	prompt, last Excerpt
	between      int
}

// LoadRecap reads the two ends of a turn.
func LoadRecap(tree *store.Tree, turn []*store.Node) Recap {
	if len(turn) == 0 {
		return Recap{}
	}
	steps := slices.DeleteFunc(slices.Clone(turn[1:]), func(n *store.Node) bool { return n.Kind == store.KindMark })
	between := max(len(steps)-1, 0)
	return Recap{load(tree, turn[:1]), load(tree, steps[between:]), between}
}

// Recap draws one.
func (l Look) Recap(r Recap) []string {
	lines := l.Excerpt(r.prompt)
	if r.between > 0 {
		lines = append(lines, l.Theme.Dim("  … "+plain.Count(r.between, "step")))
	}
	return append(lines, l.Excerpt(r.last)...)
}

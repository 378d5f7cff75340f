package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/history"
	"stet/store"
)

// Window is what fills the model's window at a session's head.
type Window struct {
	tokens, budget int
	parts          map[string]int // estimates, which are shown scaled to add up to tokens
	largest        []*store.Node
}

// WindowOf reads the branch.
func WindowOf(tree *store.Tree, tokens, budget int) (Window, error) {
	path := tree.Context(tree.Head())
	parts := map[string]int{}
	err := tree.Bodies(path, func(n *store.Node, body *store.Body) {
		if prefix := body.Prefix; prefix != nil {
			parts["tools"] = history.PrefixSize(&llm.Prefix{Tools: prefix.Tools})
			parts["system text"], parts["project block"] = history.Tokens(prefix.System), history.Tokens(prefix.Project)
		}
		size := history.Size(body)
		switch {
		case n.Kind == store.KindCompaction:
			parts["compaction"] += size
		case body.Input != nil:
			words := history.Tokens(body.Input.Text)
			parts["your prompts"] += words
			parts["notices, attachments"] += size - words
		case body.Reply != nil:
			thinking := history.Tokens(body.Reply.Thinking)
			parts["thinking"] += thinking
			parts["replies and calls"] += size - thinking
		case body.Result != nil:
			parts["results: "+plain.Line(body.Result.Tool, 12)] += size
		}
	})
	path = slices.DeleteFunc(path, func(n *store.Node) bool { return n.Kind == store.KindStart || n.Size == 0 })
	slices.SortStableFunc(path, func(a, b *store.Node) int { return b.Size - a.Size })
	return Window{tokens, budget, parts, path[:min(len(path), 8)]}, err
}

// Lines draws a bar for each part, then the largest messages.
func (w Window) Lines(width int, p Paint) []string {
	tokens, budget, parts := w.tokens, w.budget, w.parts
	estimate := 0
	for _, size := range parts {
		estimate += size
	}
	scaled := func(size int) int { return size * tokens / max(estimate, 1) }
	lines := []string{p.Bold(fmt.Sprintf("%s of %s tokens (%d%%)", Tokens(tokens), Tokens(budget), tokens*100/max(budget, 1))), ""}
	for _, name := range slices.SortedFunc(maps.Keys(parts), func(a, b string) int { return cmp.Or(parts[b]-parts[a], strings.Compare(a, b)) }) {
		if size := parts[name]; size > 0 {
			cells := max(size*min(max(width-34, 8), 50)/estimate, 1)
			lines = append(lines, fmt.Sprintf("%-22s %6s  %s", name, Tokens(scaled(size)), p.Read(strings.Repeat("█", cells))))
		}
	}
	for i, n := range w.largest {
		if i == 0 {
			lines = append(lines, "", p.Bold("Largest"))
		}
		lines = append(lines, fmt.Sprintf("%6s  %s %s", Tokens(scaled(n.Size)), p.Dim("#"+n.ID.String()), plain.Line(cmp.Or(n.Title, string(n.Kind)), max(width-16, 10))))
	}
	return lines
}

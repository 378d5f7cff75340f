package report

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/store"
)

// Cache shows a session's use of the cache: the totals, then a bar for each request, turn by turn.
func Cache(tree *store.Tree, width int, p Paint) []string {
	requests := paid(tree)
	if len(requests) == 0 {
		return []string{"No request has been sent yet."}
	}
	var total, renewals cache.Total
	turns := map[store.ID]cache.Total{}
	largest, alerts, lost := 1, 0, 0
	for _, r := range requests {
		total, turns[r.Turn], largest = total.Plus(r.Total()), turns[r.Turn].Plus(r.Total()), max(largest, r.Usage.Prompt())
		if r.Kind == store.RequestKeepAlive {
			renewals = renewals.Plus(r.Total())
		}
		lost += r.Verdict.Lost
		if r.Verdict.Alert() {
			alerts++
		}
	}
	lines := []string{
		p.Bold("Session "+tree.ID) + "  " + Counts(total, "  ") + "  output " + Tokens(total.Output),
		plain.Count(total.Requests, "request"),
	}
	// Without prices, as on a local server, what the cache saves is time.
	priced := total.Priced > 0
	switch {
	case priced:
		lines[1] += " cost " + Cost(total) + "; the cache saved " + Dollars(&total.Saved)
	case total.Detailed > 0:
		lines[1] += ", cost unknown; the cache saved prefilling " + Tokens(total.Read) + " tokens"
	default:
		lines[1] += ", cost unknown"
	}
	if renewals.Requests > 0 {
		lines = append(lines, plain.Count(renewals.Requests, "keep-alive")+" cost "+Cost(renewals))
	}
	if alerts > 0 {
		lines = append(lines, p.Warn(plain.Count(alerts, "alert")+" lost "+Tokens(lost)+" reusable tokens"))
	}
	if saved := leanSaving(tree); saved > 0 {
		lines = append(lines, "Lean results kept about "+Tokens(saved)+" tokens out of the history")
	}
	lines = append(lines, p.Read("█")+" read  "+p.Write("▒")+" write  "+p.Miss("░")+" miss")
	if !priced {
		lines[len(lines)-1] += "  · times are to the first token"
	}
	turn := store.ID(-1)
	for _, r := range byTurn(requests) {
		if r.Turn != turn {
			turn = r.Turn
			lines = append(lines, "", turnHeading(tree.Node(turn), turns[turn], width, p))
		}
		t := r.Total()
		price := Cost(t)
		if !priced {
			price = fmt.Sprintf("%.2fs", r.FirstByte)
		}
		figures := fmt.Sprintf(" %6s %4s %8s", Tokens(r.Usage.Prompt()), Percent(t.Hit()), price)
		lines = append(lines, p.Dim(fmt.Sprintf("  %-10s ", r.Kind))+bar(t, largest, min(width-35, 60), p)+figures)
		paint := p.Dim
		if r.Verdict.Alert() {
			paint = p.Warn
		}
		for _, line := range Explain(r.Verdict) {
			lines = append(lines, paint("    "+line))
		}
	}
	return lines
}

func turnHeading(prompt *store.Node, t cache.Total, width int, p Paint) string {
	title := "outside any turn"
	if prompt != nil {
		title = "#" + prompt.ID.String() + " " + prompt.Title
	}
	heading := p.Bold(plain.Line(title, max(width-24, 12))) + "  " + Percent(t.Hit())
	if t.Priced == 0 {
		return heading
	}
	return heading + "  " + Cost(t)
}

// leanSaving assumes the four bytes a token that are usual for code and logs.
func leanSaving(tree *store.Tree) (tokens int) {
	for _, n := range tree.Nodes() {
		tokens += n.Saved
	}
	return tokens / 4
}

// bar is as long as the request is large. Any part that is not zero shows.
func bar(t cache.Total, largest, width int, p Paint) string {
	width = max(width, 8)
	cells := func(tokens int) int { return (tokens*(width-2) + largest - 1) / largest }
	read, write, miss := cells(t.Read), cells(t.Write), cells(t.Miss)
	return p.Read(strings.Repeat("█", read)) + p.Write(strings.Repeat("▒", write)) + p.Miss(strings.Repeat("░", miss)) +
		strings.Repeat(" ", max(width-read-write-miss, 0))
}

// byTurn brings each turn's requests together, since those of a try's attempts are mixed in the ledger.
func byTurn(requests []*store.Request) []*store.Request {
	var groups [][]*store.Request
	at := map[store.ID]int{}
	for _, r := range requests {
		i, known := at[r.Turn]
		if !known || r.Turn == 0 {
			i, at[r.Turn], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return slices.Concat(groups...)
}

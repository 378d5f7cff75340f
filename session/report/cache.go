package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/store"
)

// Cache shows a session's use of the cache: what was lost and what to do about it, the totals, and then a bar for each
// request, turn by turn.
func Cache(tree *store.Tree, width int, p Paint) []string {
	requests := paid(tree)
	if len(requests) == 0 {
		return []string{"No request has been sent yet."}
	}
	var total cache.Total
	turns, largest := map[store.ID]cache.Total{}, 1
	for _, r := range requests {
		total, turns[r.Turn], largest = total.Plus(r.Total()), turns[r.Turn].Plus(r.Total()), max(largest, r.Usage.Prompt())
	}
	lines := slices.Concat(losses(requests, total, width, p), []string{""}, sums(tree, requests, total, p))
	turn := store.ID(-1)
	for _, r := range byTurn(requests) {
		if r.Turn != turn {
			turn = r.Turn
			lines = append(lines, "", turnHeading(tree.Node(turn), turns[turn], width, p))
		}
		t := r.Total()
		price := Cost(t)
		if total.Priced == 0 {
			price = fmt.Sprintf("%.2fs", r.FirstByte)
		}
		size, hit := Tokens(r.Usage.Prompt()), Percent(t.Hit())
		if r.Kind == store.RequestSearch && r.Usage.Prompt() == 0 { // a search service takes a fee, and no tokens
			size, hit = "", ""
		}
		figures := fmt.Sprintf(" %6s %4s %8s", size, hit, price)
		lines = append(lines, p.Dim(fmt.Sprintf("  %-10s ", kindName(r.Kind)))+bar(t, largest, min(width-35, 60), p)+figures)
		// Where nothing was lost, only a request that read under half leaves anything to explain.
		if v := r.Verdict; v.Lost > 0 || v.Undeclared || t.Read*2 < r.Usage.Prompt() {
			lines = append(lines, verdictLines(v, width, p)...)
		}
	}
	return lines
}

// sums gives the session's totals, and the legend of the bars.
func sums(tree *store.Tree, requests []*store.Request, total cache.Total, p Paint) []string {
	bill, legend := plain.Count(total.Requests, "request"), p.Read("█")+" read  "+p.Write("▒")+" write  "+p.Miss("░")+" miss"
	switch {
	case total.Priced > 0 && total.Saved < 0:
		bill += " cost " + Cost(total) + "; the cache has yet to earn back " + Dollars(new(-total.Saved))
	case total.Priced > 0:
		bill += " cost " + Cost(total) + "; the cache saved " + Dollars(&total.Saved)
	case total.AllOnPlan():
		bill += " on your plan; " + Tokens(total.Read) + " tokens came from the cache"
	case total.Detailed > 0: // without prices, as on a local server, what the cache saves is time
		bill += ", cost unknown; the cache saved prefilling " + Tokens(total.Read) + " tokens"
	default:
		bill += ", cost unknown"
	}
	lines := []string{p.Bold("Session "+tree.ID) + "  " + Counts(total, "  ") + "  output " + Tokens(total.Output), bill}
	var renewals cache.Total
	for _, r := range requests {
		if r.Kind == store.RequestKeepAlive {
			renewals = renewals.Plus(r.Total())
		}
	}
	if renewals.Requests > 0 {
		lines = append(lines, plain.Count(renewals.Requests, "keep-alive")+" cost "+Cost(renewals))
	}
	if saved := leanSaving(tree); saved > 0 {
		lines = append(lines, "Shortening tool results kept about "+Tokens(saved)+" tokens out of the history")
	}
	if total.Priced == 0 {
		legend += "  · times are to the first token"
	}
	return append(lines, legend)
}

// verdictLines stand under a request's bar. The remedy is left out, since the top of the report has it once.
func verdictLines(v cache.Verdict, width int, p Paint) []string {
	e, paint := Explained(v), p.Dim
	if v.Alert() {
		paint = p.Warn
	}
	lines := indented(e.Headline, 4, width, paint)
	for _, detail := range e.Details {
		lines = append(lines, indented(detail, 6, width, p.Dim)...)
	}
	return lines
}

// indented wraps a text behind a margin. An empty text has no lines.
func indented(text string, margin, width int, paint func(string) string) (lines []string) {
	for line := range strings.Lines(ansi.Wrap(text, max(width-margin, 20), "")) {
		lines = append(lines, strings.Repeat(" ", margin)+paint(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

func kindName(kind store.RequestKind) string {
	names := map[store.RequestKind]string{store.RequestKeepAlive: "keep-alive", store.RequestAgent: "sub-agent", store.RequestSide: "/btw", store.RequestCut: "cut off"}
	return cmp.Or(names[kind], string(kind))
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

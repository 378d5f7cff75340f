package treeview

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
	"stet/tui/theme"
)

// View fills the screen: the rows above, the selected one's preview below.
func (s *Screen) View(width, height int, t *theme.Theme) ([]string, *tea.Cursor) {
	s.page = max(min(max(len(s.items), len(s.outline)), (height-4)/2), 1)
	s.top = max(min(s.top, s.selected-1, len(s.items)-s.page), min(s.selected+2, len(s.items))-s.page, 0)
	past, future := cells("age", "files", "cache", "price", width)
	columns := past + future
	lines := []string{theme.Truncate(t.Heading(column("Session "+s.tree.ID, width-theme.Width(columns)))+t.Dim(columns), width)}
	for i := s.top; i < s.top+s.page; i++ {
		switch {
		case i < len(s.items):
			lines = append(lines, s.row(s.items[i], i == s.selected, width, t))
		case i == 0:
			lines = append(lines, t.Dim("  Nothing matches."))
		default:
			lines = append(lines, "")
		}
	}
	lines = append(lines, t.Dim(strings.Repeat("─", width)))
	room := max(height-len(lines)-1, 0)
	foot := "→ steps · / search · o open · Esc closes"
	if len(s.items) > 0 {
		it := s.items[s.selected]
		lines, foot = append(lines, s.preview.draw(width, room, t)...), "Enter "+it.action()+" · "+foot
	}
	if width < 76 {
		foot = strings.NewReplacer(" · ", "  ", " before it", "", " closes", "").Replace(foot)
	}
	lines = append(lines, make([]string, max(height-1-len(lines), 0))...)
	if s.search == nil {
		return append(lines, t.Dim(theme.Truncate(foot, width))), nil
	}
	cursor := s.search.Cursor()
	cursor.Y = len(lines)
	return append(lines, theme.Truncate(s.search.View(), width)), cursor
}

func (it item) action() string {
	switch {
	case it.node().InRun:
		return "opens"
	case it.step == nil && !it.row.Tip:
		return "goes back before it"
	}
	return "continues here"
}

func column(text string, width int) string { return theme.Pad(theme.Truncate(text, width), width) }

// cells lays out the columns to the right of a row's text: what happened, and what continuing would cost.
func cells(age, files, cache, price string, width int) (past, future string) {
	filesWidth, cacheWidth := 18, 13
	if width < 100 {
		filesWidth, cacheWidth, cache = 16, 5, strings.NewReplacer("probably warm", "warm?", "partly warm", "part").Replace(cache)
	}
	if _, lines, ok := strings.Cut(files, " +"); width < 76 {
		filesWidth = 9
		if ok {
			files = "+" + lines
		}
	}
	return fmt.Sprintf(" %3s  %s ", age, column(files, filesWidth)), fmt.Sprintf("%-*s %8s", cacheWidth, cache, price)
}

func (s *Screen) row(it item, selected bool, width int, t *theme.Theme) string {
	n, lead, text, changes := it.node(), it.row.Lead, it.row.Symbol()+" "+it.row.Title(), it.node().Changes
	if it.step != nil {
		lead, text = it.row.Under, "  · "+n.Title
		if n.InRun && n.Kind != store.KindRun {
			text = "    " + text
		}
	} else {
		changes = it.row.Changes()
	}
	if s.query != "" {
		lead = "" // the lines would join rows that are not neighbours
	}
	var warmth, price string
	if !n.InRun {
		o := s.outlook(it)
		warmth, price = report.Warmth(o), report.Price(o)
	}
	past, future := cells(report.Span(s.source.Now.Sub(n.Time)), report.Changed(changes), warmth, price, width)
	room := max(width-theme.Width(past+future)-2-theme.Width(lead), 4)
	text = column(plain.Visible(text), room)
	if selected {
		return theme.Truncate(t.Selected("❯ "+lead+text+past+future), width)
	}
	paint, state := t.Dim, t.Warn
	if it.row.Current && it.step == nil {
		paint = t.Plain
	}
	if strings.HasSuffix(warmth, "warm") {
		state = t.Good
	}
	return theme.Truncate("  "+t.Dim(lead)+paint(text)+t.Dim(past)+state(future), width)
}

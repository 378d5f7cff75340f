package treeview

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textinput"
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
	lines := []string{s.heading(width, t)}
	for i := s.top; i < s.top+s.page; i++ {
		switch {
		case i < len(s.items):
			lines = append(lines, s.row(s.items[i], i == s.selected, width, t))
		case i == 0:
			lines = append(lines, theme.Truncate(t.Dim("  Nothing matches. Esc shows all again."), width))
		default:
			lines = append(lines, "")
		}
	}
	lines = append(lines, s.rule(width, t))
	if len(s.items) > 0 {
		lines = append(lines, s.preview.draw(width, max(height-len(lines)-1, 0), t)...)
	}
	lines = append(lines, make([]string, max(height-1-len(lines), 0))...)
	foot, cursor := s.foot(width, t)
	if cursor != nil {
		cursor.Y = len(lines)
	}
	return append(lines, theme.Truncate(foot, width)), cursor
}

func (s *Screen) heading(width int, t *theme.Theme) string {
	var shown string
	if s.filter != 0 {
		shown = "only " + filters[s.filter].name + " · "
	}
	if s.query != "" && s.search == nil {
		shown += "“" + plain.Line(s.query, 20) + "” · "
	}
	columns := cells("age", "files", width) + costCell("cost")
	title := t.Warn(shown) + t.Heading(plain.Visible(cmp.Or(s.tree.Title(), "Session "+s.tree.ID)))
	return theme.Truncate(column(title, width-theme.Width(columns))+t.Dim(columns), width)
}

// rule parts the rows from the preview, and says what Enter would do and cost.
func (s *Screen) rule(width int, t *theme.Theme) string {
	text := ""
	if len(s.items) > 0 {
		it := s.items[s.selected]
		text = " Enter " + it.action() + " "
		if !it.node().InRun {
			o := s.outlook(it)
			price := "· " + report.Warmth(o) + " · " + report.Price(o) + " to continue "
			if theme.Width(text+price)+2 > width {
				price = "· " + report.Warmth(o) + " · " + report.Price(o) + " "
			}
			text += price
		}
	}
	return theme.Truncate(t.Dim("─")+text+t.Dim(strings.Repeat("─", max(width-1-theme.Width(text), 0))), width)
}

func (s *Screen) foot(width int, t *theme.Theme) (string, *tea.Cursor) {
	typing := func(input *textinput.Model, hint string) (string, *tea.Cursor) {
		return strings.TrimRight(input.View(), " ") + t.Dim("   "+hint), input.Cursor()
	}
	switch {
	case s.label != nil && s.label.old != "":
		return typing(s.label.input, "Enter saves; empty removes it")
	case s.label != nil:
		return typing(s.label.input, "Enter saves")
	case s.search != nil:
		return typing(s.search, "Tab keeps these rows")
	case s.problem != "":
		return t.Warn(plain.Line(s.problem, width)), nil
	}
	keys := []string{"→ steps", "o open", "/ search", "f filter", "L label", "Esc closes"}
	if s.narrowed() {
		keys[5] = "Esc shows all"
	}
	if width < 76 {
		return t.Dim(strings.Join(keys[:5], "  ") + "  Esc"), nil
	}
	return t.Dim(strings.Join(keys, " · ")), nil
}

func (it item) action() string {
	switch {
	case it.node().InRun:
		return "opens it"
	case it.isTurn():
		return "goes back before it"
	}
	return "continues here"
}

func column(text string, width int) string { return theme.Pad(theme.Truncate(text, width), width) }

// cells lays out the first two columns to the right of a row's text. A narrow screen drops the number of files.
func cells(age, files string, width int) string {
	filesWidth := 18
	if width < 76 {
		filesWidth = 11
		if _, lines, ok := strings.Cut(files, " +"); ok {
			files = "+" + lines
		}
	}
	return fmt.Sprintf(" %3s  %s", age, column(files, filesWidth))
}

func costCell(cost string) string { return fmt.Sprintf(" %9s", cost) }

// figures are a row's columns: what a turn or a step did, or for the end of a branch what continuing it would cost.
func (s *Screen) figures(it item, width int, t *theme.Theme) (past, last string, paint theme.Style) {
	n := it.node()
	age := report.Span(s.source.Now.Sub(n.Time))
	if it.row.Tip {
		o := s.outlook(it)
		past, paint = fmt.Sprintf(" %3s  ", age), t.Warn
		if o.Read >= o.Tokens/2 && o.Read > 0 {
			paint = t.Good
		}
		room := theme.Width(cells("", "", width)+costCell("")) - len(past)
		last = report.Warmth(o) + ", next " + report.Price(o)
		if len(last) > room {
			last = strings.NewReplacer("probably warm", "warm?", "partly warm", "part").Replace(last)
		}
		return past, column(last, room), paint
	}
	past, paint = cells(age, report.Changed(s.sizes[it.key()]), width), t.Dim
	if it.isTurn() {
		last = report.KnownCost(it.row.Spent)
	}
	if it.isTurn() && it.row.Alerted {
		last, paint = "! "+last, t.Warn
	}
	return past, costCell(last), paint
}

func (s *Screen) row(it item, selected bool, width int, t *theme.Theme) string {
	n, lead, text := it.node(), it.row.Lead, it.row.Symbol()+" "+it.row.Title()
	if it.step != nil {
		lead, text = it.row.Under, "  · "+n.Title
		if n.InRun && n.Kind != store.KindRun {
			text = "    " + text
		}
	}
	if s.narrowed() {
		lead = "" // the lines would join rows that are not neighbours
	}
	past, last, paintLast := s.figures(it, width, t)
	room := max(width-theme.Width(past+last)-2-theme.Width(lead), 4)
	text = column(plain.Visible(text), room)
	if selected {
		return theme.Truncate(t.Selected("❯ "+lead+text+past+last), width)
	}
	paint := t.Dim
	if it.row.Current && it.step == nil {
		paint = t.Plain
	}
	return theme.Truncate("  "+t.Dim(lead)+paint(text)+t.Dim(past)+paintLast(last), width)
}

package sessionview

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
	"stet/tui/theme"
)

// View fills the screen: the query, the sessions, and the selected one's preview.
func (s *Screen) View(width, height int, t *theme.Theme) ([]string, *tea.Cursor) {
	s.page = max(min(len(s.source.Sessions), (height-4)/2), 1)
	s.top = max(min(s.top, s.selected, len(s.matches)-s.page), s.selected+1-s.page, 0)
	s.input.SetWidth(max(width-4, 8))
	typed := strings.TrimRight(s.input.View(), " ")
	if s.input.Value() == "" {
		typed = "❯ " + t.Dim("Search every title, prompt, label and answer")
	}
	lines := []string{t.Heading("Resume") + t.Dim("  "+s.count()), typed}
	for i := s.top; i < s.top+s.page; i++ {
		switch {
		case i < len(s.matches):
			lines = append(lines, s.row(s.matches[i], i == s.selected, width, t))
		case i == 0 && s.stopSearch == nil:
			lines = append(lines, t.Dim("  No session of this folder has all of those words."))
		default:
			lines = append(lines, "")
		}
	}
	lines = append(lines, t.Dim(strings.Repeat("─", width)))
	if len(s.matches) > 0 {
		lines = append(lines, s.drawPreview(*s.matches[s.selected].Summary, width, height-len(lines)-1, t)...)
	}
	lines = append(lines, make([]string, max(height-len(lines), 0))...)[:max(height-1, 2)]
	lines = append(lines, t.Dim(`↑↓ move · Enter resumes · "exact words" · Esc closes`))
	for i, line := range lines {
		lines[i] = theme.Truncate(line, width)
	}
	return lines, tea.NewCursor(min(s.input.Cursor().X, width-1), 1)
}

func (s *Screen) count() string {
	all := plain.Count(len(s.source.Sessions), "session")
	switch {
	case s.stopSearch != nil:
		return "searching " + all + "…"
	case len(s.query) > 0:
		return fmt.Sprintf("%d of %s", len(s.matches), all)
	}
	return all
}

func (s *Screen) row(m store.Match, selected bool, width int, t *theme.Theme) string {
	facts := fmt.Sprintf(" %4s %11s", report.Span(s.source.Now.Sub(m.Updated)), plain.Count(m.Prompts, "prompt"))
	if width >= 76 {
		facts += fmt.Sprintf(" %8s", report.KnownCost(m.Total()))
	}
	if m.ForkOf != "" && !m.Renamed {
		facts = " fork" + facts
	}
	room := max(width-2-len(facts), 4)
	title := theme.Pad(mark(theme.Truncate(plain.Line(report.Title(*m.Summary), room+1), room), s.shown, t.Underline), room)
	if selected {
		return t.Selected("› " + title + facts)
	}
	return "  " + title + t.Dim(facts)
}

// drawPreview shares the lines among the passages.
func (s *Screen) drawPreview(of store.Summary, width, height int, t *theme.Theme) []string {
	const margin = len("answer  ")
	lines, p := []string{t.Dim(report.Facts(of, s.source.Now))}, s.preview
	switch {
	case p.id != of.ID:
		return lines
	case p.err != nil:
		return append(lines, theme.Wrap(t.Bad(plain.Visible(p.err.Error())), width)...)
	}
	for i, passage := range p.passages {
		text := mark(passage.Text, p.query, t.Reverse)
		if passage.OffBranch {
			text = t.Dim("(on another branch) ") + text
		}
		rows := theme.Wrap(text, max(width-margin, 8))
		if share := max((height-len(lines))/(len(p.passages)-i), 1); len(rows) > share {
			rows = append(rows[:share-1], theme.Truncate(rows[share-1]+" …", width-margin))
		}
		who := t.Accent(theme.Pad(passage.Who, margin))
		for _, row := range rows {
			lines, who = append(lines, who+row), strings.Repeat(" ", margin)
		}
	}
	return lines
}

// mark styles a query's words in a line. Lower case keeps the number of characters, though not that of bytes.
func mark(line string, q store.Query, style theme.Style) string {
	chars, lower := []rune(line), strings.ToLower(line)
	marked := make([]bool, len(chars))
	for _, word := range q {
		at, length := 0, utf8.RuneCountInString(word)
		for before, rest, found := strings.Cut(lower, word); found; before, rest, found = strings.Cut(rest, word) {
			at += utf8.RuneCountInString(before)
			copy(marked[at:], slices.Repeat([]bool{true}, length))
			at += length
		}
	}
	var out strings.Builder
	for len(chars) > 0 {
		run := slices.Index(marked, !marked[0])
		if run < 0 {
			run = len(marked)
		}
		if marked[0] {
			out.WriteString(style(string(chars[:run])))
		} else {
			out.WriteString(string(chars[:run]))
		}
		chars, marked = chars[run:], marked[run:]
	}
	return out.String()
}

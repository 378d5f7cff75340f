package editor

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/tui/theme"
)

const (
	gutter   = 2 // columns before the text
	menuRows = 8
)

func (b *buffer) columns(c cell) int { return theme.Width(c.shown(b.width)) }

// nextRow returns where the row after the one at start begins, or false if that is the last.
// The space at a break may hang one column over, which is the column kept for the caret.
func (b *buffer) nextRow(start int) (int, bool) {
	used, gap := 0, 0
	for i := start; i < len(b.cells); i++ {
		c := b.cells[i]
		w := b.columns(c)
		used += w
		switch {
		case c.newline(), c.Text == " " && used > b.width:
			return i + 1, true
		case used > b.width && i > start && (gap == 0 || w > 1):
			return i, true
		case used > b.width && i > start:
			return gap, true
		case c.space() || w > 1:
			gap = i + 1
		}
	}
	return 0, false
}

// row returns the cells of row y, or false past the last. Rows are laid out on demand and kept until an edit,
// so a key costs the same in a long text as in a short one.
func (b *buffer) row(y int) (start, end int, ok bool) {
	startOf := func(y int) int {
		if y == 0 {
			return 0
		}
		return b.starts[y-1]
	}
	for len(b.starts) <= y {
		next, more := b.nextRow(startOf(len(b.starts)))
		if !more {
			return startOf(len(b.starts)), len(b.cells), len(b.starts) == y
		}
		b.starts = append(b.starts, next)
	}
	return startOf(y), b.starts[y], true
}

// position returns the caret's column and row.
func (b *buffer) position() (x, y int) {
	y, _ = slices.BinarySearch(b.starts, b.caret+1)
	start, _, _ := b.row(y)
	for ; y < len(b.starts) && b.starts[y] <= b.caret; start, _, _ = b.row(y) {
		y++
	}
	for _, c := range b.cells[start:b.caret] {
		x += b.columns(c)
	}
	return x, y
}

// moveTo puts the caret on row y, as near column x as it can be, and reports whether there is such a row.
func (b *buffer) moveTo(x, y int) bool {
	if y < 0 {
		return false
	}
	start, end, ok := b.row(y)
	if !ok {
		return false
	}
	if y < len(b.starts) {
		end-- // the end of this row is the start of the next
	}
	for b.caret = start; b.caret < end && x >= b.columns(b.cells[b.caret]); b.caret++ {
		x -= b.columns(b.cells[b.caret])
	}
	return true
}

// scroll brings the caret into view, and returns how many lines the text and the menu may take.
func (e *Editor) scroll() (text, menu int) {
	menu = min(len(e.menu.list.Matches), menuRows, e.maxHeight-1)
	text = e.maxHeight - menu
	if e.notice != "" && text > 1 {
		text--
	}
	_, y := e.position()
	e.row(y + text)
	e.top = max(min(max(e.top, y-text+1), y, len(e.starts)+1-text), 0)
	return text, menu
}

// View is the text, and below it any completions or message.
func (e *Editor) View() string {
	if e.search != nil {
		return e.search.View()
	}
	t := e.opts.Theme
	height, menu := e.scroll()
	var lines []string
	selected := e.selection()
	for y := e.top; y < e.top+height; y++ {
		start, end, ok := e.row(y)
		if !ok {
			break
		}
		var line strings.Builder
		switch {
		case y == 0 && e.vim.mode != inserting:
			line.WriteString(t.Warn("❮") + " ")
		case y == 0:
			line.WriteString(t.Accent("❯") + " ")
		case y == e.top:
			line.WriteString(t.Dim("↑") + " ")
		case y == e.top+height-1 && y < len(e.starts):
			line.WriteString(t.Dim("↓") + " ")
		default:
			line.WriteString("  ")
		}
		for i := start; i < end; i++ {
			paint := t.Plain
			if selected.Start <= i && i < selected.End {
				paint = t.Reverse
			} else if e.cells[i].Chip != "" {
				paint = t.Accent
			}
			line.WriteString(paint(e.cells[i].shown(e.width)))
		}
		lines = append(lines, line.String())
	}
	if e.Empty() {
		lines[0] += t.Dim(theme.Truncate(e.placeholder, e.width))
	}
	lines = append(lines, e.menu.list.Rows(e.width+gutter, menu, t)...)
	if e.notice != "" {
		lines = append(lines, theme.Wrap(t.Warn("! "+e.notice), e.width+gutter)...)
	} else if !e.Empty() && e.cells[0].Text == "!" && e.cells[0].Chip == "" {
		lines = append(lines, t.Dim(theme.Truncate("  runs in the shell; the model sees the result", e.width)))
	}
	return strings.Join(lines[:min(len(lines), e.maxHeight)], "\n")
}

// Cursor is at the caret, relative to View's top left corner.
func (e *Editor) Cursor() *tea.Cursor {
	if e.search != nil {
		return e.search.Cursor()
	}
	e.scroll()
	x, y := e.position()
	cursor := tea.NewCursor(gutter+x, y-e.top)
	if e.opts.Vim && e.vim.mode == inserting {
		cursor.Shape = tea.CursorBar
	}
	return cursor
}

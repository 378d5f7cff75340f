package markdown

import (
	"slices"
	"strings"

	"stet/tui/theme"
)

const (
	heldRows  = 30 // measured before any is shown; later rows are released one by one
	minColumn = 8  // squeezed below this, a table reads better as a list of records
)

type table struct {
	aligns []string   // the cells of the delimiter row
	head   []string   // styled
	rows   [][]string // styled, not yet shown
	widths []int      // of each column's widest cell so far
	shown  bool
	ruled  bool // whether a row has wrapped, so that rows need rules between them
}

// measure styles a row's cells and widens the columns for them.
func (tb *table) measure(source string, t *theme.Theme) []string {
	row, parts := make([]string, len(tb.aligns)), cells(source)
	if last := len(row) - 1; len(parts) > len(row) {
		// GFM drops surplus cells, and with them whatever follows an unescaped pipe.
		parts = append(parts[:last], strings.Join(parts[last:], " | "))
	}
	for i, cell := range parts {
		row[i] = inline(strings.ReplaceAll(cell, "\t", " "), t.Plain, t)
		if strings.Contains(cell, "<br") && !strings.Contains(cell, "`<br") {
			row[i] = strings.NewReplacer("<br>", "\n", "<br/>", "\n", "<br />", "\n").Replace(row[i])
		}
		for line := range strings.SplitSeq(row[i], "\n") {
			tb.widths[i] = max(tb.widths[i], theme.Width(line), 1)
		}
	}
	return row
}

// add takes a row and reports whether it is time to release.
func (tb *table) add(source string, t *theme.Theme) bool {
	tb.rows = append(tb.rows, tb.measure(source, t))
	return tb.shown || len(tb.rows) >= heldRows
}

// fit shares width among the columns, narrowing the widest first. It returns nil if they would be unreadable.
func (tb *table) fit(width int) []int {
	room := width - 3*(len(tb.widths)-1)
	for i, w := range slices.Sorted(slices.Values(tb.widths)) {
		if share := room / (len(tb.widths) - i); w > share {
			if share < minColumn {
				return nil
			}
			widths := slices.Clone(tb.widths)
			for i := range widths {
				widths[i] = min(widths[i], share)
			}
			return widths
		}
		room -= w
	}
	return tb.widths
}

// release returns the lines of the rows not yet shown.
func (tb *table) release(width int, t *theme.Theme) []string {
	defer func() { tb.rows, tb.shown = nil, true }()
	widths := tb.fit(width)
	if widths == nil {
		return tb.records(width, t)
	}
	dashes := make([]string, len(widths))
	for i, w := range widths {
		dashes[i] = strings.Repeat("─", w)
	}
	rule := t.Dim(strings.Join(dashes, "─┼─"))
	var lines []string
	if !tb.shown {
		lines = append(tb.row(tb.head, widths, t.Bold, t), rule)
	}
	rows := make([][]string, len(tb.rows))
	for i, row := range tb.rows {
		rows[i] = tb.row(row, widths, t.Plain, t)
		tb.ruled = tb.ruled || len(rows[i]) > 1
	}
	for i, row := range rows {
		if tb.ruled && (i > 0 || tb.shown) {
			lines = append(lines, rule)
		}
		lines = append(lines, row...)
	}
	return lines
}

func (tb *table) row(row []string, widths []int, style theme.Style, t *theme.Theme) []string {
	columns, height := make([][]string, len(row)), 0
	for i, cell := range row {
		columns[i] = theme.Wrap(style(cell), widths[i])
		height = max(height, len(columns[i]))
	}
	lines, parts, bar := make([]string, height), make([]string, len(row)), " "+t.Dim("│")+" "
	for y := range lines {
		for i, column := range columns {
			text, left := "", 0
			if y < len(column) {
				text = column[y]
			}
			if strings.HasSuffix(tb.aligns[i], ":") {
				left = widths[i] - theme.Width(text)
				if strings.HasPrefix(tb.aligns[i], ":") {
					left /= 2
				}
			}
			parts[i] = theme.Pad(theme.Pad("", left)+text, widths[i])
		}
		lines[y] = strings.Join(parts, bar)
	}
	return lines
}

// records lists each row's cells under one another, named by the head.
func (tb *table) records(width int, t *theme.Theme) []string {
	if !tb.shown && len(tb.rows) == 0 {
		return theme.Wrap(t.Bold(strings.Join(tb.head, " · ")), width)
	}
	var lines []string
	for i, row := range tb.rows {
		if i > 0 || tb.shown {
			lines = append(lines, "")
		}
		for column, cell := range row {
			lines = append(lines, theme.Wrap(t.Bold(tb.head[column]+":")+" "+cell, width)...)
		}
	}
	return lines
}

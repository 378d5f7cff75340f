package picker

import (
	"strings"

	"stet/internal/text/plain"
	"stet/tui/fuzzy"
	"stet/tui/theme"
)

// Item is one choice. Both texts may be untrusted.
type Item struct{ Label, Detail string }

// List is a scrolling choice among some of its items: the body of a picker, or a completion menu.
type List struct {
	Items   []Item
	Matches []int // positions in Items, in the order shown
	Query   string
	at, top int
}

// Show replaces the matches and selects the first.
func (l *List) Show(query string, matches []int) {
	l.Query, l.Matches, l.at, l.top = query, matches, 0, 0
}

// Selected returns a position in Items, or -1 if nothing matches.
func (l *List) Selected() int {
	if len(l.Matches) == 0 {
		return -1
	}
	return l.Matches[l.at]
}

// Move handles a key that moves the selection, and reports whether it was one.
func (l *List) Move(key string, page int) bool {
	n := max(len(l.Matches), 1)
	switch key {
	case "up", "ctrl+p":
		l.at = (l.at + n - 1) % n
	case "down", "ctrl+n":
		l.at = (l.at + 1) % n
	case "pgup":
		l.at = max(l.at-page, 0)
	case "pgdown":
		l.at = min(l.at+page, n-1)
	default:
		return false
	}
	return true
}

// Rows returns at most height lines, scrolled to the selection.
func (l *List) Rows(width, height int, t *theme.Theme) []string {
	height = max(min(height, len(l.Matches)), 0)
	l.top = min(max(l.top, l.at-height+1), l.at, len(l.Matches)-height)
	items := make([]Item, height)
	labels, details := 0, 0
	for i := range items {
		item := l.Items[l.Matches[l.top+i]]
		items[i] = Item{plain.Line(item.Label, 1024), plain.Line(item.Detail, width)}
		labels, details = max(labels, theme.Width(items[i].Label)), max(details, theme.Width(items[i].Detail)+2)
	}
	// Details give way to labels, down to two fifths of the row.
	if details == 2 {
		details = 0
	}
	labels = max(min(labels, width-2-min(details, width*2/5)), 1)
	rows := make([]string, height)
	for i, item := range items {
		label := fuzzy.Mark(shorten(item.Label, labels), l.Query, t.Underline)
		if item.Detail != "" {
			label = theme.Pad(label, labels+2)
		}
		rows[i] = "  " + label
		if l.top+i == l.at {
			rows[i] = t.Selected("› " + label)
		}
		rows[i] = theme.Truncate(rows[i]+t.Dim(item.Detail), width)
	}
	return rows
}

// shorten cuts a label to width. A path loses its first folders, since its end says most.
func shorten(label string, width int) string {
	for theme.Width(label) > width && !strings.Contains(label, " ") {
		_, rest, _ := strings.Cut(strings.TrimPrefix(label, "…/"), "/")
		if rest == "" {
			break
		}
		label = "…/" + rest
	}
	return theme.Truncate(label, width)
}

package dialog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config/keymap"
	"stet/internal/text/plain"
	"stet/tui/theme"
)

// leastBody is the rows that a body is never cut below: one of its own, and one to say that there are more.
const leastBody = 2

// View draws the question in at most height lines: its title and body, then apart from those its choices.
// What does not fit is cut, and says so. The title's first line and the selected choice always stay.
func (d *Dialog) View(width, height int, t *theme.Theme) ([]string, *tea.Cursor) {
	d.start()
	if d.Body != nil && d.width != width {
		d.width, d.body = width, d.Body(width)
	}
	title := d.title(width, t)
	title, body := title[:1], slices.Concat(title[1:], d.body)
	choices, cursor := d.choices(width, t)
	if len(title)+min(len(body), leastBody)+len(choices) > height {
		choices = d.scroll(choices, cursor, height-len(title)-min(len(body), max(height/3, leastBody)), t)
	}
	gap, hint := []string{""}, []string{"", t.Dim(theme.Truncate(d.hint(), width))}
	room := height - len(title) - len(choices)
	// The body matters more than the hint, and on a very short screen more than the gap.
	if len(body)+len(gap)+len(hint) > room {
		hint = nil
	}
	if room <= min(len(body), 4) {
		gap = nil
	}
	if room = max(room-len(gap), leastBody); len(body) > room {
		more := "… " + plain.Count(len(body)-room+1, "more line")
		if key := d.Keys.Hint(keymap.Expand, "shows all"); key != "" {
			more += "; " + key
		}
		body = append(slices.Clip(body[:room-1]), t.Warn(theme.Truncate(more, width)))
	}
	cursor.Y += len(title) + len(body) + len(gap)
	return slices.Concat(title, body, gap, choices, hint), cursor
}

func (d *Dialog) title(width int, t *theme.Theme) []string {
	if d.Calm {
		return theme.Wrap(t.Accent(t.Bold(d.Title)), width)
	}
	return theme.Wrap(t.Warn(t.Bold(d.Title)), width)
}

// Whole draws all that View may cut, for a page that has the title's start as its heading.
func (d *Dialog) Whole(width int, t *theme.Theme) (lines []string) {
	if title := d.title(width, t); len(title) > 1 {
		lines = title
	}
	if d.Body != nil {
		lines = append(lines, d.Body(width)...)
	}
	return lines
}

// scroll keeps so many rows of the choices around the cursor, which it moves with them.
func (d *Dialog) scroll(rows []string, cursor *tea.Cursor, height int, t *theme.Theme) []string {
	var foot []string
	if height > 1 {
		foot = []string{t.Dim(fmt.Sprintf("  ↑↓ %d of %d", d.Selected+1, len(d.Choices)))}
	}
	height = min(max(height-len(foot), 1), len(rows))
	top := min(max(cursor.Y-(height-1)/2, 0), len(rows)-height)
	cursor.Y -= top
	return slices.Concat(rows[top:top+height], foot)
}

// choices draws a line of text in the place of its choice's label. The cursor is at the selected choice, where a
// screen reader looks.
func (d *Dialog) choices(width int, t *theme.Theme) (lines []string, cursor *tea.Cursor) {
	keys, labels, details := 1, 0, 0
	for _, choice := range d.Choices {
		keys = max(keys, theme.Width(choice.Key))
		labels, details = max(labels, theme.Width(choice.Label)), max(details, theme.Width(choice.Detail))
	}
	lead := keys + 4 // with the pointer and the gaps
	for i, choice := range d.Choices {
		margin, paint := "  "+t.Accent(theme.Pad(choice.Key, keys))+"  ", t.Plain
		if i == d.Selected {
			margin, paint, cursor = t.Selected("❯ "+theme.Pad(choice.Key, keys))+"  ", t.Selected, tea.NewCursor(1, len(lines))
		}
		if i == d.Selected && d.input != nil {
			if len(d.Choices) == 1 {
				margin = ""
			}
			d.input.SetWidth(max(width-theme.Width(margin+d.input.Prompt)-2, 8))
			cursor.X = min(theme.Width(margin)+d.input.Cursor().X, width-1)
			lines = append(lines, theme.Truncate(margin+strings.TrimRight(d.input.View(), " "), width))
			continue
		}
		text := paint(choice.Label)
		switch {
		case choice.Detail == "":
		case lead+labels+2+details <= width:
			text = theme.Pad(text, labels+2) + t.Dim(choice.Detail)
		default:
			text += "\n" + t.Dim(choice.Detail)
		}
		for _, row := range theme.Wrap(text, max(width-lead, 10)) {
			lines, margin = append(lines, margin+row), strings.Repeat(" ", lead)
		}
	}
	return lines, cursor
}

func (d *Dialog) hint() string {
	if d.input != nil {
		return "Enter confirms · Esc goes back"
	}
	return "↑↓ move · Enter chooses · Esc " + cmp.Or(d.Escape, "cancels")
}

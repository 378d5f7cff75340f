package dialog

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config/keymap"
	"stet/internal/text/plain"
	"stet/tui/theme"
)

// lead is the columns before a choice's label: the pointer, the key and their gaps.
const lead = 5

// View draws the question in at most height lines: its title and body, then apart from those its choices.
// A body that does not fit is cut, and says so.
func (d *Dialog) View(width, height int, t *theme.Theme) ([]string, *tea.Cursor) {
	d.start()
	if d.Body != nil && d.width != width {
		d.width, d.body = width, d.Body(width)
	}
	ink := t.Warn
	if d.Calm {
		ink = t.Accent
	}
	title := theme.Wrap(ink(t.Bold(d.Title)), width)
	choices, cursor := d.choices(width, t)
	gap, hint, body := []string{""}, []string{"", t.Dim(theme.Truncate(d.hint(), width))}, d.body
	room := height - len(title) - len(choices)
	// The body matters more than the hint, and on a very short screen more than the gap.
	if len(body)+len(gap)+len(hint) > room {
		hint = nil
	}
	if room <= min(len(body), 4) {
		gap = nil
	}
	if room = max(room-len(gap), 2); len(body) > room {
		more := "… " + plain.Count(len(body)-room+1, "more line")
		if key := d.Keys.Hint(keymap.Expand, "shows all"); key != "" {
			more += "; " + key
		}
		body = append(slices.Clip(body[:room-1]), t.Warn(more))
	}
	cursor.Y += len(title) + len(body) + len(gap)
	return slices.Concat(title, body, gap, choices, hint), cursor
}

// choices draws a line of text in the place of its choice's label. The cursor is at the selected choice, where a
// screen reader looks.
func (d *Dialog) choices(width int, t *theme.Theme) (lines []string, cursor *tea.Cursor) {
	labels, details := 0, 0
	for _, choice := range d.Choices {
		labels, details = max(labels, theme.Width(choice.Label)), max(details, theme.Width(choice.Detail))
	}
	for i, choice := range d.Choices {
		margin, paint := "  "+t.Accent(theme.Pad(choice.Key, 1))+"  ", t.Plain
		if i == d.Selected {
			margin, paint, cursor = t.Selected("❯ "+theme.Pad(choice.Key, 1))+"  ", t.Selected, tea.NewCursor(1, len(lines))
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

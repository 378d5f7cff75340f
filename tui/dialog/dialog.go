// Package dialog asks one question under the transcript: a choice by key or arrows, a line of text, or both.
package dialog

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"stet/tui/theme"
)

// Choice is an answer.
type Choice struct {
	Key   string
	Label string
	Ask   *Field                    // if set, a line of text is taken first
	Do    func(text string) tea.Cmd // may be nil
}

// Field describes a line of text.
type Field struct {
	Prompt, Value string
	Secret        bool
}

// Dialog is a question. With one choice that asks for text, it starts at the text.
type Dialog struct {
	Title    string
	Body     func(width int) []string // styled and safe; may be nil
	Choices  []Choice
	Cancel   func() tea.Cmd // on Esc; may be nil
	Selected int

	input *textinput.Model
	width int
	body  []string
}

// Update handles a key or a paste, and reports whether the question is closed.
func (d *Dialog) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	d.start()
	name := ""
	if key, ok := msg.(tea.KeyPressMsg); ok {
		name = key.String()
	}
	switch {
	case name == "esc" && d.input != nil && len(d.Choices) > 1:
		d.input = nil
	case name == "esc", name == "ctrl+c":
		if d.Cancel != nil {
			cmd = d.Cancel()
		}
		return cmd, true
	case name == "enter" && d.input != nil:
		return d.finish(strings.TrimSpace(d.input.Value()))
	case d.input != nil:
		*d.input, _ = d.input.Update(msg)
	case name == "up", name == "shift+tab", name == "ctrl+p":
		d.Selected = (d.Selected + len(d.Choices) - 1) % len(d.Choices)
	case name == "down", name == "tab", name == "ctrl+n":
		d.Selected = (d.Selected + 1) % len(d.Choices)
	default:
		for i, choice := range d.Choices {
			if name == "enter" && i == d.Selected || name != "" && strings.EqualFold(name, choice.Key) {
				d.Selected = i
				if choice.Ask == nil {
					return d.finish("")
				}
				d.input = Input(*choice.Ask)
			}
		}
	}
	return nil, false
}

func (d *Dialog) start() {
	if only := d.Choices[0]; d.input == nil && len(d.Choices) == 1 && only.Ask != nil {
		d.input = Input(*only.Ask)
	}
}

func (d *Dialog) finish(text string) (cmd tea.Cmd, done bool) {
	if do := d.Choices[d.Selected].Do; do != nil {
		cmd = do(text)
	}
	return cmd, true
}

// Input is an unstyled line of text that uses the terminal's own cursor.
func Input(f Field) *textinput.Model {
	input := textinput.New()
	input.Prompt = f.Prompt + " "
	input.SetStyles(textinput.Styles{})
	input.SetVirtualCursor(false)
	input.SetValue(f.Value)
	if f.Secret {
		input.EchoMode = textinput.EchoPassword
	}
	input.Focus()
	return &input
}

// View draws the question in at most height lines. A body that does not fit is cut, and says so.
func (d *Dialog) View(width, height int, t *theme.Theme) ([]string, *tea.Cursor) {
	d.start()
	if d.Body != nil && d.width != width {
		d.width, d.body = width, d.Body(width)
	}
	var foot []string
	cursor := tea.NewCursor(0, 0) // at the selected choice, where a screen reader looks
	if d.input != nil {
		d.input.SetWidth(max(width-theme.Width(d.input.Prompt)-2, 8))
		foot = []string{strings.TrimRight(d.input.View(), " "), t.Dim("Enter confirms · Esc goes back")}
		cursor.X = min(d.input.Cursor().X, width-1)
	} else {
		for i, choice := range d.Choices {
			lead, paint := "  ", t.Plain
			if i == d.Selected {
				lead, paint, cursor.X, cursor.Y = "❯ ", t.Bold, 1, len(foot)
			}
			for j, line := range theme.Wrap(paint(choice.Label), max(width-5, 10)) {
				if j == 0 {
					foot = append(foot, t.Accent(lead+choice.Key)+"  "+line)
				} else {
					foot = append(foot, "     "+line)
				}
			}
		}
	}
	lines := theme.Wrap(t.Warn(t.Bold(d.Title)), width)
	if room := max(height-len(lines)-len(foot), 2); len(d.body) > room {
		lines = append(append(lines, d.body[:room-1]...), t.Warn(fmt.Sprintf("… %d more lines; Ctrl+O shows all", len(d.body)-room+1)))
	} else {
		lines = append(lines, d.body...)
	}
	cursor.Y += len(lines)
	return append(lines, foot...), cursor
}

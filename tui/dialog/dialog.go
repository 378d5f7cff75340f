// Package dialog asks one question under the transcript: a choice by key or arrows, a line of text, or both.
package dialog

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"stet/internal/config/keymap"
)

// Choice is an answer.
type Choice struct {
	Key    string
	Label  string
	Detail string                    // stands beside the label, or below it
	Ask    *Field                    // if set, a line of text is taken first
	Do     func(text string) tea.Cmd // may be nil
}

// Field describes a line of text.
type Field struct {
	Prompt, Value string
	Secret        bool
	Open          bool // it takes text as soon as it is selected, or as soon as anything is typed
}

// Dialog is a question. With one choice that asks for text, it starts at the text.
type Dialog struct {
	Title    string
	Calm     bool                     // the title is no warning
	Body     func(width int) []string // styled and safe; may be nil
	Choices  []Choice
	Cancel   func() tea.Cmd // on Esc; may be nil
	Escape   string         // what Esc does, where that is more than "cancels"
	Keys     keymap.Map     // for the hints
	Selected int

	fields []*textinput.Model // by choice
	input  *textinput.Model   // the one that has the keys, or nil
	width  int
	body   []string
}

// Update handles a key or a paste, and reports whether the question is closed.
func (d *Dialog) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	d.start()
	key, _ := msg.(tea.KeyPressMsg)
	switch name := key.String(); {
	case name == "esc" && d.input != nil && len(d.Choices) > 1:
		d.input = nil
	case name == "esc", name == "ctrl+c":
		if d.Cancel != nil {
			cmd = d.Cancel()
		}
		return cmd, true
	case name == "up", name == "shift+tab", name == "ctrl+p":
		d.move(-1)
	case name == "down", name == "tab", name == "ctrl+n":
		d.move(1)
	case d.input == nil:
		return d.choose(msg)
	case name != "enter":
		*d.input, _ = d.input.Update(msg)
	default:
		if text := strings.TrimSpace(d.input.Value()); text != "" || !d.Choices[d.Selected].isOpen() {
			return d.finish(text)
		}
	}
	return nil, false
}

func (c Choice) isOpen() bool { return c.Ask != nil && c.Ask.Open }

// move does not leave a line such as a refusal's reason, since the next letter typed could then answer the question.
func (d *Dialog) move(by int) {
	if d.input != nil && !d.Choices[d.Selected].isOpen() {
		return
	}
	d.Selected, d.input = (d.Selected+by+len(d.Choices))%len(d.Choices), nil
	if d.Choices[d.Selected].isOpen() {
		d.edit(d.Selected)
	}
}

// choose takes the choice that a key stands for. Any other text starts the open one, if there is one.
func (d *Dialog) choose(msg tea.Msg) (cmd tea.Cmd, done bool) {
	switch i, open := d.chosenBy(msg), slices.IndexFunc(d.Choices, Choice.isOpen); {
	case i >= 0 && d.Choices[i].Ask == nil:
		d.Selected = i
		return d.finish("")
	case i >= 0:
		d.edit(i)
	case open >= 0 && isText(msg):
		d.edit(open)
		*d.input, _ = d.input.Update(msg)
	}
	return nil, false
}

// HasNoUseFor reports whether a key or a paste is text that neither chooses nor goes into a line.
func (d *Dialog) HasNoUseFor(msg tea.Msg) bool {
	d.start()
	return isText(msg) && d.input == nil && d.chosenBy(msg) < 0 && !slices.ContainsFunc(d.Choices, Choice.isOpen)
}

// chosenBy is the index of the choice that a key stands for, or -1.
func (d *Dialog) chosenBy(msg tea.Msg) int {
	key, pressed := msg.(tea.KeyPressMsg)
	if key.String() == "enter" {
		return d.Selected
	}
	return slices.IndexFunc(d.Choices, func(c Choice) bool { return pressed && strings.EqualFold(key.String(), c.Key) })
}

func isText(msg tea.Msg) bool {
	key, _ := msg.(tea.KeyPressMsg)
	_, pasted := msg.(tea.PasteMsg)
	return pasted || strings.TrimSpace(key.Text) != ""
}

// edit turns to a choice's line of text, as the person left it.
func (d *Dialog) edit(i int) {
	if d.fields == nil {
		d.fields = make([]*textinput.Model, len(d.Choices))
	}
	if d.fields[i] == nil {
		d.fields[i] = Input(*d.Choices[i].Ask)
	}
	d.Selected, d.input = i, d.fields[i]
}

func (d *Dialog) start() {
	if only := d.Choices[0]; d.input == nil && len(d.Choices) == 1 && only.Ask != nil {
		d.edit(0)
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

package tui

import (
	"strings"

	"stet/session/command"
	"stet/session/input"
	"stet/tui/editor"
)

// composer is the editor with what surrounds the next prompt.
type composer struct {
	*editor.Editor
	suggest func() (hint, prompt string) // may be nil

	hint    string // shown until the next key
	offered string // the text that the last jump put in the editor
	piped   string // of a prompt that came back; it goes with the next one, and never enters the editor
}

// blank reports whether there is nothing to send.
func (c *composer) blank() bool { return strings.TrimSpace(c.Value()) == "" && c.piped == "" }

// submit empties the editor, and gives what it held.
func (c *composer) submit() input.Input {
	in := command.Parse(c.Submit(), c.piped)
	if _, ok := in.(input.Prompt); ok {
		c.piped = ""
	}
	return in
}

func (c *composer) clear() {
	c.SetValue("")
	c.piped = ""
}

// restore puts inputs in the editor, before whatever is there.
func (c *composer) restore(inputs ...input.Input) {
	var lines []string
	for _, in := range inputs {
		if prompt, ok := in.(input.Prompt); ok && prompt.Piped != "" {
			c.piped = prompt.Piped
		}
		if line := in.Line(); line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) > 0 {
		c.SetValue(strings.TrimSuffix(strings.Join(append(lines, c.Value()), "\n"), "\n"))
	}
}

// offer puts the input that a jump went back before, if any, in the place of the last jump's, which is no draft of the
// person's.
func (c *composer) offer(in input.Input) {
	if c.Value() == c.offered {
		c.clear()
	}
	c.offered = ""
	if in != nil {
		c.offered = in.Line()
		c.restore(in)
		c.offerSuggestion()
	}
}

func (c *composer) offerSuggestion() {
	if c.suggest != nil && (c.Empty() || c.Value() == c.offered) {
		hint, prompt := c.suggest()
		c.hint = hint
		c.SetValue(prompt)
	}
}

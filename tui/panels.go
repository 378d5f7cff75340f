package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config/keymap"
	"stet/internal/text/plain"
	"stet/tui/dialog"
	"stet/tui/pager"
	"stet/tui/theme"
)

// panel is a piece of the screen that takes the keys until it is done.
type panel interface {
	Update(tea.Msg) (cmd tea.Cmd, done bool)
	View(width, height int, t *theme.Theme) ([]string, *tea.Cursor)
}

// panels are those that are open, and so take the keys before the editor does.
type panels struct {
	screens []panel // on the alternate screen; the last is on top
	drawn   panel   // the last of them that has been laid out
	inline  panel   // of the screen's own commands, in the editor's place

	question      panel // the engine's; it goes before inline
	questionTitle string
	deferred      bool // the person is typing, so the question waits for Tab or Enter
	lent          bool // a command has the terminal, and a key too many for it must not answer a question
}

// top is the panel that fills the screen, if any.
func (p *panels) top() panel {
	if len(p.screens) == 0 {
		return nil
	}
	return p.screens[len(p.screens)-1]
}

// focus is the panel that stands in the editor's place, if any.
func (p *panels) focus() panel {
	if p.question != nil && !p.deferred {
		return p.question
	}
	return p.inline
}

// ask shows a question. It never takes keys from a draft, whose next letter would answer it.
func (p *panels) ask(title string, q panel, drafting bool) {
	p.question, p.questionTitle, p.deferred = q, title, p.lent || drafting && p.inline == nil
}

func (p *panels) page(title string, render func(width int) []string) *pager.Pager {
	screen := &pager.Pager{Title: plain.Line(title, 200), Render: render}
	p.screens = append(p.screens, screen)
	return screen
}

// input gives a key or a paste to the panel that has the keys, and reports whether one has.
func (p *panels) input(msg tea.Msg, key string, t *theme.Theme) (cmd tea.Cmd, taken bool) {
	target := p.top()
	if target == nil {
		target = p.focus()
	}
	if target == nil {
		return nil, false
	}
	switch d, isDialog := target.(*dialog.Dialog); {
	case isDialog && d.Keys.OnScreen(key) == keymap.Expand:
		p.page(d.Title, func(width int) []string { return d.Whole(width, t) })
		return nil, true
	case isDialog && target == p.question && p.inline == nil && d.HasNoUseFor(msg):
		p.deferred = true // the person has begun a message, whose later letters or Enter would answer
		return nil, false
	}
	cmd, done := target.Update(msg)
	switch {
	case !done:
	case target == p.question:
		p.question = nil
	case target == p.inline: // unless its answer has opened the next one
		p.inline = nil
	default:
		p.screens, p.drawn = slices.DeleteFunc(p.screens, func(screen panel) bool { return screen == target }), nil
	}
	return cmd, true
}

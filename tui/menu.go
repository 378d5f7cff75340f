package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/tui/picker"
	"stet/tui/theme"
)

const menuHeight = 14

// menu is a picker with what its keys do.
type menu struct {
	*picker.Picker
	menuActions
}

// menuActions may each be nil.
type menuActions struct {
	choose func(index int) tea.Cmd
	remove func(index int)
	cancel func() tea.Cmd
}

func newMenu(title string, items []picker.Item, selected int, t *theme.Theme, actions menuActions) *menu {
	p := picker.New(title, items, t)
	p.Select(selected)
	p.Deletable = actions.remove != nil
	return &menu{p, actions}
}

func (p *menu) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	result := p.Picker.Update(msg)
	switch {
	case result.Action == picker.Chosen && p.choose != nil:
		cmd = p.choose(result.Index)
	case result.Action == picker.Delete:
		p.remove(result.Index)
	case result.Action == picker.Cancelled && p.cancel != nil:
		cmd = p.cancel()
	}
	return cmd, result.Action != picker.None
}

func (p *menu) View(width, height int, _ *theme.Theme) ([]string, *tea.Cursor) {
	p.SetSize(width, min(height, menuHeight))
	return strings.Split(p.Picker.View(), "\n"), p.Cursor()
}

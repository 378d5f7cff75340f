package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/tui/dialog"
	"stet/tui/picker"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// standalone is a small program that only asks questions, for before there is a session. It ends when it has nothing
// left to ask or to wait for.
type standalone struct {
	look     transcript.Look
	height   int
	program  *tea.Program
	first    tea.Cmd // may be nil
	question *dialog.Dialog
	list     *picker.Picker
	picked   func(picker.Result)
	doing    string // what is waited for, while nothing is asked
	left     bool   // by Ctrl+C or Ctrl+D
}

// continuation is how work off the screen's goroutine comes back to it.
type continuation func() tea.Cmd

func (a *standalone) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, a.first) }

func (a *standalone) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.look.Width, a.height = max(msg.Width, minWidth), msg.Height
	case tea.BackgroundColorMsg:
		a.look.Theme = theme.New(msg.IsDark(), a.look.Theme.Color)
	case tea.KeyPressMsg, tea.PasteMsg:
		cmd = a.input(latinShortcut(msg))
	case continuation:
		cmd = msg()
	}
	if a.question == nil && a.list == nil && a.doing == "" {
		return a, tea.Quit
	}
	return a, cmd
}

func (a *standalone) input(msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyPressMsg)
	switch asked := a.question; {
	case key.String() == "ctrl+c", key.String() == "ctrl+d":
		a.left = true
		a.clear()
	case a.list != nil:
		if result := a.list.Update(msg); result.Action != picker.None {
			a.picked(result)
		}
	case asked != nil:
		cmd, done := asked.Update(msg)
		if done && a.question == asked {
			a.question = nil
		}
		return cmd
	}
	return nil
}

func (a *standalone) clear() { a.question, a.list, a.doing = nil, nil, "" }

func (a *standalone) View() (view tea.View) {
	switch {
	case a.list != nil:
		a.list.SetSize(a.look.Width, min(a.height-1, 15))
		a.list.SetTheme(a.look.Theme)
		view.SetContent(a.list.View())
		view.Cursor = a.list.Cursor()
	case a.question != nil:
		var lines []string
		// Nothing here can be paged, so a long question scrolls instead of being cut.
		lines, view.Cursor = a.question.View(a.look.Width, 1<<20, a.look.Theme)
		view.SetContent(strings.Join(lines, "\n"))
	case a.doing != "":
		view.SetContent(a.look.Theme.Dim(a.doing))
	}
	return view
}

func (a *standalone) ask(title, body string, choices ...dialog.Choice) {
	a.clear()
	a.question = &dialog.Dialog{Title: title, Choices: choices, Body: func(width int) []string { return theme.Wrap(plain.Visible(body), width) }}
}

func (a *standalone) pick(title string, items []picker.Item, picked func(picker.Result)) {
	a.clear()
	a.list, a.picked = picker.New(title, items, a.look.Theme), picked
}

// attempt does work off the screen's goroutine, and says meanwhile what it is.
func (a *standalone) attempt(doing string, work func() continuation) tea.Cmd {
	a.clear()
	a.doing = doing
	return func() tea.Msg { return work() }
}

func (a *standalone) run(ctx context.Context) error {
	a.look, a.height = firstLook("auto")
	a.program = newProgram(ctx, a)
	_, err := a.program.Run()
	return err
}

package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/session/command"
	"stet/store"
	"stet/tui/sessionview"
	"stet/tui/theme"
)

// chooseSession opens the screen of /resume.
func (s screenCommands) chooseSession(m *model, offer command.Sessions) {
	var screen panel
	screen = sessionview.New(sessionview.Source{
		Project: s.session.Tree().Project(), Sessions: offer.List, Query: offer.Query, Now: time.Now(),
		Apply: func(change func()) { s.inbox.apply(func(*model) tea.Cmd { change(); return nil }) },
		OnClose: func(id string) {
			m.panels.screens = slices.DeleteFunc(m.panels.screens, func(open panel) bool { return open == screen })
			if id != "" {
				m.queue.Submit(command.Resume(id), false)
			}
		},
	})
	m.panels.screens = append(m.panels.screens, screen)
}

// ChooseSession shows that screen by itself, before any session is open. It gives no id if the person leaves.
func ChooseSession(ctx context.Context, project *store.Project, sessions []store.Summary, themeSetting string) (id string, err error) {
	look, height := firstLook(themeSetting)
	c := &sessionChooser{theme: look.Theme, autoTheme: themeSetting == "auto", width: look.Width, height: height}
	program := newProgram(ctx, c)
	c.screen = sessionview.New(sessionview.Source{
		Project: project, Sessions: sessions, Now: time.Now(),
		Apply:   func(change func()) { program.Send(change) },
		OnClose: func(chosen string) { id, c.closed = chosen, true },
	})
	_, err = program.Run()
	return id, err
}

type sessionChooser struct {
	screen        *sessionview.Screen
	theme         *theme.Theme
	autoTheme     bool
	width, height int
	closed        bool
}

func (c *sessionChooser) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (c *sessionChooser) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if c.closed {
		return c, nil
	}
	switch msg := msg.(type) {
	case func():
		msg()
	case tea.KeyPressMsg, tea.PasteMsg:
		c.screen.Update(latinShortcut(msg))
	case tea.WindowSizeMsg:
		c.width, c.height = max(msg.Width, minWidth), msg.Height
	case tea.BackgroundColorMsg:
		if c.autoTheme {
			c.theme = theme.New(msg.IsDark(), c.theme.Color)
		}
	}
	if c.closed {
		return c, tea.Quit
	}
	return c, nil
}

func (c *sessionChooser) View() tea.View {
	lines, cursor := c.screen.View(c.width, c.height, c.theme)
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen, view.Cursor = true, cursor
	return view
}

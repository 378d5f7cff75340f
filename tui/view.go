package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/files/home"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
	"stet/store"
	"stet/store/effect"
	"stet/tui/markdown"
	"stet/tui/statusbar"
	"stet/tui/theme"
)

func (m *model) View() tea.View {
	var view tea.View
	var lines []string
	switch m.drawn = (drawn{}); {
	case len(m.screens) > 0:
		lines, view.Cursor = m.screens[len(m.screens)-1].View(m.transcript.Width, m.height, m.theme())
		view.AltScreen = true
	case !m.quitting || m.work != nil:
		lines, view.Cursor = m.foot(time.Now())
		m.drawn = drawn{lines[:view.Cursor.Y], view.Cursor.X}
	}
	view.ReportFocus, view.WindowTitle = true, m.title()
	view.SetContent(strings.Join(lines, "\n"))
	// A print leaves the cursor at the top of the frame until the view changes, so it changes, invisibly.
	if m.prints%2 == 1 && lines != nil {
		view.Content += unstyled
	}
	return view
}

// title tells a row of tabs which stet is at work, and which is waiting.
func (m *model) title() string {
	title := "stet · " + plain.Line(filepath.Base(m.s.Root), 40)
	switch {
	case m.question != nil:
		return "? " + title
	case m.work != nil:
		return "… " + title
	}
	return title
}

// foot is all below the scrollback: what is going on, then the editor or a question, then the bar.
func (m *model) foot(now time.Time) ([]string, *tea.Cursor) {
	width, t, bar := m.transcript.Width, m.theme(), m.bar(now)
	below := bar.Lines(width, t)
	var input, above []string
	var cursor *tea.Cursor
	var since time.Time
	if p := m.focus(); p != nil {
		input, cursor = p.View(width, m.height-len(below)-3, t)
	} else {
		if m.editor.SetPlaceholder("Ask anything · / commands · @ files · ? keys"); m.work != nil {
			since = m.work.since
			m.editor.SetPlaceholder("Enter steers · Alt+Enter queues for after the turn")
		}
		input, cursor = strings.Split(m.editor.View(), "\n"), m.editor.Cursor()
		above = m.pending(bar.Status)
	}
	room := max(m.height-len(input)-len(below)-3, 0)
	above = above[max(len(above)-room/2, 0):]
	lines := slices.Concat(m.transcript.Live(room-len(above), since, now), above, []string{""})
	cursor.Y += len(lines)
	return slices.Concat(lines, input, []string{""}, below), cursor
}

// focus is the part that stands in the editor's place, if any.
func (m *model) focus() part {
	if m.question != nil && !m.deferred {
		return m.question
	}
	return m.inline
}

// pending lists the plan, the messages that wait, and what the person could do next.
func (m *model) pending(st session.Status) (lines []string) {
	width, t := m.transcript.Width, m.theme()
	if m.work != nil && slices.ContainsFunc(st.Plan, func(item effect.Todo) bool { return item.Status != "done" }) {
		for _, line := range m.transcript.Plan(st.Plan, 5) {
			lines = append(lines, "  "+line)
		}
	}
	waiting := func(kind, text string) {
		const back = " · ↑ takes it back"
		lines = append(lines, theme.Truncate(t.Accent("↳ "+kind+": ")+plain.Line(text, width), width-theme.Width(back))+t.Dim(back))
	}
	for _, p := range st.Steering {
		waiting("next step", p.Text)
	}
	for _, text := range m.queue {
		waiting("after the turn", text)
	}
	note := m.hint
	switch offer := st.Offer; {
	case m.question != nil:
		note = "A question is waiting (Tab shows it): " + m.question.Title
	case note != "" || m.work != nil:
	case m.planReady:
		note = "Tab approves this plan and starts the work in " + string(m.workMode()) + " mode"
	case offer != nil:
		note = fmt.Sprintf("The cache has gone cold. Going on costs %s; /compact costs %s, then saves %s a step.",
			report.Dollars(st.Outlook.Cost), report.Dollars(offer.Cost), report.Dollars(offer.PerStep))
	}
	if note != "" {
		lines = append(append(lines, ""), theme.Wrap(t.Accent(note), width)...)
	}
	return lines
}

func (m *model) bar(now time.Time) statusbar.Bar {
	bar := statusbar.Bar{Status: m.s.Status(), Label: m.opts.Label, Now: now}
	for _, job := range m.s.Tools.Jobs() {
		if job.Running {
			bar.Jobs++
		}
	}
	return bar
}

// banner has no colour, since the background is not known yet.
func (m *model) banner() {
	text := m.theme().Bold("stet") + " " + m.opts.Version + " · " + plain.Line(home.Shorten(m.s.Root), 300)
	m.transcript.Print(theme.Truncate(text, m.transcript.Width))
}

// greeting is what follows the banner. A first prompt may have moved the head by the time that it is printed.
func (m *model) greeting() finished {
	head, resumed := m.s.Tree().Head(), m.s.Tree().Saved()
	return func() tea.Cmd {
		if m.transcript.Print(markdown.Render(m.opts.Intro, m.transcript.Width, m.theme())...); resumed {
			m.replay(head)
		}
		return nil
	}
}

const (
	resumedTurns = 3
	replayedMost = 40 // nodes
)

// replay prints the last turns of a resumed branch again.
func (m *model) replay(head store.ID) {
	tree, turns := m.s.Tree(), resumedTurns
	m.transcript.Print(m.transcript.Divider("resumed session " + tree.ID)...)
	nodes := tree.Above(head, func(n *store.Node) bool {
		if n.OpensTurn() {
			turns--
		}
		return turns == 0
	})
	if over := len(nodes) - replayedMost; over > 0 {
		// A long turn is known by its prompt and its end.
		opening := tree.Turn(nodes[over].ID)
		nodes = append(opening[:min(len(opening), 1):min(len(opening), 1)], nodes[over+1:]...)
	}
	m.transcript.Print(m.transcript.Nodes(tree, nodes)...)
}

package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/effect"
	"stet/internal/plain"
	"stet/internal/report"
	"stet/session"
	"stet/store"
	"stet/tui/markdown"
	"stet/tui/statusbar"
	"stet/tui/theme"
)

func (m *model) View() tea.View {
	var view tea.View
	var lines []string
	switch {
	case len(m.screens) > 0:
		lines, view.Cursor = m.screens[len(m.screens)-1].View(m.transcript.Width, m.height, m.theme())
		view.AltScreen = true
	case !m.quitting || m.work != nil:
		lines, view.Cursor = m.foot(time.Now())
	}
	view.ReportFocus = true
	view.SetContent(strings.Join(lines, "\n"))
	return view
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
	above = above[:min(len(above), room/2)]
	lines := slices.Concat(m.transcript.Live(room-len(above), since, now), above, []string{""})
	if cursor != nil {
		cursor.Y += len(lines)
	}
	return slices.Concat(lines, input, []string{""}, below), cursor
}

// focus is the part that stands in the editor's place, if any.
func (m *model) focus() part {
	if m.question != nil {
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
	for _, job := range m.s.Box.Jobs() {
		if job.Running {
			bar.Jobs++
		}
	}
	return bar
}

func (m *model) greet() {
	t, width := m.theme(), m.transcript.Width
	m.transcript.Print(theme.Truncate(t.Heading("stet")+t.Dim(" "+m.opts.Version+" · "+plain.Line(m.s.Root, 300)), width))
	m.transcript.Print(markdown.Render(m.opts.Intro, width, t)...)
	if m.s.Tree().Saved() {
		m.resumed()
	}
}

const (
	resumedTurns = 3
	replayedMost = 40 // nodes
)

// resumed prints the last turns of the branch again.
func (m *model) resumed() {
	tree, turns := m.s.Tree(), resumedTurns
	m.transcript.Print(m.transcript.Divider("resumed session " + tree.ID)...)
	nodes := tree.Above(tree.Head(), func(n *store.Node) bool {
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

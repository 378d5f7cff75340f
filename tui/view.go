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
	"stet/store/effect"
	"stet/tui/statusbar"
	"stet/tui/theme"
)

func (m *model) View() tea.View {
	var view tea.View
	var lines []string
	m.scrollback.frame = drawn{}
	switch {
	case m.panels.top() != nil:
		lines, view.Cursor = m.panels.top().View(m.transcript.Width, m.display.height, m.transcript.Theme)
		view.AltScreen = true
	case !m.quitting || m.activity.lengthy():
		lines, view.Cursor = m.foot(time.Now())
		m.scrollback.frame = drawn{lines[:view.Cursor.Y], view.Cursor.X}
	}
	view.ReportFocus, view.WindowTitle = true, m.title()
	view.SetContent(strings.Join(lines, "\n"))
	// A print leaves the cursor at the top of the frame until the view changes, so it changes, invisibly.
	if m.scrollback.prints%2 == 1 && lines != nil {
		view.Content += unstyled
	}
	return view
}

// title tells a row of tabs which stet is at work, and which is waiting.
func (m *model) title() string {
	title := "stet · " + plain.Line(filepath.Base(m.session.Project().Root()), 40)
	switch {
	case m.panels.question != nil:
		return "? " + title
	case m.activity.lengthy():
		return "… " + title
	}
	return title
}

// foot is all below the scrollback: what is going on, then the editor or a question, then the bar.
func (m *model) foot(now time.Time) ([]string, *tea.Cursor) {
	width, t, bar := m.transcript.Width, m.transcript.Theme, m.bar(now)
	below := bar.Lines(width, t)
	var entry, above []string
	var cursor *tea.Cursor
	var since time.Time
	if p := m.panels.focus(); p != nil {
		entry, cursor = p.View(width, m.display.height-len(below)-3, t)
	} else {
		m.composer.SetPlaceholder("Ask anything · / commands · @ files · ? keys")
		if m.activity.lengthy() {
			since = m.activity.since
			m.composer.SetPlaceholder("Enter steers · Alt+Enter queues for after the turn")
		}
		if m.board != nil {
			since = time.Time{} // the board shows what is going on
			m.composer.SetPlaceholder(m.board.Placeholder())
		}
		entry, cursor = strings.Split(m.composer.View(), "\n"), m.composer.Cursor()
		above = m.pending(bar.Status)
	}
	room := max(m.display.height-len(entry)-len(below)-3, 0)
	above = above[max(len(above)-room/2, 0):]
	if m.board != nil {
		above = append(m.board.View(width, room-len(above), t, now), above...)
	}
	lines := slices.Concat(m.transcript.Live(room-len(above), since, now), above, []string{""})
	cursor.Y += len(lines)
	return slices.Concat(lines, entry, []string{""}, below), cursor
}

// pending lists the plan, the messages that wait, and what the person could do next.
func (m *model) pending(st session.Status) (lines []string) {
	width, t := m.transcript.Width, m.transcript.Theme
	if m.activity.lengthy() && slices.ContainsFunc(st.Plan, func(item effect.Todo) bool { return item.Status != "done" }) {
		for _, line := range m.transcript.Plan(st.Plan, 5) {
			lines = append(lines, "  "+line)
		}
	}
	waiting := func(kind, text string) {
		const back = " · ↑ takes it back"
		lines = append(lines, theme.Truncate(t.Accent("↳ "+kind+": ")+plain.Line(text, width), width-theme.Width(back))+t.Dim(back))
	}
	for _, p := range st.Steering {
		waiting("next step", p.Typed)
	}
	for _, in := range m.queue.Waiting() {
		waiting("after the turn", in.Line())
	}
	if piped := m.composer.piped; piped != "" {
		lines = append(lines, theme.Truncate(t.Accent("↳ piped text goes with this prompt")+t.Dim(" · "+report.Bytes(int64(len(piped)))+" · Ctrl+C drops it"), width))
	}
	note := m.composer.hint
	switch offer := st.Offer; {
	case m.panels.question != nil:
		note = "A question is waiting (Tab shows it): " + plain.Line(m.panels.questionTitle, 300)
	case note != "" || m.activity.running > 0:
	case m.queue.PlanReady():
		note = "Tab approves this plan and starts the work in " + string(m.session.Project().WorkMode()) + " mode"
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
	return statusbar.Bar{Status: m.session.Status(), Label: m.opts.Label, Now: now}
}

// banner has no colour, since the background is not known yet.
func (m *model) banner() {
	text := m.transcript.Theme.Bold("stet") + " " + m.opts.Version + " · " + plain.Line(home.Shorten(m.session.Project().Root()), 300)
	m.transcript.Print(theme.Truncate(text, m.transcript.Width))
}

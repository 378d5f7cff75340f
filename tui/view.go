package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config/keymap"
	"stet/internal/files/home"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
	"stet/store/effect"
	"stet/tui/statusbar"
	"stet/tui/theme"
	"stet/tui/transcript"
)

func (m *model) View() tea.View {
	var view tea.View
	var lines []string
	m.scrollback.frame = drawn{}
	switch {
	case m.panels.top() != nil && m.scrollback.erasing:
	case m.panels.top() != nil:
		lines, view.Cursor = m.drawTop()
		view.AltScreen = true
	case m.suspended, m.panels.lent: // the frame would stay behind, above what others print
	case !m.quitting || m.activity.lengthy():
		lines, view.Cursor = m.foot(time.Now())
		m.scrollback.frame = drawn{lines, view.Cursor.X, view.Cursor.Y}
	}
	view.ReportFocus, view.WindowTitle = true, m.title()
	view.SetContent(strings.Join(lines, "\n"))
	// A print leaves the cursor at the top of the frame until the view changes, so it changes, invisibly.
	if m.scrollback.prints%2 == 1 && lines != nil {
		view.Content += unstyled
	}
	return view
}

// drawTop lays out the panel that fills the screen.
func (m *model) drawTop() ([]string, *tea.Cursor) {
	m.panels.drawn = m.panels.top()
	return m.panels.drawn.View(m.transcript.Width, m.display.height, m.transcript.Theme)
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

// footRows is the rows of the foot that are always there, beside the editor's and the bar's: a gap and two rules.
const footRows = 3

// shortWindow is the height below which a question needs the rows of the bar.
const shortWindow = 14

// foot is all below the scrollback: what is going on, then the editor or a question between two rules, then the bar.
func (m *model) foot(now time.Time) ([]string, *tea.Cursor) {
	width, t, bar := m.transcript.Width, m.transcript.Theme, m.bar(now)
	below, ink := bar.Lines(width, t), t.Rule
	var entry, above []string
	var cursor *tea.Cursor
	var since time.Time
	if p := m.panels.focus(); p != nil {
		if m.display.height < shortWindow {
			below = nil
		}
		entry, cursor = p.View(width, m.display.height-len(below)-footRows-1, t)
		if p == m.panels.question && t.Color {
			ink = t.Warn
		}
	} else {
		if m.activity.lengthy() && m.board == nil { // the board shows what is going on
			since = m.activity.since
		}
		m.composer.SetPlaceholder(m.placeholder())
		entry, cursor = strings.Split(m.composer.View(), "\n"), m.composer.Cursor()
		above = m.pending(bar.Status)
	}
	room := max(m.display.height-len(entry)-len(below)-footRows-1, 0)
	above = above[max(len(above)-room/2, 0):]
	if m.board != nil {
		above = append(m.board.View(width, room-len(above), t, now), above...)
	}
	lines := slices.Concat(m.transcript.Live(room-len(above), since, now), above, []string{""})
	if spare := m.display.height - len(lines) - len(entry) - len(below) - footRows; inTmux() {
		lines = append(make([]string, max(min(headroom-len(lines)-m.scrollback.rowsAbove, spare), 0)), lines...)
		width = min(width, ruleLimit(m.scrollback.rowsAbove+len(lines), m.scrollback.resizing))
	}
	lines = append(lines, ink(strings.Repeat("─", width)))
	cursor.Y += len(lines)
	return slices.Concat(lines, entry, []string{bar.Rule(width, ink, t)}, below), cursor
}

// placeholder says what typing would do.
func (m *model) placeholder() string {
	switch keys := m.opts.Keys; {
	case m.board != nil:
		return m.board.Placeholder()
	case m.activity.lengthy():
		return transcript.Joined(keys.Hint(keymap.Send, "steers"), keys.Hint(keymap.Queue, "queues for after the turn"))
	default:
		return transcript.Joined("Ask anything", "/ commands", "@ files", keys.Hint(keymap.Help, "keys"))
	}
}

// pending lists the plan, the messages that wait, and what the person could do next.
func (m *model) pending(st session.Status) (lines []string) {
	width, t := m.transcript.Width, m.transcript.Theme
	if m.activity.lengthy() && slices.ContainsFunc(st.Plan, func(item effect.Todo) bool { return item.Status != "done" }) {
		for _, line := range m.transcript.Plan(st.Plan, 5) {
			lines = append(lines, "  "+line)
		}
	}
	back, approve := m.opts.Keys.Hint(keymap.TakeBack, "takes it back"), cmp.Or(m.opts.Keys.Name(keymap.Approve), "The key for approve")
	if back != "" {
		back = " · " + strings.Replace(back, "Up ", "↑ ", 1)
	}
	waiting := func(kind, text string) {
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
		note = "A question is waiting (" + approve + " shows it): " + plain.Line(m.panels.questionTitle, 300)
	case note != "" || m.activity.running > 0:
	case m.queue.PlanReady():
		note = approve + " approves this plan and starts the work in " + string(m.session.Project().WorkMode()) + " mode"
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
	folder := m.folder()
	if m.opts.Label != "" { // the demo's is a temporary one, whose path says nothing
		folder = filepath.Base(folder)
	}
	return statusbar.Bar{
		Status: m.session.Status(), Label: m.opts.Label, Folder: folder, GitBranch: m.gitBranch, Working: m.activity.lengthy(), Now: now,
	}
}

func (m *model) folder() string { return home.Shorten(m.session.Project().Root()) }

// banner has no colour, since the background is not known yet. Dots under a word are the proofreader's mark for stet.
func (m *model) banner() {
	t, width := m.transcript.Theme, m.transcript.Width
	m.transcript.Print(
		theme.Truncate(t.Bold("stet")+" "+m.opts.Version+" · "+plain.Line(m.folder(), 300), width),
		theme.Truncate(t.Bold("····")+" /help lists the commands · /undo takes a turn back", width))
}

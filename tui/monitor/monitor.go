// Package monitor shows work that goes on in the background: a list, and beneath it the latest of the selected one.
package monitor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/tui/pager"
	"stet/tui/theme"
)

// Row is one piece of work. Its texts may be untrusted.
type Row struct {
	ID              int // tells it from the others, should it move
	State, Label    string
	Figures         []string // the most telling first
	Running, Failed bool
	Actions         []Action
}

// Action is what a key does to a row.
type Action struct {
	Key, Help string
	Closes    bool
	Do        func() // must not wait
}

// Focus is what the person is looking at.
type Focus struct {
	Row, Width int
	Whole      bool // it fills the screen, and nothing is to be folded
}

// Source reads the rows, and draws the one in focus. It runs off the screen's goroutine, one call at a time.
type Source func(Focus) (rows []Row, lines []string)

// refresh is how often the source is read.
const refresh = 200 * time.Millisecond

// Monitor belongs to the screen's goroutine, except for Follow.
type Monitor struct {
	Alert string // stands in the place of the keys

	title   string
	rows    []Row
	lines   []string
	focus   Focus
	top     int
	whole   *pager.Pager
	refocus chan Focus
}

// New reads the source once.
func New(title string, source Source, focus Focus) *Monitor {
	m := &Monitor{title: title, focus: focus, refocus: make(chan Focus, 1)}
	m.rows, m.lines = source(focus)
	m.refocus <- focus
	return m
}

// Follow reads the source again and again, until stop is closed. apply runs a change on the screen's goroutine.
func (m *Monitor) Follow(source Source, apply func(change func()), stop <-chan struct{}) {
	tick := time.NewTicker(refresh)
	defer tick.Stop()
	for latest := <-m.refocus; ; {
		select {
		case latest = <-m.refocus:
		case <-tick.C:
		case <-stop:
			return
		}
		focus := latest
		rows, lines := source(focus)
		apply(func() { m.show(focus, rows, lines) })
	}
}

func (m *Monitor) show(focus Focus, rows []Row, lines []string) {
	if len(rows) < len(m.rows) {
		return // the work that was being watched is no longer the source's
	}
	selected := m.rows[m.focus.Row].ID
	m.rows = rows
	if at := slices.IndexFunc(rows, func(r Row) bool { return r.ID == selected }); at >= 0 && rows[m.focus.Row].ID != selected {
		m.look(Focus{at, m.focus.Width, m.focus.Whole})
	}
	if focus != m.focus || slices.Equal(lines, m.lines) {
		return
	}
	m.lines = lines
	if m.whole != nil {
		m.whole.Replace(func(int) []string { return lines })
	}
}

func (m *Monitor) look(focus Focus) {
	if focus == m.focus {
		return
	}
	m.focus = focus
	select {
	case <-m.refocus:
	default:
	}
	m.refocus <- focus
}

// Update handles a key, and reports whether the monitor is closed.
func (m *Monitor) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	press, _ := msg.(tea.KeyPressMsg)
	key, focus := press.String(), m.focus
	actions := m.rows[focus.Row].Actions
	action := slices.IndexFunc(actions, func(a Action) bool { return a.Key == key })
	switch {
	case m.whole != nil:
		if _, closed := m.whole.Update(msg); closed {
			m.whole = nil
		}
	case key == "q", key == "esc", key == "ctrl+c":
		done = true
	case key == "enter", key == "ctrl+o":
		m.whole = &pager.Pager{Render: func(int) []string { return m.lines }, AtEnd: true}
	case action >= 0:
		actions[action].Do()
		done = actions[action].Closes
	default:
		focus.Row = max(min(focus.Row+pager.Move(key, len(m.rows), len(m.rows)), len(m.rows)-1), 0)
	}
	focus.Whole = m.whole != nil
	m.look(focus)
	return nil, done
}

// View fills the screen.
func (m *Monitor) View(width, height int, t *theme.Theme) ([]string, *tea.Cursor) {
	m.look(Focus{m.focus.Row, width, m.focus.Whole})
	selected := m.rows[m.focus.Row]
	if m.whole != nil {
		m.whole.Title = plain.Line(cmp.Or(m.Alert, selected.State+" · "+selected.Label), width)
		return m.whole.View(width, height, t)
	}
	lines := append([]string{t.Heading(m.title)}, m.list(width, max(height/3, 1), t)...)
	lines = append(lines, t.Dim(strings.Repeat("─", width)))
	room := max(height-len(lines)-1, 0)
	var latest []string
	for _, line := range m.lines[max(len(m.lines)-room, 0):] {
		latest = append(latest, theme.HardWrap(line, width)...)
	}
	latest = latest[max(len(latest)-room, 0):]
	keys := []string{"↑↓ select", "Enter opens"}
	for _, action := range selected.Actions {
		keys = append(keys, action.Key+" "+action.Help)
	}
	foot := t.Dim(strings.Join(append(keys, "q closes"), " · "))
	if m.Alert != "" {
		foot = t.Warn(m.Alert)
	}
	return slices.Concat(lines, latest, make([]string, room-len(latest)), []string{theme.Truncate(foot, width)}), nil
}

// list draws at most height rows, scrolled to the selection. Figures give way to labels, down to a third of the row.
func (m *Monitor) list(width, height int, t *theme.Theme) (lines []string) {
	height = min(height, len(m.rows))
	m.top = min(max(m.top, m.focus.Row-height+1), m.focus.Row, len(m.rows)-height)
	rows := m.rows[m.top : m.top+height]
	states, labels, figures := 0, 0, 0
	for _, row := range rows {
		states, figures = max(states, theme.Width(row.State)), max(figures, theme.Width(fitting(row.Figures, width)))
		labels = max(labels, theme.Width(plain.Line(row.Label, width)))
	}
	room := width - states - 6
	labels = max(min(labels, room-min(figures, room/3)), 1)
	for i, row := range rows {
		paint := t.Good
		if row.Running {
			paint = t.Accent
		} else if row.Failed {
			paint = t.Bad
		}
		pointer, label := "  ", theme.Pad(theme.Truncate(plain.Line(row.Label, width), labels), labels)
		if m.top+i == m.focus.Row {
			pointer, label = t.Selected("› "), t.Bold(label)
		}
		lines = append(lines, theme.Truncate(pointer+theme.Pad(paint(row.State), states)+"  "+label+"  "+t.Dim(fitting(row.Figures, room-labels)), width))
	}
	return lines
}

// fitting joins as many whole figures as there is room for.
func fitting(figures []string, width int) string {
	for theme.Width(strings.Join(figures, " · ")) > max(width, 0) {
		figures = figures[:len(figures)-1]
	}
	return strings.Join(figures, " · ")
}

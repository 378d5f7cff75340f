package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"stet/session/command"
)

const (
	// twice is the time within which a key counts as pressed twice.
	twice = time.Second
	// briefly is how long keys wait for something that may take long.
	briefly = 100 * time.Millisecond
)

// keyboard is what the screen remembers of the keys.
type keyboard struct {
	last      string // the previous key, if a second press of it would mean something
	lastAt    time.Time
	held      []tea.Msg // keys and pastes that have not been handled yet
	holdUntil time.Time
}

// handleKeys handles the held keys in order, but stops for a moment after one whose outcome is on its way.
func (m *model) handleKeys() tea.Cmd {
	k := &m.keyboard
	var cmds []tea.Cmd
	for len(k.held) > 0 {
		cmds = append(cmds, m.receive())
		outcomePending := m.activity.awaited > 0 && m.panels.question == nil || m.composer.Loading()
		if outcomePending && time.Now().Before(k.holdUntil) {
			break
		}
		msg, begun, answering := k.held[0], m.activity.begun, m.panels.question != nil && !m.activity.lengthy()
		k.held = k.held[1:]
		cmds = append(cmds, m.input(msg), m.receive())
		if m.activity.begun != begun || answering {
			k.holdUntil = time.Now().Add(m.activity.patience)
		} else if m.composer.Loading() {
			k.holdUntil = time.Now().Add(5 * briefly)
		}
	}
	return tea.Batch(cmds...)
}

// input gives a key or a paste to the part that is on top.
func (m *model) input(msg tea.Msg) tea.Cmd {
	press, _ := msg.(tea.KeyPressMsg)
	k, key, now := &m.keyboard, press.String(), time.Now()
	again := k.last == key && now.Sub(k.lastAt) < twice
	k.last, m.composer.hint = "", ""
	if cmd, taken := m.panels.input(msg, key); taken {
		return cmd
	}
	if m.composer.Busy() && key != "enter" && key != "ctrl+c" {
		return m.composer.Update(msg)
	}
	k.last, k.lastAt = key, now
	if m.board != nil && m.boardKey(key) {
		return nil
	}
	if cmd, taken := m.shortcut(key, again); taken {
		return cmd
	}
	return m.composer.Update(msg)
}

func (m *model) shortcut(key string, again bool) (cmd tea.Cmd, taken bool) {
	empty, busy := m.composer.Empty(), m.activity.running > 0
	switch {
	case key == "enter" && !m.composer.WantsEnter(), key == "alt+enter":
		if !m.composer.blank() {
			m.queue.Enter(m.composer.submit(), key == "alt+enter")
		}
		m.panels.deferred = false
	case key == "tab" && m.panels.question != nil:
		m.panels.deferred = false
	case busy && (key == "esc" || key == "alt+esc" || key == "ctrl+c"):
		m.queue.Interrupt()
		m.keyboard.last = "" // an impatient second press is no request for the tree, or to quit
	case empty && (key == "esc" && again || key == "alt+esc"):
		m.queue.Submit(invocation("tree", command.InTurn, m.commands.tree), false)
	case key == "ctrl+c" && (!empty || m.composer.piped != ""):
		m.composer.clear()
		m.keyboard.last = ""
	case key == "ctrl+c" && !again:
		m.composer.hint = "Press Ctrl+C again to quit"
	case key == "ctrl+c", key == "ctrl+d" && empty:
		cmd = m.quit()
	case key == "up" && empty && len(m.queue.Waiting())+len(m.session.Status().Steering) > 0:
		m.composer.restore(m.queue.TakeBack()...)
	case key == "shift+tab":
		m.queue.NextMode()
	case key == "tab" && empty && m.queue.PlanReady():
		m.queue.ApprovePlan()
	case key == "ctrl+o":
		m.queue.Submit(m.commands.unfoldBranch(), false)
	case key == "ctrl+l":
		// Inline, Bubble Tea's own clearing covers no more than its frame.
		cmd = tea.Sequence(tea.Raw(ansi.CursorHomePosition+ansi.EraseEntireScreen), tea.ClearScreen)
	case key == "ctrl+z":
		cmd = tea.Suspend
	case key == "?" && empty:
		keys, _ := Help()
		m.display.table("Keys (/help adds the commands)", keys)
	default:
		return nil, false
	}
	return cmd, true
}

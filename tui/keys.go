package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"stet/internal/config/keymap"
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
	k.last, m.composer.hint, m.suspended = "", "", false
	if top := m.panels.top(); top != nil && top != m.panels.drawn {
		m.drawTop() // a key that was typed ahead, such as End, needs to know the lines and the page's size
	}
	if cmd, taken := m.panels.input(msg, key, m.transcript.Theme); taken {
		return cmd
	}
	if m.composer.Takes(key) || m.composer.Busy() && m.opts.Keys.OnScreen(key) != keymap.Send && key != keymap.Reserved {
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
	empty, busy, action := m.composer.Empty(), m.activity.running > 0, m.opts.Keys.OnScreen(key)
	switch {
	case key == "enter" && m.composer.WantsEnter():
		return nil, false
	case action == keymap.Send, action == keymap.Queue:
		if !m.composer.blank() {
			m.queue.Enter(m.composer.submit(), action == keymap.Queue)
		}
		m.panels.deferred = false
	case action == keymap.Approve && m.panels.question != nil:
		m.panels.deferred = false
	case busy && (action == keymap.Interrupt || key == keymap.Reserved):
		m.queue.Interrupt()
		m.keyboard.last = "" // an impatient second press is no request for the tree, or to quit
	case action == keymap.Tree, empty && (key == "esc" && again || key == "alt+esc"):
		m.composer.ResumeTyping() // under Vim's modes, the first Esc has ended that
		m.queue.Submit(invocation("tree", command.InTurn, m.commands.tree), false)
	case key == keymap.Reserved && (!empty || m.composer.piped != ""):
		m.composer.clear()
		m.keyboard.last = ""
	case key == keymap.Reserved && !again:
		m.composer.hint = "Press Ctrl+C again to quit"
	case key == keymap.Reserved, action == keymap.Quit && empty:
		cmd = m.quit()
	case action == keymap.TakeBack && empty && len(m.queue.Waiting())+len(m.session.Status().Steering) > 0:
		m.composer.restore(m.queue.TakeBack()...)
	case action == keymap.NextMode:
		m.queue.NextMode()
	case action == keymap.Approve && empty && m.queue.PlanReady():
		m.queue.ApprovePlan()
	case action == keymap.Expand:
		m.queue.Submit(m.commands.unfoldBranch(), false)
	case action == keymap.Background:
		return nil, m.session.Background()
	case action == keymap.Agents:
		m.queue.Submit(command.Parse("/agents", ""), false)
	case action == keymap.Clear:
		m.scrollback.rowsAbove = 0
		// Inline, Bubble Tea's own clearing covers no more than its frame.
		cmd = tea.Sequence(tea.Raw(ansi.CursorHomePosition+ansi.EraseEntireScreen), tea.ClearScreen)
	case action == keymap.Suspend:
		m.suspended, cmd = true, tea.Suspend
	case action == keymap.Help && (empty || len(key) > 1):
		m.display.table("Keys (/help adds the commands)", keyHelp(m.opts.Keys))
	default:
		return nil, false
	}
	return cmd, true
}

package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"stet/internal/config"
	"stet/session"
	"stet/tui/dialog"
	"stet/tui/editor"
)

// keys are those that the screen takes before the editor.
func keys() []editor.Key {
	return []editor.Key{
		{Keys: "Enter", Help: "send; while stet works, steer at the next step"},
		{Keys: "Alt+Enter", Help: "queue for after the turn"},
		{Keys: "Up", Help: "on an empty prompt, take back what is waiting"},
		{Keys: "Esc", Help: "interrupt"},
		{Keys: "Esc Esc", Help: "on an empty prompt, open the tree"},
		{Keys: "Shift+Tab", Help: "change the mode; yolo only between turns"},
		{Keys: "Tab", Help: "approve a finished plan, or turn to a question that waits"},
		{Keys: "Ctrl+O", Help: "show everything whole"},
		{Keys: "Ctrl+L", Help: "clear the screen"},
		{Keys: "Ctrl+Z", Help: "suspend"},
		{Keys: "Ctrl+C", Help: "interrupt, or clear the prompt; twice to quit"},
		{Keys: "Ctrl+D", Help: "on an empty prompt, quit"},
		{Keys: "?", Help: "on an empty prompt, list the keys"},
		{Keys: "!command", Help: "run a command; the model sees the result"},
	}
}

type keyPress struct {
	name string
	at   time.Time
}

// twice is the time within which a key counts as pressed twice.
const twice = time.Second

// input gives a key or a paste to the part that is on top.
func (m *model) input(msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyPressMsg)
	last, now := m.lastKey, keyPress{key.String(), time.Now()}
	m.lastKey, m.hint = keyPress{}, ""
	if top := len(m.screens) - 1; top >= 0 {
		cmd, done := m.screens[top].Update(msg)
		if done {
			m.screens = append(m.screens[:top], m.screens[top+1:]...)
		}
		return cmd
	}
	if p := m.focus(); p != nil {
		return m.answer(p, msg, now.name)
	}
	m.lastKey = now
	if m.editor.Busy() && now.name != "enter" {
		m.lastKey.name = ""
		return m.editor.Update(msg)
	}
	if cmd, taken := m.shortcut(now.name, last.name == now.name && now.at.Sub(last.at) < twice); taken {
		return cmd
	}
	return m.editor.Update(msg)
}

func (m *model) answer(p part, msg tea.Msg, key string) tea.Cmd {
	if d, ok := p.(*dialog.Dialog); ok && key == "ctrl+o" && d.Body != nil {
		m.page(d.Title, d.Body)
		return nil
	}
	cmd, done := p.Update(msg)
	switch {
	case !done:
	case p == part(m.question):
		m.question = nil
	case p == m.inline: // unless the answer has opened the next one
		m.inline = nil
	}
	return cmd
}

func (m *model) shortcut(key string, again bool) (cmd tea.Cmd, taken bool) {
	empty, busy := m.editor.Empty(), m.work != nil || m.transcript.Moving()
	switch {
	case key == "enter" && !m.editor.WantsEnter(), key == "alt+enter":
		if strings.TrimSpace(m.editor.Value()) != "" {
			cmd = m.submit(m.editor.Submit(), key == "alt+enter")
		}
		m.deferred = false
	case key == "tab" && m.question != nil:
		m.deferred = false
	case busy && (key == "esc" || key == "alt+esc" || key == "ctrl+c"):
		m.interrupt()
		m.lastKey.name = "" // an impatient second press is no request for the tree, or to quit
	case empty && (key == "esc" && again || key == "alt+esc"):
		m.openTree("")
	case key == "ctrl+c" && !empty:
		m.editor.SetValue("")
		m.lastKey.name = ""
	case key == "ctrl+c" && !again:
		m.hint = "Press Ctrl+C again to quit"
	case key == "ctrl+c", key == "ctrl+d" && empty:
		m.quit("")
	case key == "up" && empty && len(m.queue)+len(m.s.Status().Steering) > 0:
		m.reclaim()
	case key == "shift+tab":
		next := m.s.Policy.Mode().Next()
		if next == config.ModeYolo && busy {
			next = next.Next() // a call could start unconfined in the moment of passing through
		}
		m.s.Policy.SetMode(next)
		m.planReady = false
	case key == "tab" && empty && m.planReady && !busy:
		m.s.Policy.SetMode(m.workMode())
		cmd = m.send(session.Prompt{Text: "The plan is approved. Carry it out."})
	case key == "ctrl+o":
		m.showWhole()
	case key == "ctrl+l":
		// Inline, Bubble Tea's own clearing covers no more than its frame.
		cmd = tea.Sequence(tea.Raw(ansi.CursorHomePosition+ansi.EraseEntireScreen), tea.ClearScreen)
	case key == "ctrl+z":
		cmd = tea.Suspend
	case key == "?" && empty:
		keyList, _ := Help()
		m.table("Keys (/help adds the commands)", keyList)
	default:
		return nil, false
	}
	return cmd, true
}

// workMode is the mode in which an approved plan is carried out.
func (m *model) workMode() config.Mode {
	if m.s.Config.Mode == string(config.ModeAsk) {
		return config.ModeAsk
	}
	return config.ModeAuto
}

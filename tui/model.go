package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"stet/session"
	"stet/session/command"
	"stet/session/event"
	"stet/tui/board"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// model routes messages between the engine and the parts of the screen. It belongs to Bubble Tea's goroutine, and
// does no I/O there: whatever reads or waits runs through the queue or as a tea.Cmd, and comes back as a message.
type model struct {
	session  *session.Session
	queue    *command.Queue
	commands screenCommands
	inbox    *Inbox
	opts     Options

	transcript *transcript.Transcript
	display    *display
	composer   *composer
	panels     *panels
	board      *board.Board // of the try that is running, or nil
	activity   activity
	keyboard   keyboard
	scrollback scrollback
	clock      clock

	lastBusy  time.Time // when a key or an event last came
	gitBranch string
	unfocused bool
	opening   bool // a session has just been entered; what it stores meanwhile is shown with its last turns
	suspended bool
	quitting  bool
}

// silence is how long a terminal gets to answer.
const silence = 500 * time.Millisecond

func (m *model) Init() tea.Cmd {
	// Printed lines keep their colours, so they wait for the background to be known. Terminals answer in order, and
	// those that keep their colours to themselves still say what they are.
	m.scrollback.holdUntil = time.Now().Add(silence)
	ask := tea.Sequence(tea.RequestBackgroundColor, tea.Raw(ansi.RequestPrimaryDeviceAttributes))
	if inTmux() {
		ask = tea.Sequence(tea.RequestCursorPosition, ask)
	}
	// Printing the banner draws the first frame at once, instead of at the renderer's first tick.
	return tea.Batch(m.next(), ask)
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		m.lastBusy = time.Now()
		m.keyboard.held = append(m.keyboard.held, latinShortcut(msg))
	case mail:
		m.lastBusy = time.Now()
		if m.scrollback.holdUntil.IsZero() {
			cmd = m.receive()
		}
	case uv.PrimaryDeviceAttributesEvent:
		cmd = m.endHold()
	case tea.CursorPositionMsg: // what the shell has left on the screen counts too
		m.scrollback.rowsAbove = max(m.scrollback.rowsAbove, msg.Y-m.scrollback.frame.y)
	case tea.ResumeMsg:
		m.suspended = false
	case erased:
		m.scrollback.erasing = false
	case printed:
		m.scrollback.finishPrint()
	case tick:
		m.clock.ticked(msg)
		if hold := m.scrollback.holdUntil; !hold.IsZero() && !time.Now().Before(hold) {
			cmd = m.endHold()
		}
	case tea.WindowSizeMsg:
		m.resized(msg)
	case tea.BackgroundColorMsg:
		if t := m.transcript.Theme; m.opts.Theme == "auto" || msg.IsDark() == t.Dark {
			*t = *theme.New(msg.IsDark(), t.Color)
			t.SetPaper(msg)
			m.composer.SetTheme(t)
		}
	case tea.FocusMsg, tea.BlurMsg:
		_, m.unfocused = msg.(tea.BlurMsg)
	default:
		cmd = m.composer.Update(msg)
	}
	keys := m.handleKeys()
	return m, tea.Batch(cmd, keys, m.next())
}

func (m *model) endHold() tea.Cmd {
	m.scrollback.holdUntil, m.scrollback.resizing = time.Time{}, false
	return m.receive()
}

// receive handles all that is in the inbox.
func (m *model) receive() tea.Cmd {
	var cmds []tea.Cmd
	for _, msg := range m.inbox.take() {
		switch msg := msg.(type) {
		case event.Event:
			m.event(msg)
		case asked:
			m.panels.ask(msg.Title, panelFor(msg, m.transcript.Look), !m.composer.Empty())
			cmds = append(cmds, m.ring(notification(msg.Topic)))
		case command.Progress:
			m.opening = false
			cmds = append(cmds, m.progress(msg))
		case update:
			cmds = append(cmds, msg(m))
		}
	}
	m.transcript.Flush()
	return tea.Batch(cmds...)
}

func (m *model) event(e event.Event) {
	switch d := e.Detail.(type) {
	case event.Entered:
		m.opening = true
	case event.Stored:
		if !m.opening {
			m.transcript.Handle(e, time.Now())
		}
	case event.Answered:
		m.panels.question = nil // it may have been withdrawn
	case event.SteeringRefused:
		m.display.problem("Not sent: " + d.Err.Error())
		for _, prompt := range slices.Backward(d.Prompts) {
			m.composer.restore(prompt)
		}
	default:
		m.transcript.Handle(e, time.Now())
	}
}

// next prints what is waiting, or quits, or else waits for the next tick.
func (m *model) next() tea.Cmd {
	switch {
	case m.panels.top() != nil && m.scrollback.frame.lines != nil:
		return m.scrollback.eraseFrame()
	case m.scrollback.printing || m.panels.top() != nil:
	case m.transcript.Waiting():
		return m.scrollback.print(m.transcript.Take())
	case m.quitting && m.activity.running == 0:
		m.scrollback.printing = true // nothing is printed after the farewell
		var farewell tea.Cmd
		if tree := m.session.Tree(); tree.Saved() && m.opts.Label == "" {
			farewell = tea.Println("\n" + m.transcript.Theme.Dim("Continue with: stet --resume "+tree.ID))
		}
		return tea.Sequence(farewell, tea.Quit)
	}
	return m.clock.tickIn(m.untilNextChange())
}

// untilNextChange is how long the screen can stay as it is, or 0 if nothing on it moves or waits.
func (m *model) untilNextChange() time.Duration {
	now := time.Now()
	switch {
	case len(m.keyboard.held) > 0:
		return max(m.keyboard.holdUntil.Sub(now), time.Millisecond)
	case !m.scrollback.holdUntil.IsZero():
		return max(m.scrollback.holdUntil.Sub(now), time.Millisecond)
	case m.board != nil:
		return transcript.Beat
	case m.panels.top() != nil:
		return 0
	case m.panels.question == nil && (m.activity.lengthy() || m.transcript.Moving()):
		return transcript.Beat
	}
	return m.bar(now).Next(now.Sub(m.lastBusy))
}

func (m *model) quit() tea.Cmd {
	m.queue.Interrupt()
	*m.panels = panels{}
	m.quitting = true
	return nil
}

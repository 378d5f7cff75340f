package tui

import (
	"context"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"stet/session"
	"stet/tui/dialog"
	"stet/tui/editor"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// part is a piece of the screen that takes the keys until it is done.
type part interface {
	Update(tea.Msg) (cmd tea.Cmd, done bool)
	View(width, height int, t *theme.Theme) ([]string, *tea.Cursor)
}

// model routes messages between the session and the parts of the screen.
type model struct {
	s     *session.Session
	inbox *Inbox
	opts  Options
	ctx   context.Context

	height     int
	transcript *transcript.Transcript
	editor     *editor.Editor
	screens    []part         // on the alternate screen; the last is on top
	question   *dialog.Dialog // from the work under way; it goes before inline
	deferred   bool           // the question came while the person was typing, and waits for Tab or Enter
	inline     part           // in the editor's place

	work      *work
	working   sync.WaitGroup
	asides    []context.CancelFunc
	queue     []string // to send when the work ends
	planReady bool
	hint      string // until the next key
	offered   string // the prompt that the last jump put in the editor

	lastKey   keyPress
	lastBusy  time.Time
	unfocused bool
	printing  bool
	prints    int
	drawn     drawn
	holdUntil time.Time // the inbox waits while the terminal's size or background is in doubt
	tickAt    time.Time
	quitting  bool
}

type (
	printed struct{}
	tick    time.Time // when it was meant for
)

func (m *model) Init() tea.Cmd {
	var first tea.Cmd
	if p := m.opts.Prompt; p.Text != "" || p.Piped != "" {
		first = m.send(p)
	}
	// Printed lines keep their colours, so they wait for the background to be known. Terminals answer in order, and
	// those that keep their colours to themselves still say what they are.
	m.holdUntil = time.Now().Add(silence)
	ask := tea.Sequence(tea.RequestBackgroundColor, tea.Raw(ansi.RequestPrimaryDeviceAttributes))
	// Printing the banner draws the first frame at once, instead of at the renderer's first tick.
	return tea.Batch(m.upkeep(), ask, first)
}

// unstyled is text that shows nothing.
const unstyled = "\x1b[m"

// silence is how long a terminal gets to answer.
const silence = 500 * time.Millisecond

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		m.lastBusy = time.Now()
		cmd = tea.Batch(m.receive(), m.input(msg), m.receive())
	case mail:
		if m.lastBusy = time.Now(); m.holdUntil.IsZero() {
			cmd = m.receive()
		}
	case uv.PrimaryDeviceAttributesEvent:
		m.holdUntil, cmd = time.Time{}, m.receive()
	case printed:
		m.printing, m.prints = false, m.prints+1
	case tick:
		if m.tickAt.Equal(time.Time(msg)) {
			m.tickAt = time.Time{}
		}
		if !m.holdUntil.IsZero() && !time.Now().Before(m.holdUntil) {
			m.holdUntil, cmd = time.Time{}, m.receive()
		}
	case tea.WindowSizeMsg:
		m.resized(msg)
	case tea.BackgroundColorMsg:
		if t := m.theme(); m.s.Config.Theme == "auto" && msg.IsDark() != t.Dark {
			*t = *theme.New(msg.IsDark(), t.Color)
			m.editor.SetTheme(t)
		}
	case tea.FocusMsg, tea.BlurMsg:
		_, m.unfocused = msg.(tea.BlurMsg)
	default:
		cmd = m.editor.Update(msg)
	}
	return m, tea.Batch(cmd, m.upkeep())
}

// receive handles all that the session has posted.
func (m *model) receive() tea.Cmd {
	var cmds []tea.Cmd
	for _, msg := range m.inbox.take() {
		switch msg := msg.(type) {
		case session.Event:
			m.transcript.Handle(msg, time.Now())
		case approvalAsked:
			cmds = append(cmds, m.askApproval(msg))
		case goOnAsked:
			cmds = append(cmds, m.askGoOn(msg))
		case finished:
			cmds = append(cmds, msg())
		}
	}
	m.transcript.Flush()
	return tea.Batch(cmds...)
}

// upkeep prints what is waiting, one batch at a time so that the order holds.
func (m *model) upkeep() tea.Cmd {
	switch {
	case m.printing || len(m.screens) > 0:
	case m.transcript.Waiting():
		m.printing = true
		text := strings.Join(m.transcript.Take(), "\n")
		if text == "" {
			text = unstyled // an empty print is dropped
		}
		return tea.Sequence(tea.Println(text), func() tea.Msg { return printed{} })
	case m.quitting && m.work == nil:
		var farewell tea.Cmd
		if m.printing = true; m.s.Tree().Saved() && m.opts.Label == "" {
			farewell = tea.Println("\n" + m.theme().Dim("Continue with: stet --resume "+m.s.Tree().ID))
		}
		return tea.Sequence(farewell, tea.Quit)
	}
	return m.clock()
}

// clock asks for a tick only while something on the screen moves or waits.
func (m *model) clock() tea.Cmd {
	now := time.Now()
	wait := m.bar(now).Next(now.Sub(m.lastBusy))
	if m.question == nil && (m.work != nil || m.transcript.Moving()) {
		wait = transcript.Beat
	}
	if len(m.screens) > 0 {
		wait = 0
	}
	if !m.holdUntil.IsZero() {
		wait = max(m.holdUntil.Sub(now), time.Millisecond)
	}
	at := now.Add(wait)
	if wait == 0 || !m.tickAt.IsZero() && !at.Before(m.tickAt.Add(-frame)) {
		return nil
	}
	m.tickAt = at
	return tea.Tick(wait, func(time.Time) tea.Msg { return tick(at) })
}

func (m *model) theme() *theme.Theme { return m.transcript.Theme }

// say prints a remark of stet's own.
func (m *model) say(text string) { m.transcript.Print(m.transcript.Note(m.theme().Dim, text)...) }

// fail prints an error, and reports whether there was one.
func (m *model) fail(err error) bool {
	if err != nil {
		m.transcript.Print(m.transcript.Note(m.theme().Bad, "✗ "+m.s.Tools.Redact(err.Error()))...)
	}
	return err != nil
}

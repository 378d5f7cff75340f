package tui

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session"
	"stet/tui/markdown"
)

// work is the long operation under way: a turn, a compaction or the person's own command.
type work struct {
	cancel context.CancelFunc
	since  time.Time
	turn   bool
}

// finished is what the screen does once a goroutine's work is over.
type finished func() tea.Cmd

// worthABell is how long work must have taken for the person to have looked away.
const worthABell = 15 * time.Second

// submit acts on what the person entered.
func (m *model) submit(text string, later bool) tea.Cmd {
	m.planReady = false
	name, args := session.SplitCommand(text)
	c, isCommand := findCommand(name)
	switch {
	case isCommand && (m.work == nil || c.anytime):
		return c.run(m, args)
	case name != "" && !isCommand && !m.isSkill(name):
		m.editor.SetValue(text)
		m.hint = "There is no /" + plain.Line(name, 40) + ". /help lists the commands; a space before the slash sends it as text."
	case m.work != nil && m.work.turn && !later && !isCommand && !strings.HasPrefix(text, "!"):
		m.s.Steer(session.Prompt{Text: text})
	case m.work != nil:
		m.queue = append(m.queue, text)
	case strings.HasPrefix(text, "!") && strings.TrimSpace(text[1:]) != "":
		return m.begin(false, func(ctx context.Context) (cache.Total, error) {
			return cache.Total{}, m.s.Shell(ctx, strings.TrimSpace(text[1:]))
		})
	default:
		return m.send(session.Prompt{Text: text})
	}
	return nil
}

func (m *model) isSkill(name string) bool {
	_, ok := m.s.Skills().Get(name)
	return ok
}

func (m *model) send(p session.Prompt) tea.Cmd {
	m.planReady = false
	return m.begin(true, func(ctx context.Context) (cache.Total, error) {
		answer, err := m.s.Send(ctx, p)
		m.inbox.post(finished(func() tea.Cmd {
			m.planReady = err == nil && answer.Text != "" && m.s.Policy.Mode() == config.ModePlan
			if !answer.Kept {
				m.restore(p.Text)
			} else if err != nil && !errors.Is(err, context.Canceled) {
				m.hint = "Send a prompt to go on from here, or /retry to start the turn again"
			}
			return nil
		}))
		return answer.Total, err
	})
}

// begin runs an operation off the screen's goroutine, until it ends or Esc is pressed.
func (m *model) begin(turn bool, op func(context.Context) (cache.Total, error)) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	m.work = &work{cancel, time.Now(), turn}
	return m.spawn(func() finished {
		defer cancel()
		total, err := op(ctx)
		return func() tea.Cmd { return m.end(total, err) }
	})
}

// spawn runs do in a goroutine. A panic there is raised again under Bubble Tea, which restores the terminal.
func (m *model) spawn(do func() finished) tea.Cmd {
	m.working.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				trace := fmt.Sprintf("%v\n%s", cause, debug.Stack())
				m.inbox.post(finished(func() tea.Cmd { panic(trace) }))
			}
		}()
		m.inbox.post(do())
	})
	return nil
}

func (m *model) end(total cache.Total, err error) tea.Cmd {
	took := time.Since(m.work.since)
	m.work, m.question = nil, nil
	interrupted := errors.Is(err, context.Canceled)
	if interrupted {
		m.transcript.Print(m.transcript.Note(m.theme().Warn, "Interrupted.")...)
	} else {
		m.fail(err)
	}
	m.transcript.End(total, took)
	if err != nil || m.quitting {
		m.reclaim()
	}
	// What came too late to steer is sent as a prompt of its own.
	for _, p := range slices.Backward(m.s.Unsteer()) {
		m.queue = slices.Insert(m.queue, 0, p.Text)
	}
	var cmds []tea.Cmd
	for len(m.queue) > 0 && m.work == nil && m.inline == nil {
		next := m.queue[0]
		m.queue = m.queue[1:]
		cmds = append(cmds, m.submit(next, false))
	}
	if m.work == nil {
		m.reclaim()
		m.suggest()
		if !interrupted && (m.unfocused || took > worthABell) {
			cmds = append(cmds, m.ring("stet has finished"))
		}
	}
	return tea.Batch(cmds...)
}

func (m *model) suggest() {
	if m.opts.Suggest != nil && (m.editor.Empty() || m.editor.Value() == m.offered) {
		hint, prompt := m.opts.Suggest()
		m.hint = hint
		m.editor.SetValue(prompt)
	}
}

func (m *model) ring(text string) tea.Cmd {
	if !m.s.Config.Notify {
		return nil
	}
	return tea.Batch(tea.Raw("\a"), tea.SendNotification(tea.Notification{Title: "stet", Body: text, OnlyWhenUnfocused: true}))
}

func (m *model) interrupt() {
	for _, cancel := range m.asides {
		cancel()
	}
	if m.asides, m.question = nil, nil; m.work != nil {
		m.work.cancel()
	}
}

// reclaim returns the messages that are waiting to the editor.
func (m *model) reclaim() {
	var texts []string
	for _, p := range m.s.Unsteer() {
		texts = append(texts, p.Text)
	}
	m.restore(strings.Join(append(texts, m.queue...), "\n"))
	m.queue = nil
}

// restore puts text in the editor, before whatever is there.
func (m *model) restore(text string) {
	if text != "" {
		m.editor.SetValue(strings.TrimSuffix(text+"\n"+m.editor.Value(), "\n"))
	}
}

func (m *model) quit(string) tea.Cmd {
	m.interrupt()
	m.screens, m.inline = nil, nil
	m.quitting = true
	return nil
}

func (m *model) compact(focus string) tea.Cmd {
	return m.begin(false, func(ctx context.Context) (cache.Total, error) { return m.s.Compact(ctx, focus) })
}

func (m *model) aside(question string) tea.Cmd {
	if question == "" {
		m.say("Usage: /btw QUESTION")
		return nil
	}
	ctx, cancel := context.WithCancel(m.ctx)
	m.asides = append(m.asides, cancel)
	return m.spawn(func() finished {
		defer cancel()
		answer, err := m.s.SideQuestion(ctx, question)
		return func() tea.Cmd {
			if t := m.transcript; !errors.Is(err, context.Canceled) && !m.fail(err) {
				t.Print(slices.Concat(t.Divider("btw: "+plain.Line(question, 200)), markdown.Render(answer, t.Width, t.Theme),
					t.Divider("the conversation is as it was"))...)
			}
			return nil
		}
	})
}

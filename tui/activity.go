package tui

import (
	"cmp"
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/session/command"
	"stet/session/input"
)

// worthABell is how long work must have taken for the person to have looked away.
const worthABell = 15 * time.Second

// activity is what the queue is running, as far as the screen has heard.
type activity struct {
	since    time.Time     // when the lengthy work began; zero if there is none
	running  int           // inputs of every kind
	awaited  int           // commands whose outcome is about to show
	begun    int           // how many of those there have been
	patience time.Duration // how long keys wait for the last of them
}

func (a activity) lengthy() bool { return !a.since.IsZero() }

// patienceWith is the longest that keys wait for an input's outcome, such as its dialog, which they may be meant for.
func patienceWith(began command.Began) time.Duration {
	invocation, _ := began.Input.(command.Invocation)
	_, isShell := began.Input.(input.Shell)
	switch {
	case began.Timing == command.Lengthy, isShell, invocation.Command.Name == "btw":
		return 0
	case invocation.Command.Name == "model": // it may wait for a server, and typing must go on meanwhile
		return briefly
	}
	return 2 * time.Second
}

func (m *model) progress(p command.Progress) tea.Cmd {
	switch p := p.(type) {
	case command.Began:
		m.activity.running++
		if p.Timing == command.Lengthy {
			m.activity.since = time.Now()
		}
		if patience := patienceWith(p); patience > 0 {
			m.activity.awaited++
			m.activity.begun++
			m.activity.patience = patience
		}
	case command.Finished:
		m.activity.running--
		if patienceWith(p.Began) > 0 {
			m.activity.awaited--
		}
		return m.finished(p)
	case command.Returned:
		m.composer.restore(p.Inputs...)
		m.composer.hint = cmp.Or(p.Why, m.composer.hint)
	case command.Panicked:
		panic(p.Trace) // under Bubble Tea, which restores the terminal
	}
	return nil
}

func (m *model) finished(done command.Finished) tea.Cmd {
	interrupted := errors.Is(done.Err, context.Canceled)
	if done.Err != nil && !interrupted && !errors.Is(done.Err, command.ErrDismissed) {
		m.display.problem(done.Problem)
	}
	if done.Timing == command.InTurn && done.Idle && done.Err == nil {
		m.composer.offerSuggestion()
	}
	if done.Timing != command.Lengthy {
		return nil
	}
	m.board = nil
	took := time.Since(m.activity.since)
	m.activity.since = time.Time{}
	if interrupted {
		m.transcript.Print(m.transcript.Note(m.transcript.Theme.Warn, "Interrupted.")...)
	} else if _, isPrompt := done.Input.(input.Prompt); isPrompt && done.Err != nil && done.Answer.Kept {
		m.composer.hint = "Send a prompt to go on from here, or /retry to start the turn again"
	}
	m.transcript.End(done.Answer.Total, took)
	if !done.Idle {
		return nil
	}
	if done.Err == nil {
		m.composer.offerSuggestion()
	}
	if !interrupted && (m.unfocused || took > worthABell) {
		return m.ring("stet has finished")
	}
	return nil
}

func (m *model) ring(text string) tea.Cmd {
	if !m.opts.Notify || text == "" {
		return nil
	}
	return tea.Batch(tea.Raw("\a"), tea.SendNotification(tea.Notification{Title: "stet", Body: text, OnlyWhenUnfocused: true}))
}

package session

import (
	"context"
	"fmt"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/session/input"
	"stet/session/notice"
	"stet/store"
	"stet/tools"
)

// Shell runs the person's own command. The model sees it and its output with the next request.
func (s *Session) Shell(ctx context.Context, line input.Shell) error {
	return s.work(ctx, func(ctx context.Context, c *conversation) error {
		if err := c.main.calls.closeOpen(); err != nil {
			return err
		}
		if err := c.main.calls.storeJobChanges(false); err != nil {
			return err
		}
		s.runShell(ctx, c, line, "The person ran this command themselves.")
		return c.storeShellLines()
	})
}

// ShellBeside is Shell while a turn is under way. The command is stored before the turn's next step or, if none follows,
// after the turn.
func (s *Session) ShellBeside(ctx context.Context, line input.Shell) error {
	ctx, end, err := s.operations.begin(ctx, false)
	if err != nil {
		return err
	}
	defer end()
	s.runShell(ctx, s.conversation(), line, "The person ran this command themselves while you worked, so perhaps before your latest calls.")
	s.operations.whenFree(func() {
		c := s.conversation()
		if err := c.storeShellLines(); err != nil {
			c.reporter.warn("Your command could not be stored, so the model has not seen it: " + err.Error())
		}
	})
	return nil
}

// runShell runs a command without touching the branch, and leaves it to be stored.
func (s *Session) runShell(ctx context.Context, c *conversation, line input.Shell, intro string) {
	run := c.main.copy.Tools
	id, command := fmt.Sprint("shell-", s.shellLines.started.Add(1)), run.Redact(plain.Valid(line.Command))
	c.reporter.emit(event.ShellStarted{ID: id, Command: command})
	out := run.Shell(ctx, tools.Caller{
		Output:  func(tail string) { c.reporter.emit(event.Printed{CallID: id, Tail: tail}) },
		Changed: s.shellLines.begin(), Screen: c.reporter.client.Screen, JobEnded: c.reporter.jobEnded,
	}, line.Command)
	text := notice.Wrap(intro) + "\n" + notice.Defuse("$ "+command+"\n"+out.Text)
	body := &store.Body{Input: &llm.Input{Context: text}, Command: command, Effect: &out.Effect}
	c.reporter.emit(event.ShellEnded{ID: id, Node: shellNode(body, false), Body: body, Seen: out.Seen})
	s.shellLines.end(body)
}

func shellNode(body *store.Body, midturn bool) *store.Node {
	return &store.Node{Kind: store.KindNotice, Title: "!" + body.Command, Midturn: midturn}
}

// storeShellLines stores the person's finished commands as turns of their own.
func (c *conversation) storeShellLines() error {
	if c.main.env.shellLines.first() == nil {
		return nil
	}
	if err := c.main.calls.closeOpen(); err != nil {
		return err
	}
	c.forgetJumps()
	defer c.trimCheckpoints()
	return c.main.calls.storeShellLines(false)
}

func (r *callRunner) storeShellLines(midturn bool) error {
	for body := r.env.shellLines.first(); body != nil; body = r.env.shellLines.first() {
		if err := r.appendWithChanges(shellNode(body, midturn), body); err != nil {
			return err
		}
		r.env.shellLines.dropFirst()
	}
	return nil
}

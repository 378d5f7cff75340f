package command

import (
	"context"
	"strings"
	"time"

	"stet/internal/text/plain"
	"stet/session/report"
)

func fork(_ context.Context, c *Call) error {
	from := c.Session.Tree().ID
	if err := c.Session.Fork(); err != nil {
		return err
	}
	c.Show(Divider("forked from " + from + " into session " + c.Session.Tree().ID))
	return nil
}

func newSession(_ context.Context, c *Call) error {
	if err := c.Session.New(); err != nil {
		return err
	}
	c.Show(Divider("new session"))
	return nil
}

func resume(ctx context.Context, c *Call) error {
	enter := func(ref string) error {
		if err := c.Session.Resume(ref); err != nil {
			return err
		}
		c.Show(Resumed{})
		return nil
	}
	if c.Args != "" {
		return enter(c.Args)
	}
	sessions := c.Session.Project().OtherSessions()
	if len(sessions) == 0 {
		c.Show(Note("This folder has no other session."))
		return nil
	}
	var rows []Row
	for _, s := range sessions {
		facts := []string{report.Span(time.Since(s.Updated)) + " ago", plain.Count(s.Prompts, "prompt"), report.Cost(s.Total()), s.ID}
		rows = append(rows, row(plain.Line(report.Title(s), 50), strings.Join(facts, " · ")))
	}
	return c.pick(ctx, "Resume", rows, 0, func(i int) error { return enter(sessions[i].ID) })
}

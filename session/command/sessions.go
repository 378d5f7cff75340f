package command

import (
	"context"
	"errors"
	"time"

	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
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

func rename(_ context.Context, c *Call) error {
	tree := c.Session.Tree()
	switch {
	case c.Args != "":
		err := tree.Rename(c.Session.Project().Redact(c.Args))
		return c.noteUnless(err, "This session is now “"+tree.Title()+"”.")
	case tree.Title() == "":
		return c.usage()
	}
	c.Show(Note("This session is “" + tree.Title() + "”. /rename TITLE changes that."))
	return nil
}

// Resume is a change to the stored session that a reference names, as an input.
func Resume(ref string) Invocation {
	return Invocation{Command: Command{Name: "resume", Run: func(_ context.Context, c *Call) error { return c.enter(ref) }}}
}

func (c *Call) enter(ref string) error {
	if err := c.Session.Resume(ref); err != nil {
		return err
	}
	c.Show(Resumed{})
	return nil
}

// Sessions offers stored sessions to search and choose from. The one chosen is submitted with Resume.
type Sessions struct {
	List  []store.Summary // never empty
	Query string
}

func (Sessions) output() {}

// resume goes to the session that its argument names. Any other argument is words to search for.
func resume(_ context.Context, c *Call) error {
	var unknown error
	if c.Args != "" {
		unknown = c.enter(c.Args)
		if !errors.Is(unknown, store.ErrNoSession) || !c.queue.hasScreen() {
			return unknown
		}
	}
	sessions := c.Session.Project().OtherSessions()
	switch {
	case len(sessions) == 0:
		return c.noteUnless(unknown, "This folder has no other session.")
	case c.queue.hasScreen():
		c.Show(Sessions{sessions, c.Args})
		return nil
	}
	var rows []Row
	for _, s := range sessions {
		rows = append(rows, row(plain.Line(report.Title(s), 50), report.Facts(s, time.Now())))
	}
	c.list("Sessions (/resume ID goes to one)", rows)
	return nil
}

// hasScreen reports whether the front end can show the views that fill a screen.
func (q *Queue) hasScreen() bool { return q.front.Watch != nil }

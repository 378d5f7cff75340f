package command

import (
	"context"
	"strings"

	"stet/store"
)

func bring(ctx context.Context, c *Call) (err error) {
	var end store.ID
	if c.Args != "" {
		if end, err = c.Session.Tree().Find(strings.TrimPrefix(c.Args, "#")); err != nil {
			return err
		}
	}
	return c.bringFrom(ctx, end)
}

// bringKey chooses, in a jump's question, to bring a summary along.
const bringKey = "s"

func (c *Call) bringAlong(ctx context.Context, jumped Jumped) error {
	if !jumped.brings {
		return nil
	}
	return c.bringFrom(ctx, jumped.Plan.From)
}

func (c *Call) bringFrom(ctx context.Context, end store.ID) error {
	summary, err := c.Session.Bring(ctx, end)
	c.spent = summary.Total
	return c.noteUnless(err, summary.Text)
}

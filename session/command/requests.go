package command

import "context"

// These commands send a request of their own to the model.

func compact(ctx context.Context, c *Call) (err error) {
	c.spent, err = c.Session.Compact(ctx, c.Args)
	return err
}

func sideQuestion(ctx context.Context, c *Call) error {
	if c.Args == "" {
		return c.usage()
	}
	answer, err := c.Session.SideQuestion(ctx, c.Args)
	if err == nil {
		c.Show(SideAnswer{c.Args, answer})
	}
	return err
}

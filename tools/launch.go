package tools

import (
	"context"
	"fmt"
	"os/exec"

	"stet/tools/permit"
	"stet/tools/shell"
)

// execute starts a command that has been permitted, and waits for it unless it is to be a job.
func (c call) execute(ctx context.Context, args bashArgs, d permit.Decision) (Outcome, error) {
	run := func() (Outcome, error) {
		g := c.newGuard(args.Command, d)
		process, err := c.keeper.Start(shell.Env(c.opts.KeyVars), func(env []string) (*exec.Cmd, error) {
			return g.command(env, false)
		})
		if err != nil {
			return Outcome{}, fmt.Errorf("the command could not start: %w", err)
		}
		j := &job{Process: process, command: args.Command, guard: g}
		if args.Background {
			return c.background(j, args.Timeout), nil
		}
		return c.foreground(ctx, j, timeoutOf(args.Timeout))
	}
	// What a job changes later lies in no window that a checkpoint could bracket.
	if d.ReadOnly || args.Background {
		return run()
	}
	return c.track(ctx, nil, run)
}

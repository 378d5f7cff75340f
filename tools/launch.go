package tools

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"stet/tools/permit"
	"stet/tools/sandbox"
	"stet/tools/shell"
	"stet/tools/watch"
)

// execute starts a command that has been permitted, and waits for it unless it is to be a job.
func (c call) execute(ctx context.Context, args bashArgs, d permit.Decision) (Outcome, error) {
	run := func() (Outcome, error) {
		j := &job{command: args.Command, guard: c.newGuard(args.Command, d)}
		// Watching would keep sudo from working, so it is only for the sandbox, where sudo does not work anyway.
		err := c.launch(ctx, j, j.guard.confined() && watch.Available() == nil)
		if errors.Is(err, watch.ErrUnavailable) {
			err = c.launch(ctx, j, false)
		}
		if err != nil {
			return Outcome{}, fmt.Errorf("the command could not start: %w", err)
		}
		defer j.connections.release()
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

// launch gives a job its process.
func (c call) launch(ctx context.Context, j *job, watched bool) (err error) {
	if !watched {
		j.guard.offerEnvFiles(ctx)
	}
	if j.connections, err = j.guard.openConnections(ctx, watched); err != nil {
		return err
	}
	start := (*exec.Cmd).Start
	if watched {
		start = func(cmd *exec.Cmd) error {
			return watch.Start(cmd, watch.Options{Handle: j.handle, Reads: true, Wrappers: sandbox.Wrappers(), Ended: j.connections.end})
		}
	}
	j.Process, err = c.supervisor.StartWith(start, shell.Env(c.opts.KeyVars), func(env []string) (*exec.Cmd, error) {
		return j.guard.command(append(env, j.connections.env()...), watched)
	})
	if err != nil {
		j.connections.end()
	} else if !watched {
		j.AfterGone(j.connections.end)
	}
	return err
}

// handle decides on a system call of the job's.
func (j *job) handle(ctx context.Context, e *watch.Event) watch.Reply {
	if reply := j.guard.decide(ctx, e); !reply.Continues() {
		return reply
	}
	return j.connections.handle(ctx, e)
}

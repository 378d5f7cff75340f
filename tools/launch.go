package tools

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"stet/tools/permit"
	"stet/tools/shell"
	"stet/tools/watch"
)

// execute starts a command that has been permitted, and waits for it unless it is to be a job.
func (c call) execute(ctx context.Context, args bashArgs, d permit.Decision) (Outcome, error) {
	c.AwaitWarm()
	j := &job{command: args.Command, guard: c.newGuard(args.Command, d), began: time.Now()}
	worthScanning := !d.ReadOnly && !args.Background
	// Watching would keep sudo from working, so it is only for the sandbox, where sudo does not work anyway.
	err := c.launch(ctx, j, j.guard.confined() && watch.Available() == nil, worthScanning)
	if errors.Is(err, watch.ErrUnavailable) {
		err = c.launch(ctx, j, false, worthScanning)
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("the command could not start: %w", err)
	}
	defer j.connections.release()
	if args.Background {
		return c.background(ctx, j, args.Timeout), nil
	}
	defer func() {
		if !j.moved { // a scan would end here
			c.remarkUnrecorded(j.recording.Flush())
		}
	}()
	return c.foreground(ctx, j, timeoutOf(args.Timeout))
}

// launch gives a job its process.
func (c call) launch(ctx context.Context, j *job, watched, worthScanning bool) (err error) {
	if !watched && !worthScanning && j.guard.deletes {
		if err := c.obey(ctx, c.opts.Policy.Unsaved("", "here no checkpoint holds what a background job deletes"), j.command, ""); err != nil {
			return err
		}
	}
	if !watched {
		j.guard.offerEnvFiles(ctx)
	}
	if j.connections, err = j.guard.openConnections(ctx, watched); err != nil {
		return err
	}
	if j.recording, err = c.startRecording(ctx, watched, worthScanning); err != nil {
		j.connections.end()
		return err
	}
	connections, recording := j.connections, j.recording
	end := func() {
		connections.end()
		_ = recording.Close() // what fails is listed as skipped
	}
	start := (*exec.Cmd).Start
	if watched {
		calls := watch.Options{Handle: j.handle, Ended: end}
		if c.standbys.run(j, calls) {
			return nil
		}
		start = c.watchedStart(calls)
	}
	build := func(env []string) (*exec.Cmd, error) {
		return j.guard.command(append(env, j.connections.env()...), watched)
	}
	if c.personal && c.Screen != nil {
		j.Process, err = c.supervisor.StartOn(c.Screen, shell.TerminalEnv(listOf(c.opts.KeyVars), listOf(c.opts.Env)...), build)
	} else {
		j.Process, err = c.supervisor.StartWith(start, c.environ(), build)
	}
	if err != nil {
		end()
	} else if !watched {
		j.AfterGone(j.connections.end)
	}
	return err
}

// watchedStart starts a process in the sandbox with its calls reported.
func (x *Executor) watchedStart(calls watch.Options) func(*exec.Cmd) error {
	calls.Reads, calls.Wrappers = true, x.opts.Sandbox.Wrappers()
	return func(cmd *exec.Cmd) error { return watch.Start(cmd, calls) }
}

// handle decides on a system call of the job's.
func (j *job) handle(ctx context.Context, e *watch.Event) watch.Reply {
	if reply := j.guard.decide(ctx, e); !reply.Continues() {
		return reply
	}
	j.makeMovable(e)
	if reply := j.record(ctx, e); !reply.Continues() {
		return reply
	}
	return j.connections.handle(ctx, e)
}

package tools

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"stet/store/checkpoint"
	"stet/tools/permit"
	"stet/tools/shell"
)

type jobArgs struct {
	Action  string  `json:"action" jsonschema:"enum=output,enum=wait,enum=kill"`
	ID      int     `json:"id" also:"job job_id bash_id shell_id task_id"`
	Timeout float64 `json:"timeout,omitempty"`
}

// job is a command with all that goes with it. It has a number once it runs in the background.
type job struct {
	*shell.Process
	recording   checkpoint.Recording
	command     string
	guard       *guard
	connections *connections
	began       time.Time

	lent     bool        // it has had the person's screen while its call waited
	moved    bool        // to the background, by the person
	stopped  atomic.Bool // by the person
	reported atomic.Bool // a result has told the model of its end

	attended sync.RWMutex // read-locked by the calls whose result would report its end
}

// exited reports whether the command itself has ended. What it started may run on.
func (j *job) exited() bool {
	select {
	case <-j.Exited:
		return true
	default:
		return false
	}
}

// stopForPerson ends the job. One that has ended by itself keeps its exit code as its outcome.
func (j *job) stopForPerson() {
	if j.Running() {
		j.stopped.Store(true)
	}
	j.Stop()
}

func (j *job) failed() bool    { return j.exited() && j.ExitCode() != 0 }
func (j *job) succeeded() bool { return j.exited() && j.ExitCode() == 0 }

func (c call) job(ctx context.Context, args jobArgs) (out Outcome, err error) {
	j, err := c.jobs.find(args.ID)
	if err != nil {
		return out, err
	}
	if _, err := c.permit(ctx, permit.Other, args.Action); err != nil {
		return out, err
	}
	j.attended.RLock()
	defer j.attended.RUnlock()
	var cutShort string
	switch args.Action {
	case "output":
	case "kill":
		j.Stop()
	case "wait":
		err = c.follow(ctx, j, j.Done, timeoutOf(args.Timeout))
		if errors.Is(err, errTimeout) || errors.Is(err, errRetrying) {
			err = nil
		} else if errors.Is(err, errMoved) {
			err, cutShort = nil, "[the user ended the wait; do not wait again unless nothing else is left to do]"
		}
	default:
		return out, errors.New("action must be output, wait or kill")
	}
	out = c.jobOutcome(ctx, args.ID, j, "")
	out.Text, out.Failed = joinLines(out.Text, cutShort), out.Failed && args.Action != "kill"
	return out, err
}

// jobOutcome gives a job's new output and its state, with the ports that it is known to listen on.
func (c call) jobOutcome(ctx context.Context, id int, j *job, ports string) (out Outcome) {
	// The state comes first, so that no output can follow the report of an exit.
	state, failed := "running", false
	if ports != "" {
		state += ", listening on " + ports
	}
	if j.Terminal != nil && j.Terminal.Waiting() {
		state = "waiting for the user's input"
	}
	if !j.Running() {
		j.finish(ctx)
		state, failed = fmt.Sprint("exit ", j.ExitCode()), j.ExitCode() != 0
		if j.stopped.Load() {
			state = "stopped by the user"
		}
		j.reported.Store(true)
	}
	out = c.output(j)
	out.Effect.Summary, out.Failed = state, failed
	out.Text = joinLines(out.Text, fmt.Sprintf("[job %d: %s]", id, state))
	j.connections.report(&out)
	j.guard.report(&out)
	return out
}

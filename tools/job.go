package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"stet/store/checkpoint"
	"stet/tools/permit"
	"stet/tools/shell"
)

type jobArgs struct {
	Action  string  `json:"action" jsonschema:"enum=output,enum=wait,enum=kill"`
	ID      int     `json:"id" also:"job job_id bash_id shell_id task_id"`
	Timeout float64 `json:"timeout,omitempty"`
}

// Job describes a background command.
type Job struct {
	ID       int
	Command  string
	Running  bool
	ExitCode int
}

type job struct {
	*shell.Process
	recording   checkpoint.Recording
	command     string
	guard       *guard
	connections *connections
}

// jobs are numbered from 1.
type jobs struct {
	mu  sync.Mutex
	all []*job
}

func (js *jobs) add(j *job) (id int) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.all = append(js.all, j)
	return len(js.all)
}

func (js *jobs) list() []*job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return slices.Clone(js.all)
}

func (js *jobs) running() int {
	return len(slices.DeleteFunc(js.list(), func(j *job) bool { return !j.Running() }))
}

// Jobs lists the background commands, finished ones too.
func (x *Executor) Jobs() (list []Job) {
	for i, j := range x.jobs.list() {
		entry := Job{ID: i + 1, Command: x.clean(j.command), Running: j.Running()}
		if !entry.Running {
			entry.ExitCode = j.ExitCode()
		}
		list = append(list, entry)
	}
	return list
}

// keep makes a job of a process that runs on, and gives its number.
func (c call) keep(j *job) int {
	c.finishing.Go(func() {
		<-j.Done
		j.finish(c.lifetime)
	})
	return c.jobs.add(j)
}

// failed reports whether the command itself has ended badly.
func (j *job) failed() bool {
	select {
	case <-j.Exited:
		return j.ExitCode() != 0
	default:
		return false
	}
}

func (c call) job(ctx context.Context, args jobArgs) (out Outcome, err error) {
	all := c.jobs.list()
	if args.ID < 1 || args.ID > len(all) {
		return out, fmt.Errorf("there is no job %d; %d have been started, and jobs end when stet exits", args.ID, len(all))
	}
	if _, err := c.permit(ctx, permit.Other, args.Action); err != nil {
		return out, err
	}
	j := all[args.ID-1]
	switch args.Action {
	case "output":
	case "kill":
		j.Stop()
	case "wait":
		err = c.follow(ctx, j, j.Done, timeoutOf(args.Timeout))
		if errors.Is(err, errTimeout) {
			err = nil
		}
	default:
		return out, errors.New("action must be output, wait or kill")
	}
	out = c.jobOutcome(ctx, args.ID, j, "")
	out.Failed = out.Failed && args.Action != "kill"
	return out, err
}

// jobOutcome gives a job's new output and its state, with the ports that it is known to listen on.
func (c call) jobOutcome(ctx context.Context, id int, j *job, ports string) (out Outcome) {
	// The state comes first, so that no output can follow the report of an exit.
	state, failed := "running", false
	if ports != "" {
		state += ", listening on " + ports
	}
	if !j.Running() {
		j.finish(ctx)
		state, failed = fmt.Sprint("exit ", j.ExitCode()), j.ExitCode() != 0
	}
	out = c.output(j)
	out.Effect.Summary, out.Failed = state, failed
	out.Text = joinLines(out.Text, fmt.Sprintf("[job %d: %s]", id, state))
	j.connections.report(&out)
	j.guard.report(&out)
	return out
}

// RunningJobs counts the background commands that have not ended.
func (x *Executor) RunningJobs() int { return x.jobs.running() }

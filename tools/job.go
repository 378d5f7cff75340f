package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"stet/store/checkpoint"
	"stet/store/effect"
	"stet/tools/permit"
	"stet/tools/shell"
)

type jobArgs struct {
	Action  string  `json:"action" jsonschema:"enum=output,enum=wait,enum=kill"`
	ID      int     `json:"id"`
	Timeout float64 `json:"timeout,omitempty" jsonschema_description:"Seconds to wait, default 120"`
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

// background keeps a process as a job, with no time limit unless one is given.
func (c call) background(j *job, seconds float64) Outcome {
	if seconds > 0 {
		go func() {
			select {
			case <-j.Done:
			case <-time.After(timeoutOf(seconds)):
				j.Stop()
			}
		}()
	}
	name := fmt.Sprint("job ", c.keep(j))
	return Outcome{Text: "started " + name, Effect: effect.Record{Summary: name}}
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
	// The state comes first, so that no output can follow the report of an exit.
	state, failed := "running", false
	if !j.Running() {
		j.finish(ctx)
		state, failed = fmt.Sprint("exit ", j.ExitCode()), j.ExitCode() != 0 && args.Action != "kill"
	}
	out = c.output(j)
	out.Effect.Summary, out.Failed = state, failed
	out.Text = joinLines(out.Text, fmt.Sprintf("[job %d: %s]", args.ID, state))
	j.connections.report(&out)
	j.guard.report(&out)
	return out, err
}

// RunningJobs counts the background commands that have not ended.
func (x *Executor) RunningJobs() int { return x.jobs.running() }

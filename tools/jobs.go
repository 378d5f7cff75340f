package tools

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"stet/tools/lean"
	"stet/tools/shell"
)

// Job describes a background command.
type Job struct {
	ID       int
	Command  string
	Began    time.Time
	Ended    time.Time // zero while it is Running
	Running  bool
	ExitCode int
	Printed  int64 // bytes so far

	Terminal bool // its command still runs on one, and so can be given the person's screen
	Waiting  bool // for that
	Moved    bool // to the background, by the person
	Stopped  bool // by the person
	Reported bool // a result has told the model of its end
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

func (js *jobs) find(id int) (*job, error) {
	all := js.list()
	if id < 1 || id > len(all) {
		return nil, fmt.Errorf("there is no job %d; %d have been started, and jobs end when stet exits", id, len(all))
	}
	return all[id-1], nil
}

func (js *jobs) running() int {
	return len(slices.DeleteFunc(js.list(), func(j *job) bool { return !j.Running() }))
}

// keep makes a job of a process that runs on, and gives its number.
func (c call) keep(j *job) int {
	id := c.jobs.add(j)
	c.finishing.Go(func() {
		<-j.Done
		j.finish(c.lifetime)
		if j.moved {
			_ = j.recording.Flush() // what fails is listed as skipped
		}
		j.attended.Lock()
		ended := c.describeJob(id, j)
		j.attended.Unlock()
		if c.JobEnded != nil && !ended.Reported && !ended.Stopped && c.lifetime.Err() == nil {
			c.JobEnded(ended)
		}
	})
	return id
}

// Jobs lists the background commands, finished ones too.
func (x *Executor) Jobs() (list []Job) {
	for i, j := range x.jobs.list() {
		list = append(list, x.describeJob(i+1, j))
	}
	return list
}

func (x *Executor) describeJob(id int, j *job) Job {
	entry := Job{
		ID: id, Command: x.clean(j.command), Began: j.began, Running: j.Running(), Printed: j.Output.Total(),
		Moved: j.moved, Stopped: j.stopped.Load(), Reported: j.reported.Load(),
	}
	if j.Terminal != nil {
		entry.Terminal, entry.Waiting = !j.exited(), j.Terminal.Waiting()
	}
	if !entry.Running {
		entry.ExitCode, entry.Ended = j.ExitCode(), j.Ended()
	}
	return entry
}

// RunningJobs counts the background commands that have not ended.
func (x *Executor) RunningJobs() int { return x.jobs.running() }

// JobPorts gives the TCP ports on which a job listens.
func (x *Executor) JobPorts(id int) []uint16 {
	if j, err := x.jobs.find(id); err == nil && j.Running() {
		return j.Listening()
	}
	return nil
}

// JobLog gives the last lines that a job has printed, without secrets. The model still gets all that it has not seen.
func (x *Executor) JobLog(id, lines int) (string, error) {
	j, err := x.jobs.find(id)
	if err != nil {
		return "", err
	}
	return x.clean(lean.Screen(x.Redact(j.Output.Log()), lines)), nil
}

// LendToJob gives one of the person's jobs their screen, until it ends or they suspend it.
func (x *Executor) LendToJob(ctx context.Context, id int, screen shell.Screen) error {
	j, err := x.jobs.find(id)
	if err != nil {
		return err
	}
	if j.Terminal == nil || screen == nil {
		return fmt.Errorf("job %d has no terminal; only your own ! commands have one", id)
	}
	if j.exited() {
		return fmt.Errorf("the command of job %d has ended", id)
	}
	screen.Lend(ctx, x.clean(j.command), j.Terminal)
	return nil
}

// StopJob ends a job for the person, and waits until it has.
func (x *Executor) StopJob(id int) error {
	j, err := x.jobs.find(id)
	if err != nil {
		return err
	}
	if !j.Running() {
		return fmt.Errorf("job %d has ended already", id)
	}
	j.stopForPerson()
	return nil
}

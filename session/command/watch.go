package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
	"stet/store"
	"stet/tools"
)

// Subject is what a front end can follow as it goes on.
type Subject int

// The subjects.
const (
	Jobs Subject = iota
	Agents
)

// logLines is how much of a job's output is shown where it cannot be followed.
const logLines = 100

func jobs(ctx context.Context, c *Call) error {
	project := c.Session.Project()
	if verb, number, ok := strings.Cut(c.Args, " "); ok {
		id, err := strconv.Atoi(strings.TrimSpace(number))
		verb = strings.ToLower(verb)
		switch {
		case err == nil && (verb == "stop" || verb == "kill"):
			return c.noteUnless(project.StopJob(id), fmt.Sprintf("Stopped job %d.", id))
		case err == nil && verb == "fg":
			return project.LendToJob(ctx, id)
		}
		return c.usage()
	}
	var rows []Row
	all := project.Jobs()
	running := slices.IndexFunc(all, func(job tools.Job) bool { return job.Running })
	for _, job := range all {
		rows = append(rows, row(fmt.Sprint(job.ID, " ", JobState(job)), summary(job.Command, JobFigures(job, project.JobPorts(job.ID)))))
	}
	return c.watch(ctx, Jobs, "Background jobs", rows, running, func(id int) (string, error) { return project.JobLog(id, logLines) })
}

func agents(ctx context.Context, c *Call) error {
	runs := c.Session.Runs()
	running := slices.IndexFunc(runs, func(run session.Run) bool { return run.Running })
	var rows []Row
	for i, run := range runs {
		rows = append(rows, row(fmt.Sprint(i+1, " ", RunState(run)), summary(run.Nodes[0].Title, RunFigures(run))))
	}
	return c.watch(ctx, Agents, "Sub-agents", rows, running, func(number int) (string, error) {
		var steps []string
		for _, n := range runs[number-1].Nodes[1:] {
			if n.Title != "" {
				steps = append(steps, n.Title)
			}
		}
		return strings.Join(steps, "\n"), nil
	})
}

// watch has the front end follow the rows: from the one that the arguments name, or else the one at running, or else
// the last. If it cannot, they are listed, or the named one is with its detail.
func (c *Call) watch(ctx context.Context, subject Subject, title string, rows []Row, running int, detail func(number int) (string, error)) error {
	number, err := strconv.Atoi(c.Args)
	switch {
	case c.Args != "" && err != nil:
		return c.usage()
	case c.Args != "" && (number < 1 || number > len(rows)):
		return UsageError(fmt.Sprintf("there is no number %d among the %s; %d have been started", number, strings.ToLower(title), len(rows)))
	case len(rows) > 0 && c.queue.hasScreen():
		c.queue.front.Watch(ctx, subject, cmp.Or(number, running+1, len(rows)))
		return nil
	case number == 0:
		c.list(title, rows)
		return nil
	}
	c.list(title, rows[number-1:number])
	text, err := detail(number)
	return c.noteUnless(err, text)
}

func summary(label string, figures []string) string {
	return plain.Line(label, 160) + " · " + strings.Join(figures, " · ")
}

// JobState says in a word or two where a job stands.
func JobState(job tools.Job) string {
	switch {
	case job.Waiting:
		return "needs input"
	case job.Running:
		return "running"
	case job.Stopped:
		return "stopped"
	}
	return fmt.Sprint("exit ", job.ExitCode)
}

// JobFigures gives a job's ports and how long it has run.
func JobFigures(job tools.Job, ports []uint16) (parts []string) {
	for _, port := range ports {
		parts = append(parts, fmt.Sprint("localhost:", port))
	}
	if job.Running {
		job.Ended = time.Now()
	}
	return append(parts, report.Span(job.Ended.Sub(job.Began)))
}

// RunState says in a word where a run stands.
func RunState(run session.Run) string {
	switch {
	case run.Running:
		return "running"
	case run.Failed:
		return "stopped"
	}
	return "done"
}

// RunFigures gives a run's steps, time, cost and tokens.
func RunFigures(run session.Run) []string {
	steps := 0
	for _, n := range run.Nodes {
		if n.Kind == store.KindReply {
			steps++
		}
	}
	parts := []string{plain.Count(steps, "step"), report.Span(run.Took)}
	if run.Total.Priced > 0 {
		parts = append(parts, report.Cost(run.Total))
	}
	if run.Total.Requests > 0 {
		parts = append(parts, report.Counts(run.Total, " "))
	}
	return parts
}

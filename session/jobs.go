package session

import (
	"context"
	"fmt"

	"stet/internal/text/plain"
	"stet/session/event"
	"stet/session/notice"
	"stet/tools"
)

// Background makes a job of the person's running command or, if there is none, of each of the model's. It reports
// whether there was any, and does no I/O.
func (s *Session) Background() bool { return s.workspace.Copy.Tools.Background() }

// Jobs lists the background commands, finished ones too.
func (p Project) Jobs() []tools.Job { return p.s.workspace.Copy.Tools.Jobs() }

// JobPorts gives the TCP ports on which a job listens.
func (p Project) JobPorts(id int) []uint16 { return p.s.workspace.Copy.Tools.JobPorts(id) }

// JobLog gives the last lines that a job has printed, without secrets.
func (p Project) JobLog(id, lines int) (string, error) {
	return p.s.workspace.Copy.Tools.JobLog(id, lines)
}

// LendToJob gives one of the person's jobs the screen, until it ends or they suspend it.
func (p Project) LendToJob(ctx context.Context, id int) error {
	return p.s.workspace.Copy.Tools.LendToJob(ctx, id, p.s.reporter.client.Screen)
}

// StopJob ends a job. The model is told with its next step.
func (p Project) StopJob(id int) error { return p.s.workspace.Copy.Tools.StopJob(id) }

// jobEnded tells the person, who is otherwise left to wonder how a test in the background went.
func (r reporter) jobEnded(job tools.Job) {
	text := fmt.Sprintf("Job %d ended with exit %d (/jobs %[1]d shows its output): %[3]s", job.ID, job.ExitCode, plain.Line(job.Command, 80))
	if job.ExitCode != 0 {
		r.warn(text)
	} else {
		r.emit(event.Noted(text))
	}
}

// jobs tells of the end of those that the person has stopped or sent to the background, unless a result has.
func (b *briefer) jobs() (facts []notice.Fact) {
	for _, job := range b.copy.Tools.Jobs() {
		if job.Running || job.Reported || !job.Stopped && !job.Moved || job.Ended.Before(b.since) {
			continue
		}
		text := fmt.Sprintf("Job %d has ended with exit %d: ", job.ID, job.ExitCode)
		if job.Stopped {
			text = fmt.Sprintf("The person stopped job %d: ", job.ID)
		}
		// A resumed session counts its jobs from 1 again.
		facts = append(facts, notice.Fact{Topic: fmt.Sprint("job ", job.ID), Value: fmt.Sprint(job.Began.UnixMilli()), Text: text + plain.Line(job.Command, 80)})
	}
	return facts
}

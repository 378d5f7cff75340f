package tools

import (
	"context"
	"time"

	"stet/tools/permit"
	"stet/tools/toolinfo"
)

const checkTimeout = 30 * time.Minute

// Check runs a command of the person's on the model's work. It needs no approval to start, but runs the model's code,
// and so is confined as the model's own would be.
func (x *Executor) Check(ctx context.Context, caller Caller, command string) Outcome {
	return call{Executor: x, Caller: caller, tool: toolinfo.Bash}.answer(ctx, func(c call) (Outcome, error) {
		c.includeSecrets(command)
		d := c.judge(permit.Command, command)
		if d.Verdict == permit.Deny {
			return Outcome{}, c.obey(ctx, d, command, "")
		}
		return c.execute(ctx, bashArgs{Command: command, Timeout: checkTimeout.Seconds()}, d)
	})
}

// StopJobs ends the background commands.
func (x *Executor) StopJobs() {
	for _, j := range x.jobs.list() {
		j.stopForPerson()
	}
}

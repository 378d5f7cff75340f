package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"stet/tools/shell"
)

const (
	// A background command's call returns once it has been quiet for startQuiet after printing, and by startWait anyway.
	startQuiet, startWait = 300 * time.Millisecond, 2 * time.Second
	startPoll             = 50 * time.Millisecond
)

// background keeps a process as a job, with no time limit unless one is given. It says how the job has started,
// which spares the model a step to look.
func (c call) background(ctx context.Context, j *job, seconds float64) Outcome {
	if seconds > 0 {
		go func() {
			select {
			case <-j.Done:
			case <-time.After(timeoutOf(seconds)):
				j.Stop()
			}
		}()
	}
	j.attended.RLock()
	defer j.attended.RUnlock()
	id := c.keep(j)
	ports := awaitStart(ctx, j.Process)
	out := c.jobOutcome(ctx, id, j, strings.Trim(fmt.Sprint(ports), "[]"))
	out.Effect.Summary = fmt.Sprintf("job %d, %s", id, out.Effect.Summary)
	return out
}

// awaitStart waits until a process has printed, listened or ended, and gives the ports that it listens on.
func awaitStart(ctx context.Context, p *shell.Process) (ports []uint16) {
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	poll := time.NewTicker(startPoll)
	defer poll.Stop()
	printed, printedAt := int64(0), time.Time{}
	for {
		select {
		case <-p.Done:
			return nil
		case <-ctx.Done():
			return ports
		case <-poll.C:
		}
		if len(ports) > 0 { // a server has had a moment to say so
			return ports
		}
		ports = p.Listening()
		if total := p.Output.Total(); total > printed {
			printed, printedAt = total, time.Now()
		} else if printed > 0 && time.Since(printedAt) >= startQuiet {
			return ports
		}
	}
}

package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"stet/internal/text/redact"
	"stet/tools/lean"
	"stet/tools/permit"
)

const (
	defaultTimeout = 2 * time.Minute
	maxTimeout     = 24 * time.Hour
	maxCommand     = 120_000 // Linux takes no longer argument
	maxJobs        = 32
	maxPrinted     = 1 << 30
	notable        = 2 * time.Second       // a command's time is shown from here on
	probeEvery     = 20 * time.Millisecond // whether a command needs the screen
	liveEvery      = 100 * time.Millisecond
)

type bashArgs struct {
	Background bool    `json:"background,omitempty" also:"run_in_background is_background"`
	Command    string  `json:"command" also:"cmd script"`
	Timeout    float64 `json:"timeout,omitempty" also:"timeout_seconds" jsonschema_description:"Seconds, default 120"`
}

func timeoutOf(seconds float64) time.Duration {
	if seconds <= 0 {
		return defaultTimeout
	}
	return time.Duration(min(seconds, maxTimeout.Seconds()) * float64(time.Second))
}

func (c call) bash(ctx context.Context, args bashArgs) (out Outcome, err error) {
	c.includeSecrets(args.Command)
	switch {
	case strings.TrimSpace(args.Command) == "" || strings.Contains(args.Command, "\x00"):
		return Outcome{}, errors.New("command must not be empty or hold a NUL")
	case len(args.Command) > maxCommand:
		return Outcome{}, fmt.Errorf("command is over the limit of %d bytes; write the text to a file instead", maxCommand)
	case args.Background && c.jobs.running() >= maxJobs:
		return Outcome{}, fmt.Errorf("%d jobs are running, which is the limit; kill one first", maxJobs)
	case c.personal:
		return c.execute(ctx, args, permit.Decision{ReadOnly: permit.ReadOnly(args.Command)})
	case strings.Contains(args.Command, redact.Blank) && !permit.ReadOnly(args.Command):
		return Outcome{}, errBlank
	}
	d, err := c.permit(ctx, permit.Command, args.Command)
	if err != nil {
		return Outcome{}, err
	}
	out, err = c.execute(ctx, args, d)
	out.Effect.Paths = d.Reached
	return out, err
}

func (c call) foreground(ctx context.Context, j *job, timeout time.Duration) (out Outcome, err error) {
	defer j.guard.report(&out)
	defer j.connections.report(&out)
	defer func() { out.Seen = j.lent }()
	began := time.Now()
	ended := c.follow(ctx, j, j.Exited, timeout)
	if why, ok := errors.AsType[movedError](ended); ok {
		return c.moveToBackground(j, why), nil
	}
	if ended != nil {
		j.Stop()
	} else {
		j.connections.awaitAnswers(ctx)
	}
	took := time.Since(began) - j.guard.waited()
	j.finish(ctx)
	out = c.output(j)
	switch {
	case errors.Is(ended, errTimeout):
		return out, adviceError{"timed out", fmt.Sprintf("[killed after %s; give a longer timeout, or set background]", timeout)}
	case ended != nil:
		return out, ended
	}
	out.Effect.Summary = fmt.Sprint("exit ", j.ExitCode())
	out.Failed = j.ExitCode() != 0
	if out.Failed {
		out.Text = joinLines(out.Text, "["+out.Effect.Summary+"]")
	}
	if took >= notable {
		out.Effect.Summary += ", " + took.Round(time.Second).String()
	}
	if j.Running() {
		left := fmt.Sprint("what it left running is job ", c.keep(j))
		out.Text, out.Effect.Remarks = joinLines(out.Text, "["+left+"]"), joinLines(out.Effect.Remarks, left)
	}
	return out, nil
}

var errTimeout = errors.New("timed out")

// lend gives a command the person's screen, until it ends or they suspend it.
func (c call) lend(ctx context.Context, j *job) error {
	j.lent = true
	c.Screen.Lend(ctx, c.clean(j.command), j.Terminal)
	if j.exited() {
		return nil
	}
	return cmp.Or[error](ctx.Err(), errMoved)
}

// follow shows a process's output live until done is closed, or else says why it stopped waiting.
func (c call) follow(ctx context.Context, j *job, done <-chan struct{}, timeout time.Duration) error {
	deadline, live := time.NewTimer(timeout), time.NewTicker(liveEvery)
	began, waitedBefore := time.Now(), j.guard.waited()
	defer deadline.Stop()
	defer live.Stop()
	moved, leave := c.waits.enter(c.personal)
	defer leave()
	var probe <-chan time.Time // stays nil for the model, whose wait for the person's job lends it nothing
	if c.personal && j.Terminal != nil {
		probe = time.Tick(probeEvery)
	}
	start, shown := j.Output.Total(), int64(0)
	for {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-moved:
			return errMoved
		case <-deadline.C:
			// The time that the person takes to answer is not the command's.
			left := timeout + j.guard.waited() - waitedBefore - time.Since(began)
			if left <= 0 {
				return errTimeout
			}
			deadline.Reset(max(left, liveEvery))
		case <-probe:
			if j.Terminal.Waiting() {
				return c.lend(ctx, j)
			}
			continue
		case <-live.C:
		}
		if j.connections.startedRetrying() {
			return errRetrying
		}
		total := j.Output.Total()
		if total-start > maxPrinted {
			return adviceError{"stopped: too much output", fmt.Sprintf("[stopped: over the limit of %d GB of output]", maxPrinted>>30)}
		}
		if total == shown {
			continue
		}
		shown = total
		tail := lean.Screen(j.Output.Last(2048), 6)
		// Other editors give up without a terminal. Vim warns, pauses and then waits for ever.
		if strings.HasSuffix(tail, "Vim: Warning: Input is not from a terminal") {
			return adviceError{"stopped: an editor needs a terminal", "[stopped: there is no terminal for an editor; use edit or write]"}
		}
		if c.Output != nil {
			c.Output(c.clean(tail))
		}
	}
}

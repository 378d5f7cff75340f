package transcript

import (
	"cmp"
	"fmt"
	"time"

	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
	"stet/tui/theme"
)

// Beat is how often the live lines move.
const Beat = 125 * time.Millisecond

// Spinner is the sign of work at one moment.
func Spinner(now time.Time) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[now.UnixMilli()/Beat.Milliseconds()%int64(len(frames))])
}

// Moving reports whether a run is under way, which a side question can be while no turn is.
func (t *Transcript) Moving() bool { return len(t.runs) > 0 }

// Live draws what is unfinished, in at most height lines. since is when the work began, or zero if there is none.
func (t *Transcript) Live(height int, since, now time.Time) (lines []string) {
	spinner := t.Theme.Accent(Spinner(now))
	if thinking := t.reply.thinking.String(); t.reply.speaking {
		lines = t.reply.text.Tail(t.Width, t.Theme, height)
	} else if thinking != "" {
		last := plain.Valid(thinking[max(len(thinking)-4*t.Width, 0):])
		lines = theme.Wrap(t.Theme.Dim(t.Theme.Italic("∴ "+plain.Line(last, 4*t.Width))), t.Width)
		lines = lines[max(len(lines)-3, 0):]
	}
	if len(lines) > 0 && !t.reply.printed {
		lines = append([]string{""}, lines...)
	}
	// The gap that the finished lines will have, so that nothing jumps when they are printed.
	if len(t.calls)+len(t.runs) > 0 && (len(lines) > 0 || t.last != store.KindResult) {
		lines = append(lines, "")
	}
	for _, c := range t.calls {
		if c.title != "" {
			lines = append(lines, t.Call(spinner, c.title, report.Span(now.Sub(c.since))))
		}
		if c.tail != "" {
			lines = append(lines, t.quote(c.tail, outputLines)...)
		}
	}
	for _, r := range t.runs {
		lines = append(lines, t.Call(spinner, r.title, report.Counts(r.total, " ")))
		if r.doing != "" && 2*len(t.runs) < height {
			lines = append(lines, t.Theme.Dim(theme.Truncate("  └ "+plain.Line(r.doing, t.Width), t.Width)))
		}
	}
	switch {
	case !t.retryAt.IsZero():
		wait := max(t.retryAt.Sub(now)+time.Second-1, 0) / time.Second
		text := fmt.Sprintf("Retry %d of %d in %ds · Esc cancels · %s", t.retry.Attempt, t.retry.Of, wait, plain.Line(t.retry.Reason, t.Width))
		lines = append(lines, "", theme.Truncate(spinner+" "+t.Theme.Warn(text), t.Width))
	case !since.IsZero():
		text := fmt.Sprintf("%s · %s · Esc interrupts", plain.Line(cmp.Or(t.activity, "Waiting"), 60), now.Sub(since).Truncate(time.Second))
		lines = append(lines, "", theme.Truncate(spinner+" "+t.Theme.Dim(text), t.Width))
	}
	return lines[max(len(lines)-height, 0):]
}

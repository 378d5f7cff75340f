package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"stet/internal/config/keymap"
	"stet/internal/text/plain"
	"stet/session/report"
	"stet/tools/toolinfo"
	"stet/tui/theme"
)

// Beat is how often the live lines move.
const Beat = 125 * time.Millisecond

// Spinner is the sign of work at one moment.
func Spinner(now time.Time) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[now.UnixMilli()/Beat.Milliseconds()%int64(len(frames))])
}

// Moving reports whether a run or a command is under way, as a side question or the person's own can be while no turn is.
func (t *Transcript) Moving() bool { return len(t.runs)+len(t.shells) > 0 }

// Live draws what is unfinished, in at most height lines. since is when the work began, or zero if there is none
// or a panel has the keys.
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
	// The gaps are those that the finished lines will have, so that nothing jumps when they are printed.
	afterLookUp := t.lookUp && len(lines) == 0
	for _, c := range slices.Concat(t.calls, t.shells) {
		rows := t.liveCall(c, spinner, !since.IsZero(), now)
		if len(rows) > 0 && (!afterLookUp || !looksUp(c.tool)) {
			lines = append(lines, "")
		}
		lines, afterLookUp = append(lines, rows...), looksUp(c.tool)
	}
	if len(t.runs) > 0 {
		lines = append(append(lines, ""), t.liveRuns(spinner, height-progressRows, now)...)
	}
	switch {
	case !t.retryAt.IsZero():
		wait := max(t.retryAt.Sub(now)+time.Second-1, 0) / time.Second
		retry := fmt.Sprintf("Retry %d of %d in %ds", t.retry.Attempt, t.retry.Of, wait)
		text := Joined(retry, t.Keys.Hint(keymap.Interrupt, "cancels"), plain.Line(t.retry.Reason, t.Width))
		lines = append(lines, "", theme.Truncate(spinner+" "+t.Theme.Warn(text), t.Width))
	case !since.IsZero():
		lines = append(lines, "", theme.Truncate(spinner+" "+t.progress(now.Sub(since)), t.Width))
	}
	return lines[max(len(lines)-height, 0):]
}

// progressRows is the line that says what is going on, with the gap above it.
const progressRows = 2

// slowCommand is how long a command runs before the person is told that it can go on in the background.
const slowCommand = 3 * time.Second

func (t *Transcript) liveCall(c *call, spinner string, hints bool, now time.Time) (lines []string) {
	switch {
	case c.title == "":
	case c.ended != nil:
		lines = []string{t.Call(t.outcomeMark(c.ended.Failed), c.title, "")}
	default:
		hint := ""
		if c.tool == toolinfo.Bash && now.Sub(c.since) >= slowCommand && hints {
			hint = t.Keys.Hint(keymap.Background, "backgrounds it")
		}
		lines = []string{t.Call(spinner, c.title, Joined(report.Span(now.Sub(c.since)), hint))}
	}
	tail := slices.DeleteFunc(slices.Clone(c.tail), wordless)
	return slices.Concat(lines, t.arguments(c.arguments), t.aside(tail[max(len(tail)-outputLines-1, 0):]))
}

// bytesAToken turns what has streamed into tokens, until the provider has counted them.
const bytesAToken = 4

// progress says what the model is doing, for how long the work has gone on, and how much it has written.
func (t *Transcript) progress(elapsed time.Duration) string {
	written := ""
	if tokens := t.tally.output + (t.reply.bytes+t.reply.callBytes)/bytesAToken; tokens > 0 {
		written = "↓ " + report.Tokens(tokens) + " tokens"
	}
	activity, watch := cmp.Or(t.activity, "Waiting"), ""
	if t.activity == "" && len(t.shells) > 0 {
		activity = "Running"
	}
	if len(t.runs) > 0 {
		watch = t.Keys.Hint(keymap.Agents, "watches")
	}
	figures := Joined(elapsed.Truncate(time.Second).String(), written, watch, t.Keys.Hint(keymap.Interrupt, "interrupts"))
	return t.Theme.Accent(plain.Line(activity, 60)) + t.Theme.Dim(" · "+figures)
}

// Joined puts a dot between the parts that are not empty.
func Joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

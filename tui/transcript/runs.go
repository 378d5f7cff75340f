package transcript

import (
	"slices"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/session/report"
	"stet/store"
	"stet/tui/theme"
)

// run is a sub-agent or a side question. A sub-agent stays until its result is stored, which waits for those before it.
type run struct {
	event.RunStarted
	id           store.ID
	doing        string
	total        cache.Total
	since, until time.Time // until is zero while it works
	failed       bool
}

func (t *Transcript) run(id store.ID) *run {
	if i := slices.IndexFunc(t.runs, func(r *run) bool { return r.id == id }); i >= 0 {
		return t.runs[i]
	}
	return nil
}

// takeRun removes the sub-agent that a call started, if it started one.
func (t *Transcript) takeRun(callID string) *run {
	i := slices.IndexFunc(t.runs, func(r *run) bool { return r.CallID == callID })
	if i < 0 || callID == "" {
		return nil
	}
	r := t.runs[i]
	t.runs = slices.Delete(t.runs, i, i+1)
	return r
}

func (t *Transcript) handleRun(r *run, detail event.Detail, now time.Time) {
	switch d := detail.(type) {
	case event.Streamed:
		if retry, ok := d.Progress.(llm.Retry); ok {
			r.doing = "retrying: " + retry.Reason
		}
	case event.CallStarted:
		r.doing = titleOf(d.Call)
	case event.Compacting:
		r.doing = "compacting"
	case event.RunEnded:
		r.doing, r.until, r.failed = "", now, d.Err != nil
		// Side questions and the sub-agents of sub-agents have no result in this conversation.
		if !slices.ContainsFunc(t.calls, func(c *call) bool { return c.id == r.CallID }) {
			t.runs = slices.DeleteFunc(t.runs, func(other *run) bool { return other == r })
		}
	}
}

// runLine gives a run's name a colour of its own. Its task has the room first, since that tells it from its siblings.
func (l Look) runLine(mark string, r *run, now time.Time) string {
	t := l.Theme
	if !r.until.IsZero() {
		now = r.until
	}
	name, task, _ := strings.Cut(plain.Line(r.Title, 400), ": ")
	line := mark + " " + t.Bold(t.Agent(r.Number)(name+":")) + " " + task
	span, counts := " · "+report.Span(now.Sub(r.since)), " · "+report.Counts(r.total, " ")
	if r.total.Requests > 0 && theme.Width(line+span+counts) <= l.Width {
		span += counts
	}
	return theme.Truncate(line, l.Width-theme.Width(span)) + t.Dim(span)
}

// liveRuns gives each run a line, and another for what it is doing if there is room. Those that have no room, or have
// yet to start, are counted.
func (t *Transcript) liveRuns(spinner string, height int, now time.Time) (lines []string) {
	unseen := 0
	for _, c := range t.calls {
		if c.delegates && c.ended == nil && !slices.ContainsFunc(t.runs, func(r *run) bool { return r.CallID == c.id }) {
			unseen++
		}
	}
	shown := t.runs
	if len(shown)+min(unseen, 1) > height {
		shown = shown[:min(max(height-1, 1), len(shown))]
	}
	for _, r := range shown {
		mark := spinner
		if !r.until.IsZero() {
			mark = t.outcomeMark(r.failed)
		}
		lines = append(lines, t.runLine(mark, r, now))
		if r.doing != "" && 2*len(t.runs) < height {
			lines = append(lines, theme.Truncate(t.Theme.Agent(r.Number)("  └ ")+t.Theme.Dim(plain.Line(r.doing, t.Width)), t.Width))
		}
	}
	if more := unseen + len(t.runs) - len(shown); more > 0 {
		lines = append(lines, t.Theme.Dim(theme.Truncate("  and "+plain.Count(more, "more sub-agent"), t.Width)))
	}
	return lines
}

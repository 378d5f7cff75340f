package transcript

import (
	"fmt"
	"time"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/session/report"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tui/theme"
)

// tally is what a turn has come to so far.
type tally struct {
	output  int // tokens that have been billed
	calls   int
	changes []checkpoint.Change
	reason  string // why the cache was first not read, where that was no alert
}

func (t *tally) note(detail event.Detail) {
	switch d := detail.(type) {
	case event.TurnStarted:
		*t = tally{} // without the keep-alives of the pause
	case event.Stored:
		if d.Node.Kind == store.KindResult {
			t.calls, t.changes = t.calls+1, append(t.changes, d.Node.Changes...)
		}
	}
}

func (t *tally) bill(request *store.Request) {
	t.output += request.Total().Output
	if t.reason == "" && !request.Verdict.Alert() {
		t.reason = report.Reason(request.Verdict)
	}
}

// lowHit is the share of a turn's input from the cache below which the person is told why.
const lowHit = 0.5

// summary says what the status bar does not: how long the turn took, what it did and what it alone cost.
func (t *tally) summary(total cache.Total, took time.Duration) string {
	span, calls, changed, cost, why := took.Round(time.Second).String(), "", "", "", ""
	if took < 10*time.Second {
		span = fmt.Sprintf("%.1fs", took.Seconds())
	}
	if t.calls > 0 {
		calls = plain.Count(t.calls, "call")
	}
	if files := len(checkpoint.Files(checkpoint.Net(t.changes))); files > 0 {
		changed = plain.Count(files, "file") + " changed"
	}
	if total.Priced > 0 {
		cost = report.Cost(total)
	}
	if hit := total.Hit(); t.reason != "" && hit != nil && *hit < lowHit {
		why = "\nThe hit rate was low: " + t.reason + "."
	}
	return Joined("Took "+span, calls, changed, cost) + why
}

// alert draws a loss of the cache: its price and cause, the remedy, and the exact difference.
func (l Look) alert(e report.Explanation) []string {
	t := l.Theme
	lines := indent(theme.Wrap(t.Warn(e.Headline), l.Width-2))
	lines[0] = t.Warn("!") + lines[0][1:]
	if e.Remedy != "" {
		lines = append(lines, indent(theme.Wrap(e.Remedy, l.Width-2))...)
	}
	return append(lines, l.quote(e.Details, 4, t.Faint, t.Dim)...)
}

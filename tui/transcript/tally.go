package transcript

import (
	"fmt"
	"slices"
	"strings"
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
	causes  []string // why the cache was not read, where that was no alert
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
	if cause := report.Brief(request.Verdict); cause != "" && !request.Verdict.Alert() && !slices.Contains(t.causes, cause) {
		t.causes = append(t.causes, cause)
	}
}

// summary says what the status bar does not: how long the turn took, what it did and what it alone cost.
func (t *tally) summary(total cache.Total, took time.Duration) string {
	span, calls, changed, cost, causes := took.Round(time.Second).String(), "", "", "", ""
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
	if len(t.causes) > 0 {
		causes = " (" + strings.Join(t.causes, ", ") + ")"
	}
	return Joined("Took "+span, calls, changed, cost) + causes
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

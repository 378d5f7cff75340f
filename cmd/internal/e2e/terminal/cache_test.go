package terminal

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"stet/cmd/internal/harness/screen"
	"stet/session/report"
)

func TestStatusBarEqualsTheBillDownTo60Columns(t *testing.T) {
	for _, width := range []int{120, 80, 60} {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			d := newFixture(t)
			d.size.Width = width
			d.start().ask("one")
			d.ask("two")
			ledger := d.Sim.Ledger()
			last, cost := ledger[1], ledger[0].Cost+ledger[1].Cost
			bar := regexp.MustCompile(fmt.Sprintf(`\nclaude-sonnet-5-5 · yolo · ctx \d+%% · warm \d:\d\d.*\n.*read %s +write %d +miss %d +\d+%%.* %s.*$`,
				report.Tokens(last.Read), last.Write, last.Miss, regexp.QuoteMeta(report.Dollars(&cost))))
			d.until(bar.String(), func(s screen.Shot) bool { return bar.MatchString(s.Text()) })
		})
	}
}

func TestMissIsExplained(t *testing.T) {
	d := newFixture(t).start()
	d.ask("one")
	d.Sim.Evict()
	d.ask("two")
	d.see("Cache lost $", "stet doctor")
	d.send("/cache").see("2 requests cost", "█ read")
	d.send("/context").see("system")
}

func TestResetsArePricedFirst(t *testing.T) {
	d := newFixture(t).start()
	d.ask("one")
	d.send("/model anthropic/claude-opus-4-5").see("Reset the cache?", "cached tokens afresh. That costs $")
	d.press("n").see(idle, "claude-sonnet-5-5 ·")
	d.write("AGENTS.md", "Use tabs.\n")
	d.send("/reload").see("Reset the cache?", "AGENTS.md")
	d.press("y").see("reset: instructions reloaded")
	d.send("/effort").see("Effort (now", "medium")
	d.send("medium").see("· medium ·")
}

func TestPinsAndMemorySurviveCompaction(t *testing.T) {
	d := newFixture(t, say(strings.Repeat("A long answer. ", 3000)+"The end.")).start()
	d.send("one").see("The end.", idle)
	d.send("/pin never push").see("pinned: never push")
	d.send("/remember likes short names").see("Remembered in ~/")
	d.send("/memory").see("likes short names  user preference", "pinned on this branch")
	d.press(screen.Esc).send("/compact").see("compacted: ", idle)
	d.ask("choose short names")
	d.sent("never push", "likes short names")
}

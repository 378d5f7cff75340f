package transcript

import (
	"cmp"
	"slices"
	"strings"

	"stet/internal/text/plain"
	"stet/store/effect"
	"stet/tools/toolinfo"
	"stet/tui/diffview"
	"stet/tui/theme"
)

// result draws a finished call: its line, and below that what it changed or gave.
func (l Look) result(entry Entry) []string {
	t, result, e := l.Theme, entry.Body.Result, entry.Body.Effect
	mark, outcome := t.Good("✓"), e.Summary
	if result.Failed {
		mark = t.Bad("✗")
	}
	if result.Failed && strings.HasPrefix(result.Text, strings.TrimSuffix(outcome, "…")) {
		outcome = "" // the text follows, whole
	}
	lines := append([]string{l.Call(mark, entry.Node.Title, outcome)}, l.given(entry)...)
	if l.Whole {
		lines = append(lines, l.aside(linesOf(result.Notices))...)
	}
	return lines
}

// given draws what stands under a call's line.
func (l Look) given(entry Entry) []string {
	result, e := entry.Body.Result, entry.Body.Effect
	tool := toolinfo.Meant(result.Tool)
	output := func() []string {
		text := withoutSummary(cmp.Or(entry.Spilled, result.Text), e)
		if tool == toolinfo.Bash || tool == toolinfo.Job {
			return printed(text)
		}
		return linesOf(text)
	}
	switch {
	case result.Failed:
		return l.keyed(output(), failureLines, l.Theme.Bad)
	case e.Diff != "":
		return l.diff(e.Diff)
	case e.Plan != nil:
		return indent(l.Plan(*e.Plan, len(*e.Plan)))
	case tool == toolinfo.MCP:
		return l.firstLines(output())
	case l.Whole, toolinfo.Of(tool).ShowsOutput:
		return l.lastLines(output())
	}
	return nil
}

// withoutSummary leaves out the outcome at the end of an output, which stands beside the call already.
func withoutSummary(output string, e *effect.Record) string {
	return strings.TrimSuffix(strings.TrimRight(output, "\n"), "["+e.Summary+"]")
}

// diff draws a change to the file that the line above names. Only the start of a long one is worth drawing.
func (l Look) diff(unified string) []string {
	if l.Whole {
		return indent(diffview.Hunks(unified, l.Width-2, l.Theme))
	}
	rows, hidden := diffview.Start(unified, diffLines, l.Width-2, l.Theme)
	if hidden > 0 {
		rows = append(rows, l.more(hidden))
	}
	return indent(rows)
}

// Call draws a call on one line, keeping its outcome in view.
func (l Look) Call(mark, title, outcome string) string {
	tool, subject, _ := strings.Cut(plain.Line(title, 400), " ")
	if outcome != "" {
		outcome = theme.Truncate(" · "+plain.Line(outcome, 200), l.Width*2/3)
	}
	return theme.Truncate(strings.TrimSpace(mark+" "+l.Theme.Bold(tool)+" "+subject), l.Width-theme.Width(outcome)) + l.Theme.Dim(outcome)
}

// shellLine draws the person's own command with what it printed.
func (l Look) shellLine(entry Entry) []string {
	t, body := l.Theme, entry.Body
	output := printed(withoutSummary(cmp.Or(entry.Spilled, body.CommandOutput()), body.Effect))
	return slices.Concat(l.Prompt(body.Typed()), l.keyed(output, shellLines, t.Faint), []string{t.Dim("  " + plain.Line(body.Effect.Summary, l.Width-2))})
}

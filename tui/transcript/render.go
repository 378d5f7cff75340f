package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/notice"
	"stet/session/report"
	"stet/store"
	"stet/store/effect"
	"stet/tools/toolinfo"
	"stet/tui/diffview"
	"stet/tui/markdown"
	"stet/tui/theme"
)

// How many lines each kind of text keeps while it is folded.
const (
	promptLines  = 12
	diffLines    = 24
	outputLines  = 3
	failureLines = 14
)

// Look is how nodes are drawn.
type Look struct {
	Width int
	Theme *theme.Theme
	Whole bool // nothing is folded
}

// Node draws a stored node, or gives nil for one that has nothing to show.
func (l Look) Node(entry Entry) []string {
	t, n, body, spilled := l.Theme, entry.Node, entry.Body, entry.Spilled
	switch n.Kind {
	case store.KindPrompt, store.KindRun:
		lines := l.Prompt(body.Text())
		if l.Whole && body.Input.Context != "" {
			lines = append(l.quote(body.Input.Context, 0), lines...)
		}
		if body.Entry != nil && !l.Whole {
			for _, name := range body.Entry.Attached {
				lines = append(lines, t.Dim("  "+plain.Line("Attached: "+name, l.Width-2)))
			}
		}
		return lines
	case store.KindReply:
		return l.reply(body.Reply)
	case store.KindResult:
		return l.result(n, body, cmp.Or(spilled, body.Result.Text))
	case store.KindCompaction:
		lines := l.Divider("compacted: " + report.Sum(*body.Reset.Sum))
		if l.Whole {
			lines = append(lines, markdown.Render(notice.Strip(body.Input.Context), l.Width, t)...)
		}
		return lines
	case store.KindReset:
		return l.Divider("reset: " + n.Title)
	case store.KindNotice:
		if body.Command != "" {
			lines := append(l.Prompt(body.Typed()), l.output(cmp.Or(spilled, body.CommandOutput()), body.Effect, 4*failureLines)...)
			return append(lines, t.Dim("  "+plain.Line(body.Effect.Summary, l.Width-2)))
		}
	case store.KindMark:
		if !l.Whole && (n.Changes != nil || body.State.Differ != nil) {
			return nil // the jump that left it has said more
		}
	case store.KindStart:
		return nil
	}
	return l.Note(t.Dim, n.Title)
}

// Prompt draws the person's words.
func (l Look) Prompt(text string) []string {
	if !l.Whole && len(text) > promptLines*l.Width*4 {
		text = plain.Valid(text[:promptLines*l.Width*4]) + "…"
	}
	lines := l.head(theme.Wrap(l.Theme.Bold(plain.Visible(strings.TrimSpace(text))), l.Width-2), promptLines)
	for i, line := range lines {
		lines[i] = "  " + line
	}
	lines[0] = l.Theme.Accent("›") + lines[0][1:]
	return lines
}

func (l Look) reply(r *llm.Reply) (lines []string) {
	lines = l.thinking(r.Thinking)
	if len(lines) > 0 && r.Text != "" {
		lines = append(lines, "")
	}
	return append(append(lines, markdown.Render(r.Text, l.Width, l.Theme)...), l.ending(r)...)
}

func (l Look) thinking(text string) []string {
	t := l.Theme
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	if l.Whole {
		return l.Note(func(s string) string { return t.Dim(t.Italic(s)) }, "∴ "+text)
	}
	return []string{t.Dim(t.Italic(theme.Truncate("∴ "+plain.Line(text, l.Width), l.Width)))}
}

func (l Look) ending(r *llm.Reply) []string {
	switch {
	case r.Stop == llm.StopLength:
		return l.Note(l.Theme.Warn, "[cut at the output limit]")
	case r.Stop == llm.StopDone && len(r.Calls) == 0 && strings.TrimSpace(r.Text) == "":
		return l.Note(l.Theme.Dim, "[the model answered with nothing]")
	}
	return nil
}

func (l Look) result(n *store.Node, body *store.Body, output string) []string {
	t, result, e := l.Theme, body.Result, body.Effect
	mark := t.Good("✓")
	if result.Failed {
		mark = t.Bad("✗")
	}
	outcome := e.Summary
	if result.Failed && strings.HasPrefix(result.Text, strings.TrimSuffix(outcome, "…")) {
		outcome = "" // the text follows, whole
	}
	lines := []string{l.Call(mark, n.Title, outcome)}
	switch {
	case e.Diff != "" && !result.Failed:
		// The line above names the file.
		_, hunks, _ := strings.Cut(e.Diff, "\n@@")
		if limit := diffLines * 2 * l.Width; !l.Whole && len(hunks) > limit {
			// Only the start of a long diff is worth drawing.
			shown := indent(diffview.Render("@@"+plain.Valid(hunks[:limit]), l.Width-2, t))
			return append(append(lines, shown[:min(len(shown), diffLines)]...), l.more(0))
		}
		lines = append(lines, l.head(indent(diffview.Render("@@"+hunks, l.Width-2, t)), diffLines)...)
	case e.Plan != nil:
		lines = append(lines, indent(l.Plan(*e.Plan, len(*e.Plan)))...)
	case l.Whole, result.Failed:
		lines = append(lines, l.output(output, e, failureLines)...)
	case toolinfo.Of(toolinfo.Meant(result.Tool)).ShowsOutput:
		lines = append(lines, l.output(output, e, outputLines)...)
	}
	if l.Whole && result.Notices != "" {
		lines = append(lines, l.quote(result.Notices, 0)...)
	}
	return lines
}

// Call draws a call on one line, keeping its outcome in view.
func (l Look) Call(mark, title, outcome string) string {
	tool, subject, _ := strings.Cut(plain.Line(title, 400), " ")
	if outcome != "" {
		outcome = theme.Truncate(" · "+plain.Line(outcome, 200), l.Width*2/3)
	}
	return theme.Truncate(strings.TrimSpace(mark+" "+l.Theme.Bold(tool)+" "+subject), l.Width-theme.Width(outcome)) + l.Theme.Dim(outcome)
}

// output draws the end of what a call gave.
func (l Look) output(text string, e *effect.Record, limit int) []string {
	// The outcome stands beside the call already.
	text = strings.TrimSuffix(strings.TrimRight(text, "\n"), "["+e.Summary+"]")
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return l.quote(text, limit)
}

// quote draws the last lines of a text behind a bar.
func (l Look) quote(text string, limit int) (lines []string) {
	all := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if hidden := len(all) - limit; !l.Whole && hidden > 1 {
		lines, all = []string{l.more(hidden)}, all[hidden:]
	}
	for _, line := range all {
		if !l.Whole && len(line) > 8*l.Width {
			line = plain.Valid(line[:8*l.Width]) + "…"
		}
		rows := theme.HardWrap(theme.ExpandTabs(plain.Visible(line), 4), l.Width-4)
		if !l.Whole && len(rows) > 1 && limit == outputLines {
			rows = []string{theme.Truncate(rows[0]+rows[1], l.Width-4)}
		}
		for _, row := range rows {
			lines = append(lines, l.Theme.Dim("  │ "+row))
		}
	}
	return lines
}

func (l Look) head(lines []string, limit int) []string {
	if hidden := len(lines) - limit; !l.Whole && hidden > 1 {
		return append(lines[:limit], l.more(hidden))
	}
	return lines
}

func (l Look) more(hidden int) string {
	count := ""
	if hidden > 0 {
		count = fmt.Sprintf("%d ", hidden)
	}
	return l.Theme.Dim("  … " + count + "more lines (Ctrl+O)")
}

// Plan draws at most limit steps of a plan, starting near the first that is not done.
func (l Look) Plan(plan []effect.Todo, limit int) (lines []string) {
	for len(plan) > limit && plan[0].Status == "done" {
		plan = plan[1:]
	}
	for _, item := range plan[:min(len(plan), limit)] {
		box, paint := "[ ] ", l.Theme.Plain
		switch item.Status {
		case "done":
			box, paint = "[x] ", l.Theme.Dim
		case "active":
			box, paint = "[>] ", l.Theme.Accent
		}
		lines = append(lines, paint(theme.Truncate(box+plain.Line(item.Text, l.Width), l.Width-2)))
	}
	return lines
}

// Note wraps outside text in one style.
func (l Look) Note(paint theme.Style, text string) []string {
	return theme.Wrap(paint(plain.Visible(text)), l.Width)
}

// Divider stands where what is above no longer leads to what is below.
func (l Look) Divider(text string) []string { return l.Note(l.Theme.Accent, "── "+text+" ──") }

// Paint is the theme as reports take it.
func (l Look) Paint() report.Paint {
	t := l.Theme
	return report.Paint{Read: t.Good, Write: t.Warn, Miss: t.Bad, Bold: t.Bold, Dim: t.Dim, Warn: t.Warn}
}

func indent(lines []string) []string {
	for i, line := range lines {
		lines[i] = "  " + line
	}
	return lines
}

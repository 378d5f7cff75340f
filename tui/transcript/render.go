package transcript

import (
	"strings"

	"stet/internal/config/keymap"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/notice"
	"stet/session/report"
	"stet/store"
	"stet/store/effect"
	"stet/tui/markdown"
	"stet/tui/theme"
)

// How many lines each kind of text keeps while it is folded.
const (
	promptLines  = 12
	commandLines = 4
	diffLines    = 24
	outputLines  = 3
	failureLines = 16
	shellLines   = 56
)

// Look is how nodes are drawn.
type Look struct {
	Width int
	Theme *theme.Theme
	Keys  keymap.Map // for the hints
	Whole bool       // nothing is folded

	noSyntax bool // diffs have bands only
	partial  bool // the text is only part of an output, so what is folded cannot be counted
}

// Node draws a stored node, or gives nil for one that has nothing to show.
func (l Look) Node(entry Entry) []string {
	t, n, body := l.Theme, entry.Node, entry.Body
	switch n.Kind {
	case store.KindPrompt, store.KindRun:
		lines := l.Prompt(body.Text())
		if l.Whole && body.Input.Context != "" {
			lines = append(l.aside(linesOf(body.Input.Context)), lines...)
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
		return l.result(entry)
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
			return l.shellLine(entry, true)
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
	t, lead := l.Theme, l.Theme.Selected("›")+" "
	lines := l.opening(text, promptLines, func(line string) []string { return theme.Wrap(t.Bold(line), l.Width-2) })
	for i, line := range lines {
		lines[i], lead = t.Band(t.PromptBand, lead+line, l.Width), "  "
	}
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

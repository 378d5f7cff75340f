package tools

import (
	"fmt"
	"strings"

	"stet/internal/text/plain"
	"stet/tools/lean"
)

// Of a test run or a build that has passed, little but the summary matters.
const maxLog, maxPassed = 24_000, 8000

// output takes what a process has printed and makes it lean.
func (c call) output(j *job) (out Outcome) {
	whole := c.Redact(j.Output.Take())
	// A NUL alone does not make output binary, since it parts the names from find -print0 and the like.
	if sample := whole[:min(len(whole), plain.SniffSize)]; plain.Binary(sample) && len(strings.ToValidUTF8(sample, "")) < len(sample)-4 {
		out.Effect.OwnLines, out.Effect.Remarks = new(0), fmt.Sprintf("%d bytes of binary output", len(whole))
		out.Text = "[" + out.Effect.Remarks + " left out; pipe it through xxd or strings]"
		return out
	}
	// Some providers refuse a NUL.
	whole = c.clean(strings.ReplaceAll(whole, "\x00", "␀"))
	j.noteUnseen(whole)
	kind, limit := lean.KindOf(j.command), maxLog
	if kind == lean.Text {
		limit = maxText
	}
	if kind == lean.Log && j.succeeded() && lean.OfRunner(whole) {
		limit = maxPassed
	}
	text, dropped := lean.Fold(kind, whole)
	text = c.Redact(text)
	var whereWhole string
	switch {
	// A single line, such as JSON, has no failures to pick out.
	case len(text) > limit && kind == lean.Log && countLines(text) > 10:
		out.Text, whereWhole = lean.Cut(text, limit, text == whole), "["+c.spill(&out.Effect, whole)+"]"
	case len(text) > limit:
		out.Text = c.shorten(&out.Effect, text, whole, limit)
	case dropped:
		out.Text, whereWhole = text, "["+c.spill(&out.Effect, whole)+"]"
	default:
		out.Text = text
	}
	out.Effect.OwnLines = new(countLines(out.Text))
	out.Text = joinLines(out.Text, whereWhole)
	// What the cap would have kept out anyway is no saving.
	out.Effect.Saved = max(min(len(whole), limit)-max(len(text), len(out.Text)), 0)
	return out
}

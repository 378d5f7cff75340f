// Package board draws a try: its attempts while they work, and their comparison afterwards.
package board

import (
	"fmt"
	"strings"
	"time"

	"stet/internal/text/plain"
	"stet/session/report"
	"stet/session/try"
	"stet/tui/markdown"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// Board is the attempts at work, of which one may be chosen.
type Board struct {
	Try    *try.Try
	Chosen int // an attempt's number, or 0 for all
}

// Move chooses the next attempt or the one before, with "all" between the last and the first.
func (b *Board) Move(by int) { b.Chosen = (b.Chosen + by + b.Try.Count + 1) % (b.Try.Count + 1) }

// Placeholder says what a message would do.
func (b *Board) Placeholder() string {
	if b.Chosen == 0 {
		return "Type to steer all the attempts"
	}
	return fmt.Sprint("Type to steer attempt ", b.Chosen)
}

// View draws in at most height lines. Each attempt's step has a line of its own if there is room.
func (b *Board) View(width, height int, t *theme.Theme, now time.Time) []string {
	attempts := b.Try.Attempts()
	roomy, names := height >= 2*len(attempts)+3, 0
	for _, a := range attempts {
		names = max(names, min(theme.Width(b.Try.Name(a)), max(width-48, 8), 40))
	}
	lines := []string{""}
	for _, a := range attempts {
		pointer, name := " ", theme.Pad(theme.Truncate(b.Try.Name(a), names), names)
		if a.Number == b.Chosen {
			pointer, name = t.Accent("›"), t.Accent(name)
		}
		row := fmt.Sprintf("%s %s %s %s  %-16s", pointer, sign(a, t, now), t.Bold(fmt.Sprint(a.Number)), name, a.Changed())
		if a.Total.Requests > 0 {
			row += t.Dim(fmt.Sprintf("  %s  hit %s", report.Cost(a.Total), report.Percent(a.Total.Hit())))
		}
		if roomy {
			lines = append(lines, row, "      "+step(a, t))
		} else {
			lines = append(lines, row+"  "+step(a, t))
		}
	}
	keys := "↑↓ choose one · Esc stops all"
	if b.Chosen != 0 {
		keys = "↑↓ choose · Enter opens · Ctrl+X stops this one · Esc stops all"
	}
	lines = append(lines, "", t.Dim("  "+keys))
	lines = lines[:min(len(lines), max(height, 0))]
	for i, line := range lines {
		lines[i] = theme.Truncate(line, width)
	}
	return lines
}

func sign(a try.Attempt, t *theme.Theme, now time.Time) string {
	switch {
	case a.Asking:
		return t.Warn("?")
	case a.State != try.Ended:
		return t.Accent(transcript.Spinner(now))
	case a.Stopped:
		return t.Dim("-")
	case a.Trouble() != "":
		return t.Bad("✗")
	}
	return t.Good("✓")
}

func step(a try.Attempt, t *theme.Theme) string {
	switch {
	case a.Asking:
		return t.Warn("waits for your answer")
	case a.State != try.Ended:
		return t.Dim(plain.Line(a.Step, 200))
	case a.Problem != "" && !a.Stopped:
		return t.Bad(plain.Line(a.Problem, 200))
	}
	return t.Dim(a.Verdict())
}

// Comparison is each attempt's answer, and then the table of their figures.
func Comparison(tried *try.Try, look transcript.Look) (lines []string) {
	t := look.Theme
	for _, a := range tried.Attempts() {
		lines = append(lines, look.Divider(fmt.Sprintf("attempt %d: %s", a.Number, tried.Name(a)))...)
		if a.Answer != "" {
			lines = append(lines, markdown.Render(a.Answer, look.Width, t)...)
		} else if a.Trouble() == "" {
			lines = append(lines, t.Dim("It gave no answer."))
		}
		for line := range strings.Lines(plain.Visible(a.Trouble())) {
			lines = append(lines, theme.Wrap(t.Bad(theme.ExpandTabs(strings.TrimRight(line, "\n"), 4)), look.Width)...)
		}
		lines = append(lines, "")
	}
	for _, row := range tried.Comparison(look.Paint()) {
		lines = append(lines, theme.Truncate(row, look.Width))
	}
	return lines
}

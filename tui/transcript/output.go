package transcript

import (
	"slices"
	"strings"
	"unicode/utf8"

	"stet/internal/config/keymap"
	"stet/internal/text/plain"
	"stet/tools/lean"
	"stet/tui/theme"
)

const (
	gutter = "  │ "
	// endLines is how many of a long failure's last lines stay in view, and searchedLines how far its start is looked for.
	endLines, searchedLines = 3, 2000
)

// printed gives the lines of a command's output as a terminal would have left them.
func printed(output string) []string {
	if text := lean.Screen(output, len(output)); strings.TrimSpace(text) != "" {
		return strings.Split(text, "\n")
	}
	return nil
}

// linesOf splits a text at every kind of line end.
func linesOf(text string) []string {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return strings.Split(strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n"), "\n")
}

// wordless reports whether a line is empty, or only a rule.
func wordless(line string) bool { return strings.Trim(line, "=-_⎯─ \t") == "" }

// quote draws lines behind a bar, in at most so many rows each while they are folded.
func (l Look) quote(lines []string, rowsEach int, bar, paint theme.Style) (rows []string) {
	room := l.Width - theme.Width(gutter)
	for _, line := range lines {
		if !l.Whole && len(line) > 4*(rowsEach+1)*room {
			line = plain.Valid(line[:4*(rowsEach+1)*room])
		}
		line = plain.Visible(line)
		parts := theme.Wrap(line, room)
		if !l.Whole && len(parts) > rowsEach { // every column counts
			parts = theme.HardWrap(line, room)
		}
		if !l.Whole && len(parts) > rowsEach {
			parts = append(parts[:rowsEach-1], theme.Truncate(parts[rowsEach-1]+parts[rowsEach], room))
		}
		for _, part := range parts {
			rows = append(rows, bar(gutter)+paint(part))
		}
	}
	return rows
}

// aside draws lines of no great weight, each in one row while they are folded.
func (l Look) aside(lines []string) []string { return l.quote(lines, 1, l.Theme.Faint, l.Theme.Dim) }

// logEnd is aside for the end of a log. A pipe or a later command often hides the exit code of what failed there.
func (l Look) logEnd(lines []string) (rows []string) {
	for i, line := range lines {
		paint := l.Theme.Dim
		if lean.IsKeyLine(line) {
			paint = l.Theme.Bad
		}
		rows = append(rows, l.quote(lines[i:i+1], 1, l.Theme.Faint, paint)...)
	}
	return rows
}

// lastLines has draw show the end of an output that went well.
func (l Look) lastLines(lines []string, draw func([]string) []string) []string {
	shown := slices.DeleteFunc(slices.Clone(lines), wordless)
	switch hidden := len(shown) - outputLines; {
	case l.Whole:
		return l.quote(lines, 1, l.Theme.Faint, l.Theme.Plain)
	case hidden > 1:
		return append([]string{l.Theme.Faint(gutter) + l.more(hidden)}, draw(shown[hidden:])...)
	}
	return draw(shown)
}

// firstLines draws the start of an answer. One of few lines, as JSON often is, has more rows for each.
func (l Look) firstLines(lines []string) []string {
	t, shown := l.Theme, slices.DeleteFunc(slices.Clone(lines), wordless)
	switch hidden := len(shown) - outputLines; {
	case l.Whole || len(shown) == 0:
		return l.lastLines(lines, l.aside)
	case hidden > 1:
		return append(l.aside(shown[:outputLines]), t.Faint(gutter)+l.more(hidden))
	}
	return l.quote(shown, (outputLines+1)/len(shown), t.Faint, t.Dim)
}

// keyed draws at most limit lines of an output in full ink: its first failure in one piece, and its end. The lines that
// name a failure or give its cause are red.
func (l Look) keyed(lines []string, limit int, bar theme.Style) (rows []string) {
	t := l.Theme
	draw := func(lines []string) {
		for i, line := range lines {
			paint := t.Plain
			if lean.IsKeyLine(line) {
				paint = t.Bad
			}
			rows = append(rows, l.quote(lines[i:i+1], 8, bar, paint)...)
		}
	}
	fold := func(lines []string) {
		if len(lines) > 1 {
			rows = append(rows, bar(gutter)+l.more(len(lines)))
		} else {
			draw(lines)
		}
	}
	end := max(len(lines)-limit, 0) // where the lines start that are shown up to the last
	if l.Whole {
		end = 0
	}
	size, shown := limit-endLines, 0
	if start := lean.FirstFailure(lines[:min(len(lines), searchedLines)], size); start >= 0 && start < end {
		fold(lines[:start])
		draw(lines[start : start+size])
		shown, end = start+size, len(lines)-endLines
	}
	fold(lines[shown:end])
	draw(lines[end:])
	return rows
}

// failure leaves out the lines that say nothing, while it is folded.
func (l Look) failure(lines []string) []string {
	if !l.Whole {
		lines = slices.DeleteFunc(lines, wordless)
	}
	return l.keyed(lines, failureLines, l.Theme.Bad)
}

// head folds lines after the first so many.
func (l Look) head(lines []string, limit int) []string {
	if hidden := len(lines) - limit; !l.Whole && hidden > 1 {
		return append(lines[:limit], l.more(hidden))
	}
	return lines
}

// opening draws the first rows of a text, and wraps no more than it shows. What is folded is counted in the text's own lines.
func (l Look) opening(text string, limit int, wrap func(line string) []string) (rows []string) {
	lines, begun := strings.Split(strings.TrimSpace(text), "\n"), 0 // those that start above the fold
	for _, line := range lines {
		if len(rows) < limit {
			begun++
		}
		if most := (limit + 2) * l.Width * utf8.UTFMax; !l.Whole && len(line) > most {
			line = plain.Valid(line[:most])
		}
		rows = append(rows, wrap(plain.Visible(strings.TrimSuffix(line, "\r")))...)
		if !l.Whole && len(rows) > limit+1 {
			return append(rows[:limit], l.more(len(lines)-begun))
		}
	}
	return rows
}

// more stands for lines that are folded away, or with none for the rest of a line.
func (l Look) more(hidden int) string {
	text := "… " + plain.Count(hidden, "more line")
	if l.partial || hidden == 0 {
		text = "… more"
	}
	if key := l.Keys.Name(keymap.Expand); key != "" {
		text += " (" + key + ")"
	}
	return l.Theme.Dim(theme.Truncate(text, l.Width-theme.Width(gutter)))
}

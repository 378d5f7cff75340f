// Package lean makes a command's output small before it enters the history, where it is paid for at every step.
package lean

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"stet/internal/text/plain"
)

// worthwhile is the fewest bytes that a fold must save, given that it costs a line to say where the rest is.
const worthwhile = 120

// piece is about how many bytes are folded at a time. A line costs some 60 bytes meanwhile, even one from yes.
const piece = 64 << 10

// Fold shortens output as far as its kind allows. It reports whether any text was dropped, colours aside.
func Fold(kind Kind, output string) (text string, dropped bool) {
	if kind == Text {
		return output, false
	}
	output = uncoloured(output)
	f := folder{kind: kind, ofRunner: kind == Log && OfRunner(output), shown: map[string]bool{}}
	var parts []string
	size := -1
	for rest, more := output, true; more; {
		end := min(len(rest), piece)
		var lastLine, after string
		lastLine, after, more = strings.Cut(rest[end:], "\n")
		part := rest[:end+len(lastLine)]
		if folded := f.fold(part); folded != part { // or else no copy is kept
			part = folded
		}
		parts, rest, size = append(parts, part), after, size+len(part)+1
	}
	if kind == Log && len(output)-size < worthwhile {
		return output, false
	}
	return strings.Join(parts, "\n"), kind == Log
}

// OfRunner reports whether output ends as a test run or a build does.
func OfRunner(output string) bool {
	return summary().MatchString(uncoloured(output[max(len(output)-2000, 0):]))
}

// folder folds the pieces of one output, in order.
type folder struct {
	kind     Kind
	ofRunner bool
	shown    map[string]bool // the stretches of stack traces so far
}

func (f folder) fold(part string) string {
	lines := strings.Split(part, "\n")
	if f.kind == Matches {
		return grouped(lines)
	}
	for i, line := range lines {
		lines[i] = lastWritten(line)
	}
	lines = f.withoutKnownFrames(withoutRepeats(withoutPlumbing(withoutRoutine(lines, patternsIn(part)))))
	if f.ofRunner {
		for i, line := range lines {
			lines[i] = withShortRules(withoutDots(line))
		}
	}
	return strings.Join(lines, "\n")
}

// withoutDots counts the long rows of dots that stand for passing tests, and keeps the letters for the others.
func withoutDots(line string) string {
	const row = "...................."
	before, after, found := strings.Cut(line, row)
	if !found || strings.Trim(before, ".sxXFE") != "" {
		return line
	}
	rest := strings.TrimLeft(after, ".")
	return before + "[" + plain.Count(len(row)+len(after)-len(rest), nouns[passedTest]) + "]" + withoutDots(rest)
}

// withShortRules shortens the rows of = and the like that runners draw around their headings.
func withShortRules(line string) string {
	if rest, ok := strings.CutPrefix(line, "[INFO] "); ok {
		return "[INFO] " + withShortRules(rest)
	}
	for _, mark := range []string{"=", "_ ", "_", "⎯", "-"} {
		short := strings.Repeat(mark, 3)
		if !strings.HasPrefix(line, short+short) {
			continue
		}
		title := strings.Trim(line, mark)
		if title == "" {
			return strings.TrimSpace(short)
		}
		return short + title + short
	}
	return line
}

// Screen gives the last n lines as a terminal would show them.
func Screen(output string, n int) string {
	lines := strings.Split(strings.TrimRight(uncoloured(output), "\r\n"), "\n")
	lines = lines[max(len(lines)-n, 0):]
	for i, line := range lines {
		lines[i] = lastWritten(line)
	}
	return strings.Join(lines, "\n")
}

func uncoloured(output string) string {
	return plain.MapEscaped(output, "\x1b", func(line string) string {
		// Going to the first column is how some progress bars spell a carriage return.
		return ansi.Strip(strings.ReplaceAll(line, "\x1b[1G", "\r"))
	})
}

func lastWritten(line string) string {
	line = strings.TrimRight(line, "\r")
	return line[strings.LastIndexByte(line, '\r')+1:]
}

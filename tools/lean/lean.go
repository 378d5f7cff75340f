// Package lean makes a command's output small before it enters the history, where it is paid for at every step.
package lean

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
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
	var parts []string
	size := -1
	for rest, more := output, true; more; {
		end := min(len(rest), piece)
		var lastLine, after string
		lastLine, after, more = strings.Cut(rest[end:], "\n")
		part := rest[:end+len(lastLine)]
		if folded := foldPiece(kind, strings.Split(part, "\n")); folded != part { // or else no copy is kept
			part = folded
		}
		parts, rest, size = append(parts, part), after, size+len(part)+1
	}
	if kind == Log && len(output)-size < worthwhile {
		return output, false
	}
	return strings.Join(parts, "\n"), kind == Log
}

func foldPiece(kind Kind, lines []string) string {
	if kind == Matches {
		return grouped(lines)
	}
	for i, line := range lines {
		lines[i] = lastWritten(line)
	}
	return strings.Join(withoutRepeats(withoutRoutine(lines)), "\n")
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

// uncoloured works a line at a time, so that an unfinished escape sequence cannot swallow what follows.
func uncoloured(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	var text strings.Builder
	text.Grow(len(output))
	for line := range strings.Lines(output) {
		if bare, ended := strings.CutSuffix(line, "\n"); strings.Contains(bare, "\x1b") {
			// Going to the first column is how some progress bars spell a carriage return.
			line = ansi.Strip(strings.ReplaceAll(bare, "\x1b[1G", "\r"))
			if ended {
				line += "\n"
			}
		}
		text.WriteString(line)
	}
	return text.String()
}

func lastWritten(line string) string {
	line = strings.TrimRight(line, "\r")
	return line[strings.LastIndexByte(line, '\r')+1:]
}

// withoutRepeats counts a line, or a block of a few lines such as a stack frame, that repeats straight away.
func withoutRepeats(lines []string) []string {
	const longestBlock = 4
	var kept []string
	for len(lines) > 0 {
		taken := 1
		kept = append(kept, lines[0])
		for size := 1; size <= longestBlock; size++ {
			end, saved := size, 0
			for ; end < len(lines) && lines[end] == lines[end-size]; end++ {
				saved += len(lines[end]) + 1
			}
			if times := end / size; times >= 3 && saved >= worthwhile {
				what := "line"
				if size > 1 {
					what = fmt.Sprint(size, " lines")
				}
				kept = append(append(kept, lines[1:size]...), fmt.Sprintf("[last %s %d more times]", what, times-1))
				taken = times * size
				break
			}
		}
		lines = lines[taken:]
	}
	return kept
}

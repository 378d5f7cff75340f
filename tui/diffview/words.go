package diffview

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/charmbracelet/x/ansi"

	"stet/tui/theme"
)

const (
	maxCompared = 2000 // bytes in a line whose words are compared
	lookAhead   = 4    // added lines tried as the new form of a removed one
)

const defaultInk = "\x1b[39m"

// findChanges notes the words that differ, in those removed and added lines that are forms of one another.
func findChanges(removed, added []line) {
	for i := range removed {
		for j := range min(lookAhead, len(added)) {
			if compare(&removed[i], &added[j]) {
				added = added[j+1:]
				break
			}
		}
	}
}

// compare leaves alone two lines that have less than half in common, since marks would then be noise.
func compare(before, after *line) bool {
	if max(len(before.text), len(after.text)) > maxCompared {
		return false
	}
	a, b := words(before.text), words(after.text)
	startA, startB := starts(a), starts(b)
	var gone, come []int
	changed := 0
	for _, d := range lcs.DiffLines(a, b) {
		gone, come = append(gone, startA[d.Start], startA[d.End]), append(come, startB[d.ReplStart], startB[d.ReplEnd])
		changed += len(strings.TrimSpace(before.text[startA[d.Start]:startA[d.End]]))
		changed += len(strings.TrimSpace(after.text[startB[d.ReplStart]:startB[d.ReplEnd]]))
	}
	if 2*changed > len(strings.TrimSpace(before.text))+len(strings.TrimSpace(after.text)) {
		return false
	}
	before.changed, after.changed = gone, come
	return true
}

// starts gives the offset of each word, and then that of the end.
func starts(words []string) []int {
	offsets := make([]int, len(words)+1)
	for i, word := range words {
		offsets[i+1] = offsets[i] + len(word)
	}
	return offsets
}

// marked styles the stretches between pairs of offsets, which count the bytes of a coloured line's text alone.
// They lose their syntax colour, which is hard to read on a strong background.
func marked(colored string, offsets []int, style theme.Style) string {
	var out strings.Builder
	at, color := 0, "" // the last sequence so far
	for i, offset := range offsets {
		end := 0
		for ; at < offset && end < len(colored); end++ {
			if colored[end] == '\x1b' {
				color = colored[end : end+strings.IndexByte(colored[end:], 'm')+1]
				end += len(color) - 1
			} else {
				at++
			}
		}
		switch stretch := colored[:end]; {
		case i%2 == 0:
			out.WriteString(stretch)
		case color == "":
			out.WriteString(style(stretch))
		default:
			out.WriteString(defaultInk + style(ansi.Strip(stretch)) + color)
		}
		colored = colored[end:]
	}
	return out.String() + colored
}

// words splits s into runs of letters and digits, and single other characters.
func words(s string) []string {
	var parts []string
	for s != "" {
		rest := strings.TrimLeftFunc(s, func(r rune) bool {
			return r == '_' || unicode.IsDigit(r) || unicode.IsMark(r) || unicode.IsLetter(r) && !unicode.Is(unicode.Han, r)
		})
		if len(rest) == len(s) {
			char, _ := theme.Next(s)
			rest = s[len(char):]
		}
		parts, s = append(parts, s[:len(s)-len(rest)]), rest
	}
	return parts
}

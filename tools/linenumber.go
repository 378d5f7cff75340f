package tools

import (
	"strconv"
	"strings"
)

// numberMark parts a line's number from its text. Source code never has it there, so it cannot pass for indentation.
const numberMark = "→"

// bytesPerNumber keeps the numbers, of two or three tokens each, under 3% of the tokens of the text.
const bytesPerNumber = 330

// nearEnd is how far the numbers in the header serve at either end.
const nearEnd = 10

// withLineNumbers numbers every twentieth line of text, or fewer where lines are short. The text starts at line first.
func withLineNumbers(text string, first int) string {
	lines, room := countLines(text), bytesPerNumber
	if first+lines > 1000 { // a fourth digit is a token more
		room += bytesPerNumber / 4
	}
	for _, every := range []int{20, 50, 100, 500} {
		numbers := (first+lines-1)/every - first/every
		if numbers*room > len(text) {
			continue
		}
		var out strings.Builder
		out.Grow(len(text) + 10*numbers)
		n := first
		for line := range strings.Lines(text) {
			if n%every == 0 && n >= first+nearEnd && n < first+lines-nearEnd {
				out.WriteString(strconv.Itoa(n) + numberMark)
			}
			out.WriteString(line)
			n++
		}
		return out.String()
	}
	return text
}

// withoutLineNumbers undoes withLineNumbers for text that the model has copied.
func withoutLineNumbers(text string) string {
	if !strings.Contains(text, numberMark) {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if number, rest, ok := strings.Cut(line, numberMark); ok && number != "" && strings.Trim(number, "0123456789") == "" {
			line = rest
		}
		out.WriteString(line)
	}
	return out.String()
}

package search

import (
	"bytes"
	"fmt"
	"strings"

	"stet/tools/outline"
)

// maxDefinition is the most lines that are shown from a match on. A whole class is better read in parts.
const maxDefinition = 200

// definitions shows the definition at each match. Only matches, starts and every tenth line have numbers, which on
// every line would add a quarter to the tokens.
func (s *searcher) definitions(path string, data []byte) (found inFile) {
	var matches []int
	at, number := 0, 0
	s.Pattern.lines(data, &s.scratch, func(start int) bool {
		at, number = start, number+bytes.Count(data[at:start], []byte("\n"))
		matches = append(matches, number)
		return true
	})
	if matches == nil {
		return found
	}
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), "\n")
	text := fmt.Appendf(nil, "%s%s\n", s.Label, path)
	found.Matches = len(matches)
	for next := 0; len(matches) > 0 && len(text) <= maxFound; {
		match := min(matches[0], len(lines)-1)
		from, end := outline.Definition(path, lines, match)
		from, to := max(from, match-maxDefinition, next), min(end, match+maxDefinition)
		for i := from; i <= to; i++ {
			if len(matches) > 0 && matches[0] == i {
				text, matches = fmt.Appendf(text, "%d:", i+1), matches[1:]
			} else if i == from || (i+1)%10 == 0 {
				text = fmt.Appendf(text, "%d→", i+1)
			}
			text = append(append(text, s.clipped([]byte(lines[i]))...), '\n')
		}
		if to < end {
			text = fmt.Appendf(text, "[it goes on to line %d]\n", end+1)
		}
		next = to + 1
		if next == len(lines) {
			break
		}
	}
	found.Text = string(text)
	return found
}

package plain

import "strings"

// MapEscaped passes each line that has an escape sequence beginning with start through change, without its line end.
// Going a line at a time keeps an unfinished sequence from swallowing what follows.
func MapEscaped(text, start string, change func(line string) string) string {
	if !strings.Contains(text, start) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if bare := strings.TrimSuffix(line, "\n"); strings.Contains(bare, start) {
			line = change(bare) + line[len(bare):]
		}
		out.WriteString(line)
	}
	return out.String()
}

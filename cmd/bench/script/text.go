package script

import (
	"strconv"
	"strings"
)

// A line is a number, which stands for its text in a source.
type line = int

// source makes up lines of code. Each ends with its own number, so a line is found whole in a prompt or not at all.
type source struct{ text []string }

const (
	numberMark = " //"
	usualWidth = 34 // of the lines read in the recorded sessions
	maxWidth   = 400
)

var statements = [...]string{
	"\tresult, err := parse(input[offset:], options.Limit) ",
	"\tif len(entries) > 0 && entries[0].Name != name { ",
	"\t\treturn nil, errors.Join(err, file.Close()) ",
	"\tfor index, entry := range list.Entries(ctx) { ",
	"\t\ttotal += entry.Size * weights[index] ",
}

// lines makes new lines that have a width each, with their line ends.
func (s *source) lines(count, width int) []line {
	made := make([]line, count)
	for i := range made {
		made[i] = len(s.text)
		end := numberMark + strconv.Itoa(made[i])
		s.text = append(s.text, repeat(statements[made[i]%len(statements)], min(width, maxWidth)-len(end)-1)+end)
	}
	return made
}

// sized makes new lines that come to about a size, and at least one.
func (s *source) sized(size int) []line {
	count := max(1, (size+usualWidth/2)/usualWidth)
	return s.lines(count, size/count)
}

func (s *source) join(lines []line) string {
	var text strings.Builder
	for _, n := range lines {
		text.WriteString(s.text[n])
		text.WriteByte('\n')
	}
	return text.String()
}

// within lists the lines that a text shows whole, whatever it puts in front of them.
func (s *source) within(text string) (found []line) {
	for row := range strings.SplitSeq(text, "\n") {
		at := strings.LastIndex(row, numberMark)
		if at < 0 {
			continue
		}
		n, err := strconv.Atoi(row[at+len(numberMark):])
		if err == nil && n >= 0 && n < len(s.text) && strings.HasSuffix(row, s.text[n]) {
			found = append(found, n)
		}
	}
	return found
}

// prose stands for words of which only the length matters.
func prose(size int) string {
	return strings.TrimSpace(repeat("The callers rely on this, so the change keeps to the same contract. ", size))
}

func repeat(text string, size int) string {
	size = max(size, 0)
	return strings.Repeat(text, size/len(text)+1)[:size]
}

package theme

import "strings"

const reset = "\x1b[m"

// unbrokenOn and unbrokenOff look like styles, so that they have no width, but never leave WrapProse.
const unbrokenOn, unbrokenOff = "\x1b[900m", "\x1b[901m"

// breaks says where a line may be broken.
type breaks int

const (
	anywhere     breaks = iota
	beforeWords         // where that leaves a row two thirds full
	preferSpaces        // a word that is wider than a row is cut
	onlySpaces          // such a word has a row to itself, and overflows it
)

// Wrap breaks styled text into lines of at most width columns, between words where it can, and expands tabs.
// Unlike ansi.Wrap it ends and resumes styles at each break, so that lines can be prefixed or printed apart.
func Wrap(s string, width int) []string { return wrap(s, width, preferSpaces) }

// HardWrap is Wrap as a terminal does it: it fills each line and keeps every space.
func HardWrap(s string, width int) []string { return wrap(s, width, anywhere) }

// WrapCode is HardWrap, but moves a short word to the next line rather than cut it.
func WrapCode(s string, width int) []string { return wrap(s, width, beforeWords) }

// WrapProse is Wrap, but cuts neither a word nor an Unbroken text. It leaves one that is too wide for the terminal to
// wrap, so that a copy of it is exact.
func WrapProse(s string, width int) []string {
	lines := wrap(s, width, onlySpaces)
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(strings.ReplaceAll(line, unbrokenOn, ""), unbrokenOff, "")
	}
	return lines
}

// Unbroken marks text that WrapProse treats as part of one word.
func Unbroken(s string) string { return unbrokenOn + s + unbrokenOff }

func wrap(s string, width int, at breaks) []string {
	var lines []string
	var open pen
	for line := range strings.SplitSeq(s, "\n") {
		line = ExpandTabs(line, 4)
		for more := true; more; more = line != "" {
			end, next := fit(line, width, at)
			resume := open.String()
			open.follow(line[:end])
			row := resume + line[:end]
			if open != (pen{}) {
				row += reset
			}
			lines, line = append(lines, row), line[next:]
		}
	}
	return lines
}

// fit returns where the first row of s ends and where the next begins. A row has at least one character.
func fit(s string, width int, at breaks) (end, next int) {
	used, inWord, unbroken := 0, false, false
	for i := 0; i < len(s); {
		if s[i] == '\x1b' {
			sequence := s[i : i+sequenceLen(s[i:])]
			unbroken = sequence == unbrokenOn || unbroken && sequence != unbrokenOff
			i += len(sequence)
			continue
		}
		char, w := Next(s[i:])
		switch {
		case at == anywhere, unbroken:
		case at == beforeWords:
			if char != " " && !inWord && 3*used >= 2*width {
				end, next = i, i
			}
		case char == " " && inWord:
			end, next = i, len(s)-len(strings.TrimLeft(s[i:], " "))
		case w > 1 && inWord && !strings.ContainsAny(char, "，。、；：！？）」』"):
			end, next = i, i // Chinese and Japanese have no spaces to break at
		}
		switch overflows := used+w > width && used > 0; {
		case overflows && end > 0:
			return end, next
		case overflows && at != onlySpaces:
			return i, i
		}
		used, inWord, i = used+w, char != " ", i+len(char)
	}
	return len(s), len(s)
}

func sequenceLen(s string) int { return max(strings.IndexByte(s, 'm')+1, 1) }

// pen holds the sequence in force for each attribute.
type pen [7]string

func (p *pen) String() string { return strings.Join(p[:], "") }

func (p *pen) follow(s string) {
	for {
		start := strings.Index(s, "\x1b[")
		if start < 0 {
			return
		}
		seq := s[start : start+sequenceLen(s[start:])]
		s = s[start+len(seq):]
		code, _, _ := strings.Cut(strings.Trim(seq, "\x1b[m"), ";")
		if code == "" || code == "0" {
			*p = pen{}
		}
		for i, attribute := range [...]struct{ set, alt, unset string }{
			{"1", "2", "22"}, {"3", "3", "23"}, {"4", "4", "24"}, {"7", "7", "27"}, {"9", "9", "29"}, {"38", "38", "39"}, {"48", "48", "49"},
		} {
			switch code {
			case attribute.set, attribute.alt:
				p[i] = seq
			case attribute.unset:
				p[i] = ""
			}
		}
	}
}

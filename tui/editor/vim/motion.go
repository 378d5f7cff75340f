package vim

import "strings"

// Span is what an operator works on. Whole lines are without the last one's end.
type Span struct {
	Start, End int
	Lines      bool
}

// reach says how much of a motion's way an operator takes.
type reach int

const (
	failed reach = iota
	exclusive
	inclusive
	wholeLines
)

// Move gives the place that a command's motion leads to, or false if it is none or leads nowhere.
func (t Text) Move(from int, c Command) (int, bool) {
	to, reach := t.motion(from, c)
	return to, reach != failed
}

// Cover gives what a command's operator works on.
func (t Text) Cover(from int, c Command) (Span, bool) {
	if span, ok := t.Object(from, c); ok {
		return span, true
	}
	to, reach := t.motion(from, c)
	start, end := min(from, to), max(from, to)
	switch {
	case reach == failed:
		return Span{}, false
	case reach == inclusive && t.at(end) != "\n":
		end++
	case reach == exclusive && end > start && t.at(end-1) == "\n":
		// A motion that ends at a line's start leaves that line alone.
		end--
		if start <= t.Indented(start) {
			reach = wholeLines
		}
	}
	if reach == wholeLines {
		return t.Lines(start, end), true
	}
	return Span{Start: start, End: end}, true
}

// Lines is the whole lines from that of start to that of end.
func (t Text) Lines(start, end int) Span { return Span{t.LineStart(start), t.LineEnd(end), true} }

func (t Text) motion(from int, c Command) (int, reach) {
	n, big := c.Times(), c.Name == strings.ToUpper(c.Name)
	repeat := func(step func(i int) int) int {
		to := from
		for range n {
			to = step(to)
		}
		return to
	}
	switch name, repeated := strings.CutSuffix(c.Name, again); name {
	case "":
	case "h":
		return max(from-n, t.LineStart(from)), exclusive
	case "l", " ":
		return min(from+n, t.LineEnd(from)), exclusive
	case "0":
		return t.LineStart(from), exclusive
	case "^":
		return t.OnCharacter(t.Indented(from)), exclusive
	case "$":
		return t.LineEnd(t.lineBelow(from, n-1)), inclusive
	case "j":
		return t.vertical(from, n)
	case "k":
		return t.vertical(from, -n)
	case c.Operator:
		if n == 1 {
			return from, wholeLines
		}
		return t.vertical(from, n-1)
	case "gg", "G":
		if name == "G" && c.Count == 0 {
			return t.Indented(t.Len), wholeLines
		}
		return t.Indented(t.lineBelow(0, n-1)), wholeLines
	case "w", "W":
		return t.words(from, c, big)
	case "e", "E":
		return repeat(func(i int) int { return t.wordEnd(i, big) }), inclusive
	case "b", "B":
		if from > 0 {
			return repeat(func(i int) int { return t.wordStart(i, big) }), exclusive
		}
	case "}":
		return repeat(func(i int) int { return t.paragraph(i, 1) }), exclusive
	case "{":
		return repeat(func(i int) int { return t.paragraph(i, -1) }), exclusive
	case "f", "t", "F", "T":
		return t.search(from, name, c, repeated)
	case "%":
		return t.partner(from)
	}
	return from, failed
}

func (t Text) vertical(from, by int) (int, reach) {
	line := t.lineBelow(from, by)
	if line == t.LineStart(from) {
		return from, failed
	}
	return min(line+from-t.LineStart(from), t.LineEnd(line)), wholeLines
}

func (t Text) words(from int, c Command, big bool) (int, reach) {
	to := from
	if c.Operator == "c" && t.class(from, big) != space { // cw keeps the space after the word
		to = t.runEnd(from, 1, big)
		for range c.Times() - 1 {
			to = t.wordEnd(to, big)
		}
		return to, inclusive
	}
	for i := range c.Times() {
		start, line := to, t.LineEnd(to)
		to = min(t.runEnd(to, 1, big)+1, t.Len)
		for to < t.Len && t.class(to, big) == space && !t.emptyLine(to) {
			to++
		}
		if c.Operator != "" && i == c.Times()-1 { // its last word takes nothing of the next line
			to = min(to, max(line, start+1))
		}
	}
	return to, exclusive
}

func (t Text) wordEnd(i int, big bool) int {
	i++
	for i < t.Len && t.class(i, big) == space {
		i++
	}
	return min(t.runEnd(i, 1, big), t.Len)
}

func (t Text) wordStart(i int, big bool) int {
	i = max(i-1, 0)
	for i > 0 && t.class(i, big) == space && !t.emptyLine(i) {
		i--
	}
	return t.runEnd(i, -1, big)
}

// paragraph is the next empty line past some text, or else the text's end.
func (t Text) paragraph(i, step int) int {
	passed := false
	for ; i >= 0 && i <= t.Len; i += step {
		if passed && t.emptyLine(i) {
			return i
		}
		passed = passed || !t.emptyLine(i)
	}
	return min(max(i, 0), t.Len)
}

func (t Text) search(from int, name string, c Command, repeated bool) (int, reach) {
	step, short, found := 1, 0, inclusive
	if name == "F" || name == "T" {
		step, found = -1, exclusive
	}
	if name == "t" || name == "T" {
		short = step
	}
	left := c.Times()
	for i := from + step; t.at(i) != "\n" && t.at(from) != "\n"; i += step {
		if t.at(i) == c.Char && (!repeated || c.Count > 1 || i-short != from) {
			left--
		}
		if left == 0 {
			return i - short, found
		}
	}
	return from, failed
}

// partner finds the bracket that goes with the next one in the line.
func (t Text) partner(from int) (int, reach) {
	for i := from; t.at(i) != "\n"; i++ {
		for _, pair := range []string{"()", "[]", "{}"} {
			if side := strings.Index(pair, t.at(i)); side >= 0 {
				if to, ok := t.unmatched(i, 1-2*side, pair[1-side:2-side], t.at(i)); ok {
					return to, inclusive
				}
				return from, failed
			}
		}
	}
	return from, failed
}

// unmatched finds the first bracket past i, going by step, that no other on the way pairs with.
func (t Text) unmatched(i, step int, bracket, other string) (int, bool) {
	depth := 0
	for i += step; i >= 0 && i < t.Len; i += step {
		switch t.at(i) {
		case other:
			depth++
		case bracket:
			if depth == 0 {
				return i, true
			}
			depth--
		}
	}
	return i, false
}

package vim

import "strings"

// Object gives the text object that a command names, such as iw or a(, around a place.
func (t Text) Object(at int, c Command) (Span, bool) {
	if len(c.Name) != 2 || c.Name[0] != 'i' && c.Name[0] != 'a' {
		return Span{}, false
	}
	around, kind := c.Name[0] == 'a', c.Name[1:]
	for _, names := range []string{"()b", "{}B", "[]", "<>"} {
		if strings.Contains(names, kind) {
			return t.bracketed(at, names[:1], names[1:2], around)
		}
	}
	switch kind {
	case "w", "W":
		return t.word(at, c.Times(), kind == "W", around)
	case `"`, "'", "`":
		return t.quoted(at, kind, around)
	}
	return Span{}, false
}

func (t Text) word(at, times int, big, around bool) (Span, bool) {
	span := Span{Start: t.runEnd(at, -1, big), End: at}
	takeRun := func() {
		if t.at(span.End) != "\n" {
			span.End = t.runEnd(span.End, 1, big) + 1
		}
	}
	for range times {
		leading := t.blank(span.End)
		takeRun()
		if around && (leading || t.blank(span.End)) {
			takeRun()
		}
	}
	if around && !t.blank(span.End-1) && t.blank(span.Start-1) && span.Start > t.Indented(at) {
		span.Start = t.runEnd(span.Start-1, -1, big)
	}
	return span, true
}

// quoted takes the quotation that at is in, or else the next one in its line.
func (t Text) quoted(at int, quote string, around bool) (Span, bool) {
	var marks []int
	for i := t.LineStart(at); t.at(i) != "\n"; i++ {
		if t.at(i) == `\` && t.at(i+1) != "\n" {
			i++
		} else if t.at(i) == quote {
			marks = append(marks, i)
		}
	}
	for i := 0; i+1 < len(marks); i++ {
		// On a mark, only counting from the line's start tells whether it opens or closes.
		if marks[i+1] < at || marks[i+1] == at && i%2 == 1 {
			continue
		}
		span := Span{Start: marks[i], End: marks[i+1] + 1}
		switch {
		case !around:
			span.Start, span.End = span.Start+1, span.End-1
		case t.blank(span.End):
			span.End = t.runEnd(span.End, 1, true) + 1
		case t.blank(span.Start - 1):
			span.Start = t.runEnd(span.Start-1, -1, true)
		}
		return span, true
	}
	return Span{}, false
}

// bracketed takes the innermost pair around at, or else the next one.
func (t Text) bracketed(at int, opener, closer string, around bool) (Span, bool) {
	start, ok := at, t.at(at) == opener
	if !ok {
		start, ok = t.unmatched(at, -1, opener, closer)
	}
	if !ok {
		start, ok = t.unmatched(at, 1, opener, closer)
	}
	end, closed := t.unmatched(start, 1, closer, opener)
	switch {
	case !ok || !closed:
		return Span{}, false
	case around:
		return Span{Start: start, End: end + 1}, true
	}
	// Brackets on lines of their own keep those lines.
	span := Span{Start: start + 1, End: end}
	opensLine, closesLine := t.at(span.Start) == "\n", t.Indented(end) == end
	if opensLine {
		span.Start++
	}
	if closesLine {
		span.End = t.LineStart(end) - 1
	}
	span.Lines = opensLine && closesLine && span.Start <= span.End
	span.End = max(span.End, span.Start)
	return span, true
}

package vim

import (
	"unicode"
	"unicode/utf8"
)

// Text is characters as a reader counts them.
type Text struct {
	Len  int
	Char func(i int) string
}

// at gives a line's end for what is outside the text.
func (t Text) at(i int) string {
	if i < 0 || i >= t.Len {
		return "\n"
	}
	return t.Char(i)
}

// LineStart is where the line of i begins.
func (t Text) LineStart(i int) int {
	for t.at(i-1) != "\n" {
		i--
	}
	return i
}

// LineEnd is the place after the last character of the line of i.
func (t Text) LineEnd(i int) int {
	for t.at(i) != "\n" {
		i++
	}
	return i
}

// Indented is the first place in the line of i that is not blank.
func (t Text) Indented(i int) int {
	i = t.LineStart(i)
	for t.blank(i) {
		i++
	}
	return i
}

// OnCharacter moves i back from a line's end, where the caret cannot rest in normal mode.
func (t Text) OnCharacter(i int) int {
	if t.at(i) == "\n" && !t.emptyLine(i) {
		return i - 1
	}
	return i
}

// lineBelow gives the start of the line so many below that of i, or above if by is negative, as far as there are lines.
func (t Text) lineBelow(i, by int) int {
	i = t.LineStart(i)
	for ; by > 0 && t.LineEnd(i) < t.Len; by-- {
		i = t.LineEnd(i) + 1
	}
	for ; by < 0 && i > 0; by++ {
		i = t.LineStart(i - 1)
	}
	return i
}

func (t Text) emptyLine(i int) bool { return t.at(i) == "\n" && t.at(i-1) == "\n" }

func (t Text) blank(i int) bool { return t.at(i) != "\n" && t.class(i, true) == space }

// class tells the kinds of character apart whose runs are words.
type class int

const (
	space class = iota
	letter
	mark
)

// class with big set knows only spaces and the rest.
func (t Text) class(i int, big bool) class {
	r, _ := utf8.DecodeRuneInString(t.at(i))
	switch {
	case unicode.IsSpace(r):
		return space
	case big, r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
		return letter
	}
	return mark
}

// runEnd is the last place, going by step from i within its line, that is of the class of i.
func (t Text) runEnd(i, step int, big bool) int {
	for t.at(i) != "\n" && t.at(i+step) != "\n" && t.class(i+step, big) == t.class(i, big) {
		i += step
	}
	return i
}

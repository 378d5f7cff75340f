package search

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Classes with a fixed meaning.
const (
	noClass  = iota // for bytes beyond ASCII, which must be decoded, and for characters once the spare classes are used up
	endClass        // for lineEnd
	firstClass
)

// spareClasses is how many more classes the characters beyond ASCII may add.
const spareClasses = 16

// An alphabet puts the characters that a program cannot tell apart in one class, so that an automaton builds a
// transition once for them all.
type alphabet struct {
	width  int32 // the most classes that there can be
	words  bool  // the program has \b or \B
	byByte [256]uint8
	recent *[1024]classed // characters beyond ASCII, by their low bits

	tests   []*syntax.Inst // the different instructions that take a character
	classes map[string]int32
}

type classed struct{ r, class int32 }

func newAlphabet(prog *syntax.Prog) alphabet {
	a := alphabet{width: firstClass + utf8.RuneSelf, classes: map[string]int32{}}
	for i := range prog.Inst {
		inst := &prog.Inst[i]
		same := func(other *syntax.Inst) bool { return other.Arg == inst.Arg && slices.Equal(other.Rune, inst.Rune) }
		if len(inst.Rune) > 0 && !slices.ContainsFunc(a.tests, same) {
			a.tests = append(a.tests, inst)
		}
		if inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0 {
			a.words = true
		}
	}
	for r := range rune(utf8.RuneSelf) {
		a.byByte[r] = uint8(a.classify(r))
	}
	a.width = firstClass + int32(len(a.classes)) + spareClasses
	return a
}

func (a *alphabet) classOf(r rune) int32 {
	switch {
	case r == lineEnd:
		return endClass
	case r < utf8.RuneSelf:
		return int32(a.byByte[r])
	case a.recent == nil:
		a.recent = new([1024]classed)
	}
	entry := &a.recent[int(r)%len(a.recent)]
	if entry.r != r {
		*entry = classed{r, a.classify(r)}
	}
	return entry.class
}

func (a *alphabet) classify(r rune) int32 {
	answers := make([]byte, 1, 64)
	if a.words && syntax.IsWordChar(r) {
		answers[0] = 1
	}
	for _, test := range a.tests {
		answers = append(answers, 0)
		if test.MatchRune(r) {
			answers[len(answers)-1] = 1
		}
	}
	class, ok := a.classes[string(answers)]
	if next := firstClass + int32(len(a.classes)); !ok && next < a.width {
		class, a.classes[string(answers)] = next, next
	}
	return class
}

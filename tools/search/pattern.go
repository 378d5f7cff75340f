package search

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxNeedles is where a pass over the text for each needle costs more than the automaton's one.
const maxNeedles = 5

// Pattern is a regular expression that is matched a line at a time.
type Pattern struct {
	re   *regexp.Regexp
	prog *syntax.Prog
	// Every match holds one of the needles, which are found far faster than the expression runs.
	needles [][]byte
	folded  bool // the needles are in lower case, and so must the text be

	minLength int  // of a match, in bytes
	anchored  bool // a match starts where its line does
}

// Compile reads an expression in RE2's syntax.
func Compile(expr string) (*Pattern, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, fmt.Errorf("%w. The syntax is RE2: escape a literal ( [ { * + ? with a backslash; there is no look-around", err)
	}
	tree, _ := syntax.Parse(expr, syntax.Perl) // as Compile just did
	prog, _ := syntax.Compile(tree.Simplify())
	literals := required(tree)
	if len(literals) > maxNeedles {
		literals = nil
	}
	p := &Pattern{re: re, prog: prog, folded: slices.ContainsFunc(literals, func(l literal) bool { return l.folded })}
	p.minLength, p.anchored = minLength(tree), prog.StartCond()&(syntax.EmptyBeginText|syntax.EmptyBeginLine) != 0
	for _, l := range literals {
		needle := []byte(l.text)
		if p.folded {
			needle = lower(nil, needle)
		}
		p.needles = append(p.needles, needle)
	}
	return p, nil
}

// minLength counts each character as one byte, the least that it can have.
func minLength(re *syntax.Regexp) (n int) {
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 1
	case syntax.OpCapture, syntax.OpPlus:
		return minLength(re.Sub[0])
	case syntax.OpRepeat:
		return re.Min * minLength(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			n += minLength(sub)
		}
	case syntax.OpAlternate:
		n = math.MaxInt
		for _, sub := range re.Sub {
			n = min(n, minLength(sub))
		}
	}
	return n
}

type literal struct {
	text   string
	folded bool
}

// required gives literals of which any match holds at least one, or nil if it finds none.
func required(re *syntax.Regexp) []literal {
	var best []literal
	switch re.Op {
	case syntax.OpLiteral:
		l := literal{string(re.Rune), re.Flags&syntax.FoldCase != 0}
		// U+FFFD also matches invalid bytes, and only ASCII is lowered.
		if !strings.ContainsFunc(l.text, func(r rune) bool { return r == utf8.RuneError || l.folded && r >= utf8.RuneSelf }) {
			best = []literal{l}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op != syntax.OpRepeat || re.Min > 0 {
			best = required(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if found := required(sub); shortest(found) > shortest(best) {
				best = found
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			found := required(sub)
			if found == nil {
				return nil
			}
			best = append(best, found...)
		}
	}
	return best
}

func shortest(literals []literal) int {
	if literals == nil {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// lower puts the ASCII letters of src in lower case, reusing dst. Offsets stay as they were.
func lower(dst, src []byte) []byte {
	dst = slices.Grow(dst[:0], len(src))[:len(src)]
	// Eight bytes at a time: the sums carry into a byte's top bit from 'A' on, and from beyond 'Z'.
	const ones = 0x0101010101010101
	i := 0
	for ; i+8 <= len(src); i += 8 {
		word := binary.LittleEndian.Uint64(src[i:])
		low := word & (0x7f * ones)
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ word & (0x80 * ones)
		binary.LittleEndian.PutUint64(dst[i:], word|upper>>2)
	}
	for ; i < len(src); i++ {
		dst[i] = src[i]
		if src[i]-'A' < 26 {
			dst[i] += 'a' - 'A'
		}
	}
	return dst
}

// scratch is what one worker reuses from file to file.
type scratch struct {
	lowered   []byte
	automaton *automaton
}

// lines calls found with the start of each matching line until it returns false.
func (p *Pattern) lines(data []byte, s *scratch, found func(start int) bool) {
	hay := data
	if s.automaton == nil {
		s.automaton = newAutomaton(p)
	}
	if p.folded {
		s.lowered = lower(s.lowered, data)
		hay = s.lowered
	}
	next := slices.Repeat([]int{-1}, len(p.needles))
	for from := 0; from < len(data); {
		if p.needles != nil {
			for i, needle := range p.needles {
				if next[i] >= from {
					continue
				}
				next[i] = len(data)
				if n := bytes.Index(hay[from:], needle); n >= 0 {
					next[i] = from + n
				}
			}
			at := slices.Min(next)
			if at == len(data) {
				return
			}
			from += bytes.LastIndexByte(data[from:at], '\n') + 1
		}
		line, end := lineAt(data, from)
		if s.automaton.match(line) && !found(from) {
			return
		}
		from = end
	}
}

// lineAt gives the line at start without its ending, and where the next one starts.
func lineAt(data []byte, start int) (line []byte, next int) {
	line = data[start:]
	if n := bytes.IndexByte(line, '\n'); n >= 0 {
		line = line[:n]
	}
	next = start + len(line) + 1
	if n := len(line) - 1; n >= 0 && line[n] == '\r' {
		line = line[:n]
	}
	return line, next
}

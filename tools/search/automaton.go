package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// maxStates bounds an automaton's memory. One that needs more starts afresh.
	maxStates = 2000
	// Building a transition costs about as much as package regexp spends on this many bytes. An automaton may build a
	// few on trust, and beyond those only what the text has paid for.
	stepCost, freeSteps = 24, 200
)

// An automaton matches a line with one table look-up a byte. Its states are built as the text calls for them, so each
// worker has its own. Some patterns need a new state at almost every byte; it leaves their lines to package regexp.
type automaton struct {
	*Pattern
	alphabet
	// table has a row for each state and a column for each class of characters. A state is known by its row's offset.
	table  []int32
	states []state
	known  map[string]int32
	credit int // bytes seen, less the cost of the transitions built

	visited []int // by instruction: the last step that reached it
	steps   int
	todo    []uint32
}

type state struct {
	waiting []uint32 // the instructions that the text so far has led to
	before  rune     // stands for the last character, as far as ^ and \b can tell
}

// What a cell of the table holds, other than a state.
const (
	unbuilt = -iota
	matched
	failed
	tooCostly // never stored
)

// lineEnd is the character before and after a line, as package syntax has it.
const lineEnd = -1

func newAutomaton(p *Pattern) *automaton {
	a := &automaton{Pattern: p, alphabet: newAlphabet(p.prog), visited: make([]int, len(p.prog.Inst)), credit: freeSteps * stepCost}
	a.reset()
	return a
}

// reset leaves an unused row, so that no state is at offset 0, and the state in which a line starts.
func (a *automaton) reset() {
	a.table, a.states = append(a.table[:0], make([]int32, a.width)...), append(a.states[:0], state{})
	a.known = map[string]int32{}
	a.intern(state{before: lineEnd})
}

// match says whether a line, which lacks its ending, matches.
func (a *automaton) match(line []byte) bool {
	if len(line) < a.minLength {
		return false
	}
	a.credit += len(line)
	at := a.width
	for i := 0; at > 0; {
		for table, classes := a.table, &a.byByte; i < len(line); i++ {
			next := table[at+int32(classes[line[i]])]
			if next <= unbuilt {
				break
			}
			at = next
		}
		r, size := utf8.DecodeRune(line[i:])
		if size == 0 {
			r = lineEnd
		}
		at, i = a.follow(at, r), i+size
	}
	if at == tooCostly {
		return a.re.Match(line)
	}
	return at == matched
}

// follow gives the state after r.
func (a *automaton) follow(from int32, r rune) int32 {
	class := a.classOf(r)
	if next := a.table[from+class]; next != unbuilt {
		return next
	}
	if a.credit < stepCost || class == noClass {
		return tooCostly
	}
	a.credit -= stepCost
	s := a.states[from/a.width]
	if len(a.states) > maxStates {
		a.reset()
		from = a.intern(s)
	}
	next := a.step(s, r)
	a.table[from+class] = next
	return next
}

func (a *automaton) step(s state, r rune) int32 {
	next := state{before: ' '}
	if a.words && syntax.IsWordChar(r) {
		next.before = 'a'
	}
	a.steps++
	a.todo = append(append(a.todo[:0], s.waiting...), uint32(a.prog.Start)) // a match may start anywhere
	for i := 0; i < len(a.todo); i++ {
		pc := a.todo[i]
		if a.visited[pc] == a.steps {
			continue
		}
		a.visited[pc] = a.steps
		switch inst := &a.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			a.todo = append(a.todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop, syntax.InstEmptyWidth:
			if inst.Op != syntax.InstEmptyWidth || inst.MatchEmptyWidth(s.before, r) {
				a.todo = append(a.todo, inst.Out)
			}
		default:
			if r != lineEnd && inst.MatchRune(r) {
				next.waiting = append(next.waiting, inst.Out)
			}
		}
	}
	if r == lineEnd || a.anchored && len(next.waiting) == 0 {
		return failed
	}
	slices.Sort(next.waiting)
	next.waiting = slices.Compact(next.waiting)
	return a.intern(next)
}

func (a *automaton) intern(s state) int32 {
	key := append(make([]byte, 0, 64), byte(s.before))
	for _, pc := range s.waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	id, ok := a.known[string(key)]
	if !ok {
		id = int32(len(a.table))
		a.known[string(key)], a.states, a.table = id, append(a.states, s), append(a.table, make([]int32, a.width)...)
	}
	return id
}

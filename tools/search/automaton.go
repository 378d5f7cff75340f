package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory, at about 1 KB a state. One that needs more starts afresh.
const maxStates = 2000

// An automaton matches lines with one table look-up a byte, where package regexp takes some fifty times as long. Its
// states are built as the text calls for them, so each worker has its own.
type automaton struct {
	prog *syntax.Prog
	// table has a row of 256 for each state, and a state is known by the offset of its row.
	table  []int32
	states []state
	known  map[string]int32
	wide   map[[2]int32]int32 // as table, for the characters beyond ASCII
}

type state struct {
	waiting []uint32 // the instructions that the text so far has led to
	before  rune     // stands for the last character, as far as ^ and \b can tell
}

const (
	unbuilt   = 0
	matched   = -1
	lineStart = 256
	lineEnd   = -1 // as package syntax has it
)

func (a *automaton) reset() {
	a.table, a.states = append(a.table[:0], make([]int32, 256)...), append(a.states[:0], state{})
	a.known, a.wide = map[string]int32{}, map[[2]int32]int32{}
	a.intern(state{before: lineEnd})
}

// find gives an offset in the first line of text that matches, or at that line's end, or else -1.
func (a *automaton) find(text []byte) int {
	if a.table == nil {
		a.reset()
	}
	at := int32(lineStart)
	for i := 0; i < len(text); {
		for table := a.table; i < len(text); i++ {
			next := table[int(at)+int(text[i])]
			if next <= unbuilt {
				break
			}
			at = next
		}
		if i == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[i:])
		if r != '\r' || i+1 < len(text) && text[i+1] != '\n' {
			at = a.follow(at, r)
		}
		if at == matched {
			return i
		}
		i += size
	}
	if len(text) > 0 && text[len(text)-1] != '\n' && a.follow(at, '\n') == matched {
		return len(text) - 1
	}
	return -1
}

// follow gives the state after r. A carriage return stays out of the table, since it may be part of a line's ending.
func (a *automaton) follow(from int32, r rune) int32 {
	narrow := r < utf8.RuneSelf && r != '\r'
	if narrow && a.table[from+r] != unbuilt {
		return a.table[from+r]
	} else if next := a.wide[[2]int32{from, r}]; next != unbuilt {
		return next
	}
	s := a.states[from/256]
	if len(a.states) > maxStates || len(a.wide) > 50*maxStates {
		a.reset()
		from = a.intern(s)
	}
	next := a.step(s, r)
	if narrow {
		a.table[from+r] = next
	} else {
		a.wide[[2]int32{from, r}] = next
	}
	return next
}

func (a *automaton) step(s state, r rune) int32 {
	next := state{before: ' '}
	if r == '\n' {
		r, next.before = lineEnd, lineEnd
	} else if syntax.IsWordChar(r) {
		next.before = 'a'
	}
	seen := make([]bool, len(a.prog.Inst))
	// A match may start anywhere.
	for todo := append(slices.Clone(s.waiting), uint32(a.prog.Start)); len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		switch inst := &a.prog.Inst[todo[0]]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop, syntax.InstEmptyWidth:
			if inst.Op != syntax.InstEmptyWidth || inst.MatchEmptyWidth(s.before, r) {
				todo = append(todo, inst.Out)
			}
		default:
			if r != lineEnd && inst.MatchRune(r) {
				next.waiting = append(next.waiting, inst.Out)
			}
		}
	}
	slices.Sort(next.waiting)
	next.waiting = slices.Compact(next.waiting)
	return a.intern(next)
}

func (a *automaton) intern(s state) int32 {
	key := []byte{byte(s.before)}
	for _, pc := range s.waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	id, ok := a.known[string(key)]
	if !ok {
		id = int32(len(a.table))
		a.known[string(key)], a.states, a.table = id, append(a.states, s), append(a.table, make([]int32, 256)...)
	}
	return id
}

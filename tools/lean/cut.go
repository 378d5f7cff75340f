package lean

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	longLine = 1000 // where a line is clipped once output is being cut
	gapCost  = 30   // about the bytes that say what is left out
	// Around a failure, this many lines are shown while there is room.
	linesBefore, linesAfter = 5, 30
	mostMarked              = 2000
)

// Cut shortens a log to about limit bytes. It keeps the start and the end, then the lines that name failures wherever
// they are, then what surrounds the first of those. If numbered, the gaps give their line numbers.
func Cut(text string, limit int, numbered bool) string {
	text = strings.TrimSuffix(text, "\n")
	s := selection{text: text, kept: map[int]bool{}}
	s.room = limit / 10
	s.forward(0, len(text))
	s.room += limit / 5
	s.backward(len(text)+1, len(text))
	s.room += limit - limit/10 - limit/5

	failures, mentions := marked(text)
	reserve := s.room / 3
	s.room -= reserve
	for _, at := range failures {
		s.keep(at)
	}
	s.room += reserve
	for i, at := range slices.Concat(failures, mentions) {
		if i >= len(failures) {
			s.forward(at, 3)
		} else if s.kept[at] {
			s.forward(at, linesAfter)
			s.backward(at, linesBefore)
		}
	}
	// With nothing amiss, both ends share what is left. Otherwise the rest is the noise between the failures.
	if len(failures) == 0 {
		half := s.room / 2
		s.room -= half
		s.forward(0, len(text))
		s.room += half
		s.backward(len(text)+1, len(text))
	}
	return s.String(numbered, failures)
}

// marked gives where the lines start that name a failure, and those that only mention trouble, each kind of them once.
func marked(text string) (failures, mentions []int) {
	seen := map[string]bool{}
	const block = 4096
	for at, tested := 0, 0; at < len(text); {
		// Most of a long log is passed a block at a time.
		if at >= tested {
			end := min(at+block, len(text))
			rest, _, _ := strings.Cut(text[end:], "\n")
			tested = end + len(rest) + 1
			if !mayNameFailure(text[at : tested-1]) {
				at = tested
				continue
			}
		}
		line, _, _ := strings.Cut(text[at:], "\n")
		switch start := line[:min(len(line), longLine)]; {
		case len(failures) == mostMarked:
			return failures, mentions
		case seen[start]:
		case namesFailure(start):
			failures, seen[start] = append(failures, at), true
		case len(mentions) < mostMarked && mentionsTrouble(start) && !seen[withoutDigits(start)]:
			mentions, seen[withoutDigits(start)] = append(mentions, at), true
		}
		at += len(line) + 1
	}
	return failures, mentions
}

func withoutDigits(line string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, line)
}

// selection is some lines of a text, each known by where it starts.
type selection struct {
	text string
	kept map[int]bool
	room int
}

func (s *selection) line(at int) string {
	line, _, _ := strings.Cut(s.text[at:], "\n")
	return line
}

// keep adds a line if it fits.
func (s *selection) keep(at int) bool {
	line := s.line(at)
	cost := min(len(line), longLine+gapCost) + 1
	if !s.kept[at+len(line)+1] && (at == 0 || !s.kept[s.previous(at)]) {
		cost += gapCost
	}
	if !s.kept[at] && cost <= s.room {
		s.kept[at], s.room = true, s.room-cost
	}
	return s.kept[at]
}

func (s *selection) previous(at int) int { return strings.LastIndexByte(s.text[:at-1], '\n') + 1 }

func (s *selection) forward(at, lines int) {
	for ; lines > 0 && at <= len(s.text) && s.keep(at); lines-- {
		at += len(s.line(at)) + 1
	}
}

// backward starts with the line before the one at at.
func (s *selection) backward(at, lines int) {
	for ; lines > 0 && at > 0 && s.keep(s.previous(at)); lines-- {
		at = s.previous(at)
	}
}

// String joins the lines, and says of each gap how many of the failures lie in it.
func (s *selection) String(numbered bool, failures []int) string {
	var out strings.Builder
	next, number := 0, 1
	for _, at := range append(slices.Sorted(maps.Keys(s.kept)), len(s.text)+1) {
		if at > next {
			n := strings.Count(s.text[next:at-1], "\n") + 1
			what := fmt.Sprint(n, " lines")
			if numbered {
				what = fmt.Sprintf("lines %d-%d", number, number+n-1)
			}
			from, _ := slices.BinarySearch(failures, next)
			if to, _ := slices.BinarySearch(failures, at); to > from {
				what += fmt.Sprintf(", %d of them failures,", to-from)
			}
			fmt.Fprintf(&out, "[%s left out]\n", what)
			number += n
		}
		if at > len(s.text) {
			break
		}
		line := s.line(at)
		next, number = at+len(line)+1, number+1
		if len(line) > longLine {
			line = strings.ToValidUTF8(fmt.Sprintf("%s[%d bytes left out]%s", line[:longLine*3/4], len(line)-longLine, line[len(line)-longLine/4:]), "")
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

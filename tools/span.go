package tools

import (
	"fmt"
	"slices"

	"stet/store/effect"
)

// span is the lines from one to another, both included. A set of lines is a sorted slice of spans that do not touch.
type span struct{ from, to int }

func (s span) empty() bool { return s.from < 1 || s.to < s.from }

func (s span) String() string {
	if s.from == s.to {
		return fmt.Sprint("line ", s.from)
	}
	return fmt.Sprintf("lines %d-%d", s.from, s.to)
}

func covers(set []span, s span) bool {
	return slices.ContainsFunc(set, func(t span) bool { return t.from <= s.from && s.to <= t.to })
}

func with(set []span, s span) []span {
	if s.empty() {
		return set
	}
	var before, after []span
	for _, t := range set {
		switch {
		case t.to+1 < s.from:
			before = append(before, t)
		case t.from-1 > s.to:
			after = append(after, t)
		default:
			s = span{min(s.from, t.from), max(s.to, t.to)}
		}
	}
	return slices.Concat(before, []span{s}, after)
}

func without(set []span, s span) []span {
	return spliced(set, effect.Splice{At: s.from, Removed: s.to - s.from + 1, Added: s.to - s.from + 1})
}

// spliced drops the removed lines from a set and renumbers those that follow. It leaves out the added lines.
func spliced(set []span, s effect.Splice) (next []span) {
	shift := s.Added - s.Removed
	for _, t := range set {
		for _, part := range []span{{t.from, min(t.to, s.At-1)}, {max(t.from, s.At+s.Removed) + shift, t.to + shift}} {
			if last := len(next) - 1; !part.empty() && last >= 0 && next[last].to+1 == part.from {
				next[last].to = part.to
			} else if !part.empty() {
				next = append(next, part)
			}
		}
	}
	return next
}

// Package linediff compares texts by lines, in time and memory that follow the part that differs.
package linediff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// anchor is the offsets of a line that occurs once in the old text and once in the new.
type anchor struct{ old, now int }

// Edits lists what turns old into now. Texts are compared piece by piece between anchors: given them whole, udiff
// gives up after a hundred differences and calls the rest rewritten, which is what any formatter's run would look like.
func Edits(old, now string) (edits []udiff.Edit) {
	head, tail := Shared(old, now)
	head = strings.LastIndexByte(old[:head], '\n') + 1
	_, rest, _ := strings.Cut(old[len(old)-tail:], "\n")
	old, now = old[head:len(old)-len(rest)], now[head:len(now)-len(rest)]
	var from anchor
	for _, to := range append(anchors(old, now), anchor{len(old), len(now)}) {
		if a, b := old[from.old:to.old], now[from.now:to.now]; a != b {
			for _, e := range udiff.Lines(a, b) {
				edits = append(edits, udiff.Edit{Start: head + from.old + e.Start, End: head + from.old + e.End, New: e.New})
			}
		}
		from = to
	}
	return edits
}

// Unified writes edits of old as a diff between two names.
func Unified(from, to, old string, edits []udiff.Edit) string {
	diff, _ := udiff.ToUnified(from, to, old, edits, udiff.DefaultContextLines) // fails only for edits of another text
	return diff
}

// Shared counts the bytes that two texts have in common at their start, and after that at their end.
func Shared(a, b string) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && a[head] == b[head] {
		head++
	}
	for head+tail < most && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// anchors is the longest series that has the same order in both texts.
func anchors(old, now string) (series []anchor) {
	type link struct {
		anchor
		previous *link
	}
	ends := []*link{{anchor: anchor{-1, -1}}} // ends[n] closes the best series of length n
	inOld, inNow := uniqueLines(old), uniqueLines(now)
	for line := range strings.Lines(old) {
		if at, found := inNow[line]; found && at >= 0 && inOld[line] >= 0 {
			n, _ := slices.BinarySearchFunc(ends, at, func(l *link, at int) int { return l.now - at })
			if n == len(ends) {
				ends = append(ends, nil)
			}
			ends[n] = &link{anchor{inOld[line], at}, ends[n-1]}
		}
	}
	for l := ends[len(ends)-1]; l.previous != nil; l = l.previous {
		series = append(series, l.anchor)
	}
	slices.Reverse(series)
	return series
}

// uniqueLines gives each line's offset, or -1 if it is repeated.
func uniqueLines(text string) map[string]int {
	offsets, at := make(map[string]int, strings.Count(text, "\n")), 0
	for line := range strings.Lines(text) {
		if _, repeated := offsets[line]; repeated {
			offsets[line] = -1
		} else {
			offsets[line] = at
		}
		at += len(line)
	}
	return offsets
}

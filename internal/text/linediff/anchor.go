package linediff

import (
	"iter"
	"slices"
	"strings"
)

// anchor is the offsets of a line that occurs once in the old text and once in the new.
type anchor struct{ old, now int }

// anchors is the longest series that has the same order in both texts. It considers about one line in stride.
func anchors(old, now string, stride int) (series []anchor) {
	type link struct {
		anchor
		previous *link
	}
	ends := []*link{{anchor: anchor{-1, -1}}} // ends[n] closes the best series of length n
	inOld, inNow := uniqueLines(old, stride), uniqueLines(now, stride)
	for _, line := range sample(old, stride) {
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

// uniqueLines gives each sampled line's offset, or -1 if it is repeated.
func uniqueLines(text string, stride int) map[string]int {
	offsets := make(map[string]int, Count(text)/stride)
	for at, line := range sample(text, stride) {
		if _, repeated := offsets[line]; repeated {
			at = -1
		}
		offsets[line] = at
	}
	return offsets
}

// sample yields lines with their offsets. It chooses them by a hash (FNV-1a), so that two texts yield the same ones.
func sample(text string, stride int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		at := 0
		for line := range strings.Lines(text) {
			hash := uint32(2166136261)
			for i := 0; stride > 1 && i < len(line); i++ {
				hash = (hash ^ uint32(line[i])) * 16777619
			}
			if hash%uint32(stride) == 0 && !yield(at, line) {
				return
			}
			at += len(line)
		}
	}
}

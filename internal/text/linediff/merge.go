package linediff

import (
	"cmp"
	"slices"
	"strings"
)

// Merge makes in base the edits of both a and b. It fails if they change a line, or add lines at one place, differently.
func Merge(base, a, b string) (merged string, ok bool) {
	edits := slices.Concat(lowest(base, a), lowest(base, b))
	slices.SortFunc(edits, func(x, y Edit) int { return cmp.Or(x.Start-y.Start, x.End-y.End) })
	edits = slices.Compact(edits)
	for i := 1; i < len(edits); i++ {
		last, e := edits[i-1], edits[i]
		unended := last.New != "" && !strings.HasSuffix(last.New, "\n")
		if e.Start < last.End || e.End == last.Start || unended {
			return "", false
		}
	}
	var out strings.Builder
	out.Grow(max(len(a), len(b)))
	_ = Apply(&out, base, slices.Values(edits)) // a builder cannot fail
	return out.String(), true
}

// lowest lists edits as far down as they can be. Lines that are added or removed beside others like them, such as a
// function after a closing brace, can be placed in several ways, and two sides that chose differently would seem to overlap.
func lowest(old, now string) (edits []Edit) {
	for e := range Edits(old, now) {
		if last := len(edits) - 1; last >= 0 && edits[last].End == e.Start {
			edits[last].End, edits[last].New = e.End, edits[last].New+e.New
		} else {
			edits = append(edits, e)
		}
	}
	limit := len(old)
	for i := range slices.Backward(edits) {
		e := &edits[i]
		if e.New == "" || e.Start == e.End {
			before, after := old[e.Start:limit], e.New+old[e.End:limit]
			same, _ := Shared(before, after)
			same = lineStart(before, same)
			*e = Edit{Start: e.Start + same, End: e.End + same, New: after[same : same+len(e.New)]}
		}
		if e.Start > 0 { // a line stays between two edits, so that they never meet
			limit = lineStart(old, e.Start-1)
		}
	}
	return edits
}

package search

import (
	"regexp/syntax"
	"unicode/utf8"
)

// run is a number of characters of one class in a row, as in \d{4}.
type run struct {
	class  [256]bool
	size   int // of the class
	length int
}

// requiredRun gives the rarest run that any match holds, or nil if it finds none.
func requiredRun(re *syntax.Regexp) (best *run) {
	switch {
	case re.Op == syntax.OpCharClass && len(re.Rune) > 0 && re.Rune[len(re.Rune)-1] < utf8.RuneSelf:
		best = &run{length: 1}
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= re.Rune[i+1]; r++ {
				best.class[r] = true
				best.size++
			}
		}
	case re.Op == syntax.OpRepeat && re.Min > 0:
		if best = requiredRun(re.Sub[0]); best != nil && re.Sub[0].Op == syntax.OpCharClass {
			best.length = re.Min
		}
	case re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus:
		for _, sub := range re.Sub {
			if found := requiredRun(sub); best == nil || found != nil && found.length*best.size > best.length*found.size {
				best = found
			}
		}
	}
	return best
}

// find gives the start of the first run from an offset on, or len(data). It looks backwards, so as to leap ahead.
func (r *run) find(data []byte, from int) int {
	for i := from + r.length - 1; i < len(data); {
		switch {
		case !r.class[data[i]]:
			from, i = i+1, i+r.length
		case i == from:
			return from
		default:
			i--
		}
	}
	return len(data)
}

package lean

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/text/plain"
)

// withoutRepeats counts a line, or a block of a few lines such as a stack frame, that repeats straight away.
func withoutRepeats(lines []string) []string {
	const longestBlock = 16
	var kept []string
	for len(lines) > 0 {
		taken := 1
		kept = append(kept, lines[0])
		for size := 1; size <= longestBlock; size++ {
			end, saved := size, 0
			for ; end < len(lines) && alike(lines[end], lines[end-size]); end++ {
				saved += len(lines[end]) + 1
			}
			if times := end / size; times >= 3 && saved >= worthwhile {
				what := "line"
				if size > 1 {
					what = fmt.Sprint(size, " lines")
				}
				kept = append(append(kept, lines[1:size]...), fmt.Sprintf("[last %s %d more times]", what, times-1))
				taken = times * size
				break
			}
		}
		lines = lines[taken:]
	}
	return kept
}

// alike takes goroutines in one state for the same, whatever their numbers.
func alike(a, b string) bool {
	if a == b || !strings.HasPrefix(a, "goroutine ") || !strings.HasPrefix(b, "goroutine ") {
		return a == b
	}
	_, stateA, _ := strings.Cut(a, "[")
	_, stateB, _ := strings.Cut(b, "[")
	return stateA == stateB
}

// withoutPlumbing counts each run of frames in the runtime or the test runner.
func withoutPlumbing(lines []string) (kept []string) {
	for start := 0; start < len(lines); {
		end, frames := start, 0
		for size := plumbingAt(lines[end:]); size > 0; size = plumbingAt(lines[end:]) {
			end, frames = end+size, frames+1
		}
		if end-start < 2 {
			kept, start = append(kept, lines[start]), start+1
			continue
		}
		margin := lines[start][:indent(lines[start])]
		kept, start = append(kept, margin+"["+plain.Count(frames, "runtime frame")+"]"), end
	}
	return kept
}

// plumbingAt gives the number of lines of such a frame at the start of lines, or 0.
func plumbingAt(lines []string) int {
	for _, f := range plumbing() {
		size := 1
		if f.before {
			size = 2
		}
		if len(lines) < size || indent(lines[size-1]) == 0 || !strings.Contains(lines[size-1], f.word) || !f.place.MatchString(lines[size-1]) {
			continue
		}
		for f.after && size < len(lines) && indent(lines[size]) > indent(lines[0]) {
			size++
		}
		return size
	}
	return 0
}

// withoutKnownFrames points back to a stretch of a stack trace that has been shown already, as when one fault fails
// many tests. The lines that name a test or an error stay.
func (f folder) withoutKnownFrames(lines []string) (kept []string) {
	const window, mostWindows = 4, 50_000
	if !slices.ContainsFunc(lines, isFrame) {
		return lines
	}
	key := func(start int) string { return strings.Join(lines[start:start+window], "\n") }
	recorded := 0
	for start := 0; start < len(lines); {
		for ; recorded+window <= start && len(f.shown) < mostWindows; recorded++ {
			f.shown[key(recorded)] = true
		}
		end := start
		for at := start; at+window <= len(lines) && f.shown[key(at)] && !slices.ContainsFunc(lines[max(end, at):at+window], namesFailure); at++ {
			end = at + window
		}
		if stretch := lines[start:end]; slices.ContainsFunc(stretch, isFrame) && len(strings.Join(stretch, "")) > 2*worthwhile {
			kept = append(kept, fmt.Sprintf("[%d lines as above, through %s]", len(stretch), plain.Line(stretch[slices.IndexFunc(stretch, isFrame)], 80)))
		} else {
			end = max(end, start+1)
			kept = append(kept, lines[start:end]...)
		}
		start = end
	}
	return kept
}

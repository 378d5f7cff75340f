package lean

import (
	"slices"
	"strings"

	"stet/internal/text/plain"
)

// routine is a kind of line that only says that all is well.
type routine uint8

const (
	notable   routine = iota
	blank             // empty
	filler            // a heading or a part of a runner's framing
	announced         // such as Go's "=== RUN", which says whose the following lines are
	command           // a build step, which likewise says whose they are
	passedTest
	passedFile
	passedPackage
	untested
	step
	routines
)

var nouns = [routines]string{
	passedTest: "passing test", passedFile: "passing test file", passedPackage: "passing package",
	untested: "untested package", step: "build step",
}

// withoutRoutine replaces each run of routine lines by a count.
func withoutRoutine(lines []string, patterns []pattern) []string {
	kinds := kindsOf(lines, patterns)
	kept := make([]string, 0, len(lines))
	for start := 0; start < len(lines); {
		var counts [routines]int
		end := start
		for i := start; i < len(lines) && kinds[i] != notable && kinds[start] != blank; i++ {
			counts[kinds[i]]++
			if kinds[i] != blank {
				end = i + 1
			}
		}
		if end-start < 3 {
			end = max(end, start+1)
			kept = append(kept, lines[start:end]...)
		} else if text := tally(counts); text != "" {
			kept = append(kept, text)
		}
		start = end
	}
	return kept
}

func kindsOf(lines []string, patterns []pattern) []routine {
	kinds := make([]routine, len(lines))
	packages := 0
	for i, line := range lines {
		kinds[i] = classify(line, patterns)
		if kinds[i] == passedPackage {
			packages++
		}
	}
	for i, kind := range kinds {
		if kind == passedTest {
			markDetails(lines, kinds, i)
		}
	}
	next := notable // the kind of the next line that is not blank
	for i, kind := range slices.Backward(kinds) {
		switch {
		case kind == notable && next != notable && headsPasses(lines, kinds, i):
			kinds[i] = filler
		// The last announcement before other text, or before the output ends, names what logged or hung.
		// And up to a screenful, the lines of passing packages are Go's summary.
		case (kind == announced || kind == command) && next == notable, kind == passedPackage && packages <= 20:
			kinds[i], next = notable, filler
			continue
		}
		if kinds[i] != blank {
			next = kinds[i]
		}
	}
	return kinds
}

// markDetails takes in the timing that TAP puts after a pass. A pass that follows deeper lines is their suite's, and no test.
func markDetails(lines []string, kinds []routine, pass int) {
	line := strings.TrimSpace(lines[pass])
	closesSuite := pass > 0 && indent(lines[pass-1]) > indent(lines[pass]) && strings.TrimSpace(lines[pass-1]) != "..."
	_, duration, _ := strings.Cut(line[max(len(line)-12, 0):], ".") // only node's has a fraction
	if closesSuite && (strings.HasPrefix(line, "ok ") || strings.HasSuffix(duration, "ms)")) {
		kinds[pass] = filler
	}
	for i := pass + 1; i < len(lines) && strings.HasPrefix(line, "ok "); i++ {
		detail := strings.TrimSpace(lines[i])
		if detail != "---" && detail != "..." && !strings.HasPrefix(detail, "duration_ms:") && !strings.HasPrefix(detail, "type: '") {
			break
		}
		kinds[i] = filler
	}
}

// headsPasses reports whether a line is a suite's title: all that is indented below it is routine, and has a pass.
func headsPasses(lines []string, kinds []routine, title int) (passes bool) {
	if strings.Contains(lines[title], "FAIL") || namesFailure(lines[title]) || kinds[title+1] == blank {
		return false
	}
	if strings.HasPrefix(lines[title], "# ") { // flat TAP, whose title lasts until the next
		end := title + 1
		for end < len(lines) && kinds[end] == passedTest {
			end++
		}
		return end > title+1 && (end == len(lines) || kinds[end] != notable || strings.HasPrefix(lines[end], "# "))
	}
	for i := title + 1; i < len(lines) && indent(lines[i]) > indent(lines[title]); i++ {
		if kinds[i] == notable {
			return false
		}
		passes = passes || kinds[i] == passedTest && strings.ContainsAny(lines[i], "✓✔")
	}
	// Mocha and Jest indent their titles, and node marks its own. Anything else is what a test has printed.
	return passes && (indent(lines[title]) > 0 || strings.HasPrefix(lines[title], "▶ "))
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// tally is empty for a run of nothing but framing.
func tally(counts [routines]int) string {
	counts[step] += counts[command]
	var parts []string
	for kind, n := range counts {
		if n > 0 && nouns[kind] != "" {
			parts = append(parts, plain.Count(n, nouns[kind]))
		}
	}
	if parts == nil && counts[announced] == 0 {
		return ""
	} else if parts == nil {
		parts = []string{plain.Count(counts[announced], "line") + " on what starts"}
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

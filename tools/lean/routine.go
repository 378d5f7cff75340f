package lean

import (
	"regexp"
	"strings"
	"sync"

	"stet/internal/text/plain"
)

// routine is a kind of line that only says that all is well.
type routine uint8

const (
	notable   routine = iota
	announced         // Go's "=== RUN", which says whose the following lines are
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

// Each pattern has a word that its lines must hold, which spares nearly every line the regexp.
type pattern struct {
	kind routine
	word string
	line *regexp.Regexp
}

var patterns = sync.OnceValue(func() []pattern {
	line := func(expr string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + expr + `)$`) }
	return []pattern{
		// Go
		{announced, "=== ", line(`=== (?:RUN|PAUSE|CONT|NAME) .*`)},
		{passedTest, "--- PASS", line(` *--- PASS: .*`)},
		{passedPackage, "ok  \t", line(`ok  \t\S+\t(?:\(cached\)|[\d.]+s)`)},
		{untested, "[no test files]", line(`\? .*\[no test files\]`)},
		{step, "go: downloading", line(`go: downloading \S+ \S+`)},
		// pytest and unittest
		{passedTest, "PASSED", line(`\S+::.* PASSED *(?:\[ *\d+%\])?|(?:\[gw\d+\] \[ *\d+%\] )?PASSED \S+::.*`)},
		{passedFile, "%]", line(`\S+\.py \.+ +\[ *\d+%\]`)},
		// Jest
		{passedTest, "✓ ", line(` +✓ .*`)},
		{passedFile, "PASS ", line(` ?PASS +\S+\.[cm]?[jt]sx?(?: \(.*\))?`)},
		// Cargo and unittest
		{passedTest, " ... ok", line(`test.* \.\.\. ok`)},
		{step, " v", line(` +(?:Compiling|Checking|Downloaded|Fresh) \S+ v\d\S*(?: \(.*\))?`)},
	}
})

func classify(line string) routine {
	for _, p := range patterns() {
		if strings.Contains(line, p.word) && p.line.MatchString(line) {
			return p.kind
		}
	}
	return notable
}

// withoutRoutine replaces each run of routine lines by a count.
func withoutRoutine(lines []string) []string {
	kinds := make([]routine, len(lines))
	packages := 0
	for i, line := range lines {
		kinds[i] = classify(line)
		if kinds[i] == passedPackage {
			packages++
		}
	}
	for i, kind := range kinds {
		// The last announcement before other text, or before the output ends, names the test that logged or hung.
		// And up to a screenful, the lines of passing packages are Go's summary.
		if kind == announced && (i+1 == len(kinds) || kinds[i+1] == notable) || kind == passedPackage && packages <= 20 {
			kinds[i] = notable
		}
	}
	kept := make([]string, 0, len(lines))
	for start := 0; start < len(lines); {
		var counts [routines]int
		end := start
		for ; end < len(lines) && kinds[end] != notable; end++ {
			counts[kinds[end]]++
		}
		if end-start >= 3 {
			kept = append(kept, tally(counts))
		} else {
			end = max(end, start+1)
			kept = append(kept, lines[start:end]...)
		}
		start = end
	}
	return kept
}

func tally(counts [routines]int) string {
	var parts []string
	for kind, n := range counts {
		if n > 0 && nouns[kind] != "" {
			parts = append(parts, plain.Count(n, nouns[kind]))
		}
	}
	if parts == nil {
		parts = []string{plain.Count(counts[announced], "=== line")}
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

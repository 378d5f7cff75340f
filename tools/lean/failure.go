package lean

import (
	"regexp"
	"slices"
	"sync"
)

// cause matches the lines that say what was raised, or what an assertion expected and found.
var cause = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s+\S+_test\.go:\d+: |^\s*(?:(?i:expected|received|actual|got|want|left|right)\s*:|assertion .*failed|E   |` +
		`expect\(received\)|thread .* panicked|[\w.$]*(?:Error|Exception)\b.*:)`)
})

func givesCause(line string) bool { return cause().MatchString(line[:min(len(line), longLine)]) }

// IsKeyLine reports whether a line of a log names a failure, or gives its cause.
func IsKeyLine(line string) bool { return namesFailure(line) || givesCause(line) }

// causeWithin is how many lines after the name of a failure its cause is looked for.
const causeWithin = 60

// FirstFailure gives the start of the size lines that best show a log's first failure, or -1 if it names none. They start
// with its name, unless its cause would then be past their middle, as below a long traceback.
func FirstFailure(lines []string, size int) int {
	first := slices.IndexFunc(lines, IsKeyLine)
	if first < 0 {
		return -1
	}
	at := slices.IndexFunc(lines[first:min(first+causeWithin, len(lines))], givesCause)
	return first + max(at-size/2, 0)
}

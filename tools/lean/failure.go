package lean

import (
	"regexp"
	"sync"
)

// comparison matches the lines in which test runners say what they expected and what they found.
var comparison = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s+\S+_test\.go:\d+: |^\s*(?i:expected|received|actual|got|want|left|right)\s*:|^\s*assertion .*failed`)
})

// IsKeyLine reports whether a line of a log names a failure, or gives the values that an assertion compared.
func IsKeyLine(line string) bool {
	return namesFailure(line) || comparison().MatchString(line[:min(len(line), longLine)])
}

package subagent

import (
	"fmt"
	"strings"
)

// sharedWords is how many words tasks may have in common at their start before those are cut from a title.
const sharedWords = 3

// Title names a run so that a short line tells it from the others of its reply: by its number, and by its task from
// just before the word at which that parts from the task most like it.
func Title(skill string, number int, task string, others []string) string {
	if len(others) == 0 {
		return skill + ": " + task
	}
	words, shared := strings.Fields(task), 0
	for _, other := range others {
		theirs, n := strings.Fields(other), 0
		for n < min(len(words), len(theirs)) && words[n] == theirs[n] {
			n++
		}
		if n < len(words) { // or else nothing would be left
			shared = max(shared, n)
		}
	}
	if shared > sharedWords {
		task = "…" + strings.Join(words[shared-2:], " ")
	}
	return fmt.Sprintf("%s %d: %s", skill, number, task)
}

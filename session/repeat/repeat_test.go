package repeat

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/llm"
	"stet/internal/property"
	"stet/tools"
)

type step struct {
	tool, args, result string
}

// follow gives the numbers of the steps at which the model is warned and found stuck, or 0.
func follow(steps int, jobs bool, next func(i int) step) (warned, stuck int) {
	var d Detector
	for i := 1; i <= steps; i++ {
		s := next(i)
		d.Add(llm.Call{ID: fmt.Sprint(i), Tool: s.tool, Args: s.args}, tools.Outcome{Text: s.result}, jobs)
		switch d.EndStep() {
		case Warn:
			warned = i
		case Stuck:
			return warned, i
		case Fine:
		}
	}
	return warned, 0
}

func TestLoopsAreToldFromWork(t *testing.T) {
	for name, c := range map[string]struct {
		jobs          bool
		next          func(i int) step
		warned, stuck int
	}{
		"one failing edit": {false, func(int) step { return step{"edit", "a", "find is not in a"} }, 3, 6},
		"a cycle of three": {false, func(i int) step { return step{"edit", fmt.Sprint(i % 3), "edited"} }, 7, 16},
		"only timings differ": {false, func(i int) step {
			return step{"bash", "go test", fmt.Sprintf("12:00:%02d FAIL at 0xc%04x (0.%ds) in %d ms", i%60, i, i, i)}
		}, 3, 6},
		"the same test after each new edit": {false, func(i int) step {
			return []step{{"bash", "go test", "FAIL"}, {"edit", fmt.Sprint(i), "edited"}}[i%2]
		}, 0, 0},
		"progress":                {false, func(i int) step { return step{"bash", "status", fmt.Sprint(i, " of 900 done")} }, 0, 0},
		"waiting on a job":        {true, func(int) step { return step{"job", "wait 1", "still running"} }, 0, 0},
		"polling with sleep":      {false, func(int) step { return step{"bash", "sleep 5; status", "pending"} }, 0, 0},
		"asking after a dead job": {false, func(int) step { return step{"job", "wait 1", "exit 0"} }, 3, 6},
		"failing beside a job":    {true, func(int) step { return step{"edit", "a", "no"} }, 3, 6},
	} {
		if warned, stuck := follow(150, c.jobs, c.next); warned != c.warned || stuck != c.stuck {
			t.Errorf("%s: warned at %d and stuck at %d, want %d and %d", name, warned, stuck, c.warned, c.stuck)
		}
	}
}

func TestAnyFiniteSetOfStepsEndsAndIsWarnedFirst(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		kinds := rapid.IntRange(1, 8).Draw(t, "kinds")
		warned, stuck := follow(stuckAt*kinds*kinds+kinds+1, false, func(int) step {
			return step{"read", fmt.Sprint(rapid.IntRange(1, kinds).Draw(t, "step")), "text"}
		})
		if warned == 0 || stuck <= warned {
			t.Fatalf("warned at %d and stuck at %d", warned, stuck)
		}
	})
}

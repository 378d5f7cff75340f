package terminal

import (
	"fmt"
	"strings"
	"testing"

	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

func TestAttemptsAreOpenedSteeredStoppedAndKept(t *testing.T) {
	d := newFixture(t)
	gate, release := held("Nearly there.")
	never, _ := held("I take for ever.")
	d.Sim.Set(func(o *sim.Options) {
		o.Script = func(p *sim.Prompt) sim.Reply {
			switch tail := p.Tail(); {
			case strings.Contains(tail, "Which of these attempts"):
				return say(fmt.Sprint("It saw the diff: ", strings.Contains(tail, "+first")))
			case strings.Contains(tail, "Sum up this branch"):
				return say("Capitals were wanted.")
			case strings.Contains(tail, "use capitals"):
				return say("Steered.")
			case p.Contains("You are attempt 3"):
				return never
			case p.Step() > 0:
				return gate
			case p.Contains("You are attempt 1"):
				return create("f", "first\n")
			}
			return create("f", "second\n")
		}
	})
	d.start("--mode", "ask").send("/try Write f").see("3 attempts from", ": Allow write?")
	first := "1"
	if strings.Contains(d.see(": Allow write?").All(), "Attempt 2: Allow") {
		first = "2"
	}
	d.press("y").see("Attempt " + map[string]string{"1": "2", "2": "1"}[first] + ": Allow write?")
	d.press("y").until("both have written", func(s screen.Shot) bool { return strings.Count(s.All(), "1 file +1 -0") == 2 })
	d.holds("f", absent)

	d.press(screen.Up, screen.Ctrl('x')).see("stopped")
	d.press(screen.Up, screen.Enter).see("Attempt 2: smallest", "second")
	d.press("q").see("Type to steer attempt 2")
	d.send("use capitals").see("to attempt 2: use capitals")
	release()
	d.see("Steered.", "Keep which attempt?", "Keep 3: stopped")

	d.press("d").send("1 2").see("From attempt 1 to attempt 2", "- first", "+ second", "Keep which attempt?")
	d.press("m").see("It saw the diff: true", "Keep which attempt?")
	d.press("n").see("None was kept")
	d.send("/try").see("Keep which attempt?")
	d.press("2").see("The others stay", idle)
	d.holds("f", "second\n")

	d.send("/try").see("Keep which attempt?")
	d.press("1").see("bringing a short summary")
	d.press("s").see("Capitals were wanted.", idle)
	d.holds("f", "first\n")
}

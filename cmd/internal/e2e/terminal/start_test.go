package terminal

import (
	"testing"

	"stet/cmd/internal/harness/screen"
)

func TestTrustIsAskedUntilGiven(t *testing.T) {
	d := newFixture(t)
	d.write(".stet/config.toml", "[permissions]\nallow = [\"bash(make *)\"]\n")
	d.launch()
	d.see("bash(make *)", "Trust this project?")
	d.press(screen.Ctrl('c')).exits(1)
	d.launch()
	d.see("Trust this project?")
	d.press(screen.Enter).see("not trusted", idle)
	d.quit()
	d.launch()
	d.see("Trust this project?")
	d.press("y").see(idle)
	d.quit()
	d.start().send("/permissions").see("bash(make *)")
}

func TestDemoTour(t *testing.T) {
	d := keyless(t)
	d.press("d").see("This is a demo", "simulated ·", "1/7")
	// Without a sandbox, auto would ask before each command.
	d.press(screen.ShiftTab, screen.ShiftTab, screen.ShiftTab).see("· yolo ·")
	d.press(screen.Enter).see("FAIL", "-ge 10", "All three checks pass", "2/7")
	d.press(screen.Enter).see("1000 at 250", "3/7")
	d.press(screen.Enter).see("restore  test.sh")
	d.press(screen.Enter).see("1 file restored", "4/7")
	d.press(screen.Enter).see("10 or more", "5/7")
	d.press(screen.Enter).see("Keep which attempt?", "Keep 2: passed, 1 file +1 -0", "Keep 3: failed")
	d.press(screen.Enter).see("The others stay", "6/7")
	d.press(screen.Enter).see("! Cache lost", "7/7")
	d.press(screen.Enter).see("requests cost")
	if len(d.Sim.Ledger()) > 0 {
		t.Error("the demo reached the person's own provider")
	}
}

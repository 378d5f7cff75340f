package terminal

import (
	"strings"
	"syscall"
	"testing"

	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

func TestCtrlBMakesAJobThatCanBeFollowedAndStopped(t *testing.T) {
	d := newFixture(t, bash(gated+"; echo second half; exec sleep 600"), say("Later.")).start()
	d.press("ac", screen.Ctrl('b'), "b").see("❯ abc")
	d.press(screen.Enter).see("│ running")
	d.press(screen.Ctrl('b')).see("job 1, running", "Later.", idle)
	d.send("/jobs").see("Background jobs", "1 running", "x stops it")
	d.write("go", "")
	d.see("running\nsecond half")
	d.press("x").see("1 stopped")
	d.press("q").see("Stopped job 1.")
	d.ask("and now")
	d.sent("The person stopped job 1")
	d.send("/jobs 2").see("there is no number 2")
	d.send("/jobs stop one").see("usage: /jobs")
}

func TestShellLinesRunInOrderBesideATurn(t *testing.T) {
	d := newFixture(t, bash(gated), say("Finished.")).start()
	d.send("start").see("│ running")
	d.send("!until [ -e first ]; do sleep 0.05; done; echo one | tee mine").send("!tr a-z A-Z <mine").see("!tr a-z A-Z <mine")
	d.write("first", "")
	d.see("│ ONE", working)
	d.write("go", "")
	shot := d.see("Finished.", idle)
	d.sent("$ tr a-z A-Z <mine\nONE")
	if n := strings.Count(shot.All(), "│ ONE"); n != 1 {
		t.Errorf("the output is shown %d times", n)
	}
}

func TestAPromptWaitsForAShellLineThatOutlastsItsTurn(t *testing.T) {
	reply, release := held("Halfway there, and then the rest.")
	d := newFixture(t, reply).start()
	d.send("start").see("Halfway")
	d.send("!" + gated + "; echo ended").see("│ running")
	release()
	d.see("the rest.", idle)
	d.send("next").see("after the turn: next")
	d.write("go", "")
	d.see("Heard next.")
	d.sent("running\nended")
}

func TestAnInteractiveCommandGetsTheTerminalAndGivesItBack(t *testing.T) {
	d := newFixture(t).start()
	d.send(`!printf 'Name? '; read a; stty size; stty -echo; printf 'Word: '; read b; echo "$a has ${#b}"`).see("has the terminal", "\nName?")
	d.check(d.term.Resize(73, 31))
	d.send("Ada").see("\nWord:")
	d.send("hunter2").see("Ada has 7", "exit 0", idle)
	d.send("!cat").see("! cat has the terminal")
	d.press(screen.Ctrl('c')).see("exit 130", idle)
	d.ask("see")
	d.sent("Name? Ada\n", "Ada has 7")
	if d.request().Contains("hunter2") {
		t.Error("the model was sent what was typed without echo")
	}
	d.quit()
}

func TestAFullScreenCommandCanBeSuspendedAndKilled(t *testing.T) {
	d := newFixture(t).start()
	d.send(`!printf '\033[?1049h%s' $((6*7))nd; read a; kill -9 $$`).see("42nd")
	d.press(screen.Ctrl('z')).see("job 1, running", idle)
	d.send("/jobs").see("1 needs input")
	d.press("f").until("it has the terminal again", func(s screen.Shot) bool { return strings.Count(s.All(), "has the terminal") == 2 })
	d.press(screen.Enter).see(idle)
	d.ask("see")
	d.sent("a full-screen program ran here", "Job 1 has ended with exit 137")
	if d.request().Contains("42nd") {
		t.Error("the model was sent the full screen")
	}
}

func TestASignalEndsStetWhileACommandHasTheTerminal(t *testing.T) {
	d := newFixture(t).start()
	d.send("!cat").see("has the terminal")
	d.check(d.term.Signal(syscall.SIGTERM))
	d.exits(128 + int(syscall.SIGTERM))
}

func TestSubAgentsCanBeWatched(t *testing.T) {
	both := sim.Reply{Calls: []sim.Call{
		{Tool: "invoke_skill", Args: `{"skill":"general","task":"look for faults in all of the parser"}`},
		{Tool: "invoke_skill", Args: `{"skill":"general","task":"look for faults in all of the lexer"}`},
	}}
	d := newFixture(t, both, bash(gated), bash(gated), say("None."), say("None."), say("All clear.")).start()
	d.send("start").see("general 1: …of the parser", "general 2: …of the lexer")
	d.press("\x1ba").see("Sub-agents", "running  general 1", "running  general 2", "1 step", "│ running")
	d.write("go", "")
	d.see("done  general 1", "done  general 2", "2 steps", "None.")
	d.press("q").see("All clear.", idle)
}

func TestAKeyTooManyForACommandAnswersNoQuestion(t *testing.T) {
	reply, release := held("I will make it, if you let me do so.")
	reply.Calls = bash("touch made").Calls
	d := newFixture(t, reply, say("Made.")).start("--mode", "ask")
	d.send("start").see("I will")
	d.send("!" + gated + "; read a").see("│ running")
	release()
	d.see("Allow bash?")
	d.write("go", "")
	d.see("has the terminal")
	d.send("y").see("exit 0")
	d.press("y").see("❯ y\n", "A question is waiting")
}

func TestAJobsEndIsAnnounced(t *testing.T) {
	d := newFixture(t).start()
	d.send("!" + gated + "; exit 3").see("│ running")
	d.press(screen.Ctrl('b')).see("job 1, running")
	d.write("go", "")
	d.see("! Job 1 ended with exit 3 (/jobs 1 shows its output)")
}

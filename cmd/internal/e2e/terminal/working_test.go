package terminal

import (
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

func TestSteeringQueueingAndTakingBack(t *testing.T) {
	d := newFixture(t, bash(gated)).start()
	d.send("start").see("│ running", "Esc interrupts", working)
	d.send("a slip").see("next step: a slip")
	d.press(screen.Up).see("❯ a slip")
	d.press(screen.Ctrl('u')).send("use tabs").press("then commit", screen.AltEnter).see("next step: use tabs", "after the turn: then commit")
	d.write("go", "")
	d.lacks(d.see("Heard use tabs.", "Heard then commit.", idle), "a slip")
	ledger := d.Sim.Ledger()
	if steered := ledger[1].Prompt; len(steered.Results()) != 1 || !steered.Contains("use tabs") || steered.Contains("then commit") {
		t.Errorf("the step after the command got %q", steered.Tail())
	}
	d.check(ledger[2].Prompt.Extends(ledger[1].Prompt))
}

func TestEscInterruptsAndReturnsWhatWaits(t *testing.T) {
	d := newFixture(t, bash(gated)).start()
	d.send("start").see("│ running")
	d.press("later", screen.AltEnter, screen.Esc).see("Interrupted.", "❯ later")
	d.press(screen.Enter).see("Heard later.", idle)
}

func TestPlanJobsAndBell(t *testing.T) {
	reply, release := held("Halfway there, and then the rest.")
	d := newFixture(t,
		call("todo", `{"items":[{"text":"Serve","status":"active"},{"text":"Check","status":"pending"}]}`),
		call("bash", `{"command":%q,"background":true}`, gated), reply).start()
	d.send("start").see("Esc interrupts\n  [>] Serve\n  [ ] Check", "Halfway", "· 1 job")
	shot := d.press(screen.Blur).send("/jobs").see("1 running")
	d.press("q")
	release()
	if shot.Bells > 0 {
		t.Error("the bell rang while stet was working")
	}
	d.until("the bell rings", func(s screen.Shot) bool { return s.Bells > 0 && s.Shows(idle) })
}

func TestRetryCountsDownAndEscCancels(t *testing.T) {
	d := newFixture(t, sim.Reply{Fault: sim.Fault{Status: 429, Wait: 55 * time.Second}}).start()
	d.send("start").see("Retry 2 of", "Esc cancels", "429")
	d.press(screen.Esc).see("Interrupted.")
	d.press(screen.Ctrl('u')).ask("again")
}

func TestBrokenReplyIsVoidedByADivider(t *testing.T) {
	reply, release := held(strings.Repeat("A line.\n\n", 10))
	reply.Fault.Cut = true
	d := newFixture(t, reply).start()
	d.send("start").see("A line.\n\nA line.\n\nA line.")
	release()
	d.see("the reply broke off, and starts again", "Heard start.", idle)
}

func TestSubAgentHasALineWithItsFigures(t *testing.T) {
	report, release := held("The parser is in src.")
	d := newFixture(t, call("invoke_skill", `{"skill":"explore","task":"find it"}`), report, say("Found.")).start()
	d.send("start").see("explore: find it · ", "Alt+A watches")
	release()
	d.see("✓ explore: find it · ", "s · read 1.", "│ The parser is in src.", "Found.", idle)
	d.send("/tree").see("you are here")
	d.press(screen.Right).see("· explore: find it", "      · The parser is in src.")
}

func TestSideQuestionLeavesTheConversation(t *testing.T) {
	d := newFixture(t, bash(gated), say("An aside."), say("Finished.")).start()
	d.send("start").see("│ running")
	d.send("/btw why so slow").see("btw: why so slow", "An aside.", working)
	d.write("go", "")
	d.see("Finished.", idle)
	if d.request().Contains("why so slow") {
		t.Error("the side question entered the conversation")
	}
}

func TestEndingLeavesTheTerminalAndNoProcess(t *testing.T) {
	for name, end := range map[string]func(*fixture){
		"quit": func(d *fixture) { d.quit() },
		"SIGTERM": func(d *fixture) {
			d.press(screen.Ctrl('o')).see("q closes")
			d.check(d.term.Signal(syscall.SIGTERM))
			d.exits(128 + int(syscall.SIGTERM))
		},
		"closed terminal": func(d *fixture) {
			d.check(d.term.HangUp())
			_, err := d.term.Exit()
			d.check(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, bash("echo $$ >pid; "+gated)).start()
			d.send("start").see("│ running")
			pid, err := strconv.Atoi(strings.TrimSpace(d.read("pid")))
			d.check(err)
			end(d)
			if syscall.Kill(pid, 0) == nil {
				t.Error("the command is still running")
			}
			d.start("--continue").see("resumed session", "› start", "✗ bash")
			d.ask("go on")
		})
	}
}

func TestShiftTabNeverPassesThroughYoloInMidTurn(t *testing.T) {
	reply, release := held("Halfway there, and then the rest.")
	defer release()
	d := newFixture(t, reply).start("--mode", "ask")
	d.send("start").see("Halfway")
	d.press(screen.ShiftTab).see("· auto ·")
}

func TestACostlyTurnAsksBeforeItGoesOn(t *testing.T) {
	step := call("glob", `{"pattern":"*"}`)
	d := newFixture(t, step, step)
	d.write("../home/.config/stet/config.toml", "[models.\"anthropic/claude-sonnet-5-5\"]\ninput = 9000.0\nread = 8000.0\nwrite = 9000.0\nwrite_long = 9000.0\noutput = 1.0\n")
	d.start().send("start").see("This turn has cost $1", "Go on?")
	d.press("y").see("This turn has cost $2")
	d.press("n").see("stopped after $2", idle)
}

package terminal

import (
	"testing"

	"stet/cmd/internal/harness/screen"
)

// twoTurns writes a file, and then changes it and makes another with a command.
func twoTurns(t *testing.T) *fixture {
	d := newFixture(t, create("a.txt", "one\n"), say("Wrote it."), bash("echo two >a.txt; echo new >b.txt"), say("Changed it.")).start()
	d.send("write it").see("Wrote it.", idle)
	d.send("change it").see("Changed it.", idle)
	return d
}

func TestTreeJumpMovesTheFiles(t *testing.T) {
	d := twoTurns(t)
	d.press("\x1b\x1b").see("● write it", "❯ ● change it", "2 files +2 -1", "warm", "$0.000", "- one", "+ two")
	d.press(screen.Right).see("· bash echo two")
	d.press(screen.Enter).see("Go back before “change it”?", "restore  a.txt", "delete   b.txt", "Files only")
	d.press("b").see("2 files restored", "❯ change it")
	d.holds("a.txt", "one\n")
	d.holds("b.txt", absent)

	d.send(" again").see("Heard change it again.", idle)
	if ledger := d.Sim.Ledger(); ledger[len(ledger)-1].Read < ledger[1].Prompt.Tokens() {
		t.Error("the new branch did not read its shared prefix from the cache")
	}
	d.send("/tree").see("├─○ change it", "◇ end: Changed it.")
	d.press("/end: chan").see("❯ ◇ end: Changed it.")
	d.press(screen.Enter).see("Go to the end of “change it”?")
	d.press(screen.Enter).see("jumped to the end of “change it”", idle)
	d.holds("a.txt", "two\n")
	d.holds("b.txt", "new\n")
}

func TestUndoSparesAHandEditAndRedoTakesItBack(t *testing.T) {
	d := twoTurns(t)
	d.write("a.txt", "mine\n")
	d.send("/undo").see("CONFLICT a.txt")
	d.press("b").see("Left alone", "❯ change it")
	d.holds("a.txt", "mine\n")
	d.holds("b.txt", absent)
	d.press(screen.Ctrl('u')).send("/redo").see("create   b.txt")
	d.press("b").see("jumped to the end of “change it”")
	d.holds("a.txt", "mine\n")
	d.holds("b.txt", "new\n")
}

func TestRetryBranchesAndDiffCompares(t *testing.T) {
	d := twoTurns(t)
	d.send("/label first").see("This point is now first.")
	d.send("/retry").see("Conversation and files")
	d.press("b").see("Heard change it.", idle)
	d.send("/diff first").see("- two", "+ one")
	d.send("/branch first").see("Conversation only")
	d.press("c").see("files left as they are")
	d.holds("a.txt", "one\n")
}

func TestForkNewAndResume(t *testing.T) {
	d := newFixture(t).start()
	d.ask("about apples")
	d.send("/fork").see("forked from")
	d.ask("about pears")
	d.sent("Heard about apples")
	d.send("/new").see("new session")
	d.ask("about plums")
	if d.request().Contains("Heard about") {
		t.Error("the new session has the old one's history")
	}
	d.send("/resume").see("Resume", "1 prompt", "2 prompts")
	d.send("pears").see("resumed session")
	d.ask("more")
	d.sent("Heard about pears")
}

func TestAJumpCanStopAJobThatKeepsWriting(t *testing.T) {
	d := newFixture(t, create("a.txt", "one\n"),
		call("bash", `{"command":"while sleep 0.05; do echo more >>a.txt; done","background":true}`), say("Started it.")).start()
	d.send("start it").see("Started it.", "1 job")
	d.send("/undo").see("Job 1 is still running", "Stop the jobs first")
	d.press("j").until("it asks again", func(s screen.Shot) bool { return s.Shows("Conversation only") && !s.Shows("Stop the jobs first") })
	d.press(screen.Enter).see("❯ start it")
}

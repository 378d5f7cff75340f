package terminal

import (
	"strings"
	"testing"

	"stet/cmd/internal/harness/screen"
)

func TestApprovalShowsTheDiffAndTakesAReason(t *testing.T) {
	d := newFixture(t, create("a.txt", "first\n"), create("b.txt", "second\n"), say("Understood.")).start("--mode", "ask")
	d.send("start").see("Allow write?", "1 + first")
	d.until("the bell rings", func(s screen.Shot) bool { return s.Bells > 0 })
	d.holds("a.txt", absent)
	d.press("y").see("Allow write?", "1 + second")
	d.press("n").send("one is enough").see("Understood.", idle)
	d.holds("a.txt", "first\n")
	d.holds("b.txt", absent)
	d.sent("one is enough")
}

func TestAlwaysSavesARuleThatPermissionsRemoves(t *testing.T) {
	d := newFixture(t, bash("touch a"), bash("touch a"), say("Twice."), bash("touch a")).start("--mode", "ask")
	d.send("start").see("Allow bash?", "Always allow bash(touch")
	d.press("a").see("Twice.", idle)
	d.send("/permissions").see("bash(touch", "allowed always")
	d.press(screen.Ctrl('d')).see("Removed bash(touch")
	d.send("again").see("Allow bash?")
	d.press(screen.Esc).see("Interrupted.", idle)
}

func TestApprovalIsNotAnsweredByADraft(t *testing.T) {
	reply, release := held("First I shall think about it.")
	reply.Calls = create("a.txt", "text\n").Calls
	d := newFixture(t, reply, say("Written.")).start("--mode", "ask")
	d.send("start").see("First I")
	d.press("and ").see("❯ and")
	release()
	d.see("A question is waiting")
	d.press("also say why").see("❯ and also say why")
	d.press(screen.Tab).see("Yes, once")
	d.holds("a.txt", absent)
	d.press("y").see("Written.", "❯ and also say why")
}

func TestApprovalIsNotAnsweredByAMessageBegunAtIt(t *testing.T) {
	d := newFixture(t, create("a.txt", "text\n"), say("Written.")).start("--mode", "ask")
	d.send("start").see("Yes, once")
	d.press("keep any tabs").see("❯ keep any tabs", "A question is waiting")
	d.send("").see("Yes, once")
	d.holds("a.txt", absent)
	d.press("y").see("Written.", idle)
	d.sent("keep any tabs")
}

func TestPlanIsApprovedWithOneKey(t *testing.T) {
	d := newFixture(t, create("a.txt", "early"), say("The plan."), create("a.txt", "planned"), say("Carried out.")).start("--mode", "plan")
	d.send("start").see("The plan.", "Tab approves this plan", "· plan ·")
	d.holds("a.txt", absent)
	d.press(screen.Tab).see("Carried out.", "· auto ·", idle)
	d.holds("a.txt", "planned")
	d.press(screen.ShiftTab).see("· plan ·")
}

func TestAReboundKeyShowsAllOfAnApproval(t *testing.T) {
	d := newFixture(t, create("a.txt", strings.Repeat("line\n", 60)+"last\n")).configure("[keys]\nexpand = \"ctrl+t\"\n").start("--mode", "ask")
	d.send("start").see("Ctrl+T shows all")
	d.press(screen.Ctrl('t'), "G").see("61 + last")
}

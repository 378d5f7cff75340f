package terminal

import (
	"strings"
	"syscall"
	"testing"

	"stet/cmd/internal/harness/screen"
)

// configure writes the person's own settings.
func (d *fixture) configure(text string) *fixture {
	d.write("../home/.config/stet/config.toml", text)
	return d
}

func TestReboundKeysWorkAndAreNamedInTheHelp(t *testing.T) {
	d := newFixture(t).configure("[keys]\nsend = \"Ctrl+S\"\nnew_line = \"enter\"\ntree = \"ctrl+t\"\n").start()
	d.press("one", screen.Enter, "two", screen.Ctrl('s')).see("Heard two.", idle)
	d.sent("one\ntwo")
	d.lacks(d.press("?").see("Ctrl+S", "Esc Esc, Ctrl+T"), "swap two")
	d.press(screen.Ctrl('t')).see("Esc closes")
}

func TestVimModeEditsBeforeItInterrupts(t *testing.T) {
	d := newFixture(t, bash(gated)).configure("vim = true\n").start()
	d.press("run this now", screen.Esc, "bbcwthat", screen.Esc).see("❮ run that now")
	d.press(screen.Enter).see("running")
	d.lacks(d.press("a draft", screen.Esc).see("❮ a draft"), "Interrupted")
	d.press(screen.Esc).see("Interrupted")
}

func TestAFolderIsAttachedAsAListing(t *testing.T) {
	d := newFixture(t)
	for _, name := range []string{"src/a.go", "src/deep/b.go", "other/c.go"} {
		d.write(name, "text")
	}
	d.start().send("see @src/ and @. but not @/usr").see("Attached: src/", "Heard")
	d.sent("Attached: src/\nsrc/a.go\nsrc/deep/b.go")
	if d.request().Contains("c.go") || d.request().Contains("Attached: /usr") {
		t.Errorf("more was attached: %.600q", d.request().Tail())
	}
}

func TestCommandsThatOtherAgentsHaveTaught(t *testing.T) {
	d := newFixture(t).configure("notify = false\n").start()
	d.send("/config").see("notify", "false (your file)", "context_budget", "200000\n", "~/.config/stet/config.toml")
	d.send("/plan the parser").see("Heard the parser.", "approves this plan")
	d.send("/status").see("anthropic/claude-sonnet-5-5", "plan; commands", "the cache is warm")
	d.send("/cost")
	d.until("all three lines have the request", func(s screen.Shot) bool {
		return s.Row("last turn") > 0 && strings.Count(s.All(), "for 1 request") == 3
	})
}

func TestASkillKeepsACommonName(t *testing.T) {
	d := newFixture(t)
	d.write(".claude/commands/plan.md", "Write a careful plan for $ARGUMENTS.")
	d.start().send("/plan lunch").see("Heard", "yolo")
	d.sent("Write a careful plan for lunch.")
}

func TestAfterAKillTheBranchKeepsItsNameAndTheCutCallShowsOnce(t *testing.T) {
	d := newFixture(t, say("Ready."), bash(gated)).start()
	d.send("one").see("Ready.", idle)
	d.send("/branch idea").see("branch idea")
	d.send("two").see("running")
	d.check(d.term.Signal(syscall.SIGKILL))
	_, _ = d.term.Exit()
	shot := d.start("-c").see("resumed session", "stet stopped before", "branch idea")
	if n := strings.Count(shot.All(), "stet stopped before"); n != 1 {
		t.Errorf("the call is shown %d times:\n%s", n, shot.All())
	}
}

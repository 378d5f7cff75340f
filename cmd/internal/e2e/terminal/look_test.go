package terminal

import (
	"bytes"
	"strings"
	"testing"

	"stet/cmd/internal/harness/screen"
)

func TestThePromptIsRuledOffAndTheBarSaysWhere(t *testing.T) {
	d := newFixture(t)
	d.write(".git/HEAD", "ref: refs/heads/main\n")
	shot := d.start().ask("start")
	row := shot.Row(idle)
	if shot.Rows[row-1].String() != strings.Repeat("─", 80) || !strings.HasPrefix(shot.Rows[row+1].String(), "──") {
		t.Errorf("the prompt has no rules:\n%s", shot.Text())
	}
	if shot.Rows[shot.Row("› start")][79].Style.Bg == nil || strings.Count(shot.All(), "miss") != 1 {
		t.Errorf("the person's words have no band, or the counts stand twice:\n%s", shot.Text())
	}
	d.send("/branch idea").see("project (main) · branch idea ──")
	d.write(".git/HEAD", "ref: refs/heads/fix/ten\r\n")
	d.see("project (fix/ten) · branch idea")
	d.write(".git/HEAD", "0123456789abcdef0123456789abcdef01234567\n")
	d.see("project (0123456)")
}

func TestTokensShowWhileAReplyStreams(t *testing.T) {
	reply, release := held(strings.Repeat("word ", 160))
	d := newFixture(t, reply).start()
	d.send("start").see("Writing · ", " tokens · Esc interrupts")
	release()
	d.lacks(d.see("Took ", idle), " tokens")
}

func TestCarriageReturnsAreNeverShown(t *testing.T) {
	const prints = `printf 'HTTP/1.1 2''00 OK\r\nA: b\r\n\r\n1''0%%\r9''9%%'`
	d := newFixture(t, bash(prints+"; "+gated), bash(prints+"; exit 1"), call("read", `{"file":"dos.txt"}`),
		call("edit", `{"file":"dos.txt","find":"two\nthree","replace":"2\n3\n4"}`), say("Finished."))
	d.write("dos.txt", "one\r\ntwo\r\nthree")
	d.start().send("start").see("│ HTTP/1.1 200 OK\n", "│ 99%running")
	d.write("go", "")
	d.see("+ 4", "Finished.", idle)
	d.send("!" + prints).see("│ 99%\n  exit 0")
	d.lacks(d.term.Look(), "␍", "10%")
	d.lacks(d.press(screen.Ctrl('o')).see("q closes"), "␍", "10%")
	d.lacks(d.press("g").see("› start"), "␍", "10%")
}

func TestACommandShowsWhatItDidAndNotWhatTheModelIsTold(t *testing.T) {
	d := newFixture(t, bash("touch $(seq -f 'file-number-%g' 9)"),
		call("bash", `{"command":%q,"background":true}`, gated), say("Finished.")).start()
	shot := d.send("start").see("exit 0\n  changed file-number-1, file-number-2, file-number-3 and 6 more\n", "job 1, running", "Finished.", idle)
	d.lacks(shot, "no output", "│ [")
	d.send("!rm file-number-1").see("Your command changed file-number-1")
}

func TestAdviceForTheModelIsNotShown(t *testing.T) {
	d := newFixture(t, call("bash", `{"command":"echo so far; sleep 60","timeout":1}`), bash(`printf '\0\377\376\375\374\373\372'`),
		bash("sleep 60 & echo left"), say("Finished.")).start()
	shot := d.send("start").see("timed out", "7 bytes of binary output", "│ left\n  what it left running is job 1", "Finished.", idle)
	d.lacks(shot, "│ [")
	d.sent("give a longer timeout", "pipe it through xxd")
}

func TestALongSpanOfCodeIsLeftForTheTerminalToWrap(t *testing.T) {
	command := "curl " + strings.Repeat("--header x ", 20) + "end"
	d := newFixture(t, say("- Run `"+command+"` first.")).start()
	if shot := d.send("start").see("first.", idle); !bytes.Contains(shot.Output, []byte(command)) {
		t.Errorf("the span is broken:\n%s", shot.All())
	}
}

func TestAnApprovalsPartsStandApart(t *testing.T) {
	d := newFixture(t, create("a.go", "package a\n")).start("--mode", "ask")
	shot := d.send("start").see("Allow write?\nWhy: no rule allows changing a.go\n\n  a.go\n    1 + package a\n\n❯ y  Yes, once")
	if style := shot.Style("package"); style.Fg == nil || style.Bg == nil {
		t.Error("the change has no syntax colour, or no band")
	}
}

func TestTheModelsQuestionTakesAFreeAnswerAtOnce(t *testing.T) {
	d := newFixture(t, call("ask", `{"question":"Which store?","responses":["SQLite","Files"]}`), say("Noted.")).start()
	d.send("start").see("❯ 1  SQLite", "3  Type an answer")
	d.press("the Postgres 17").see("  2  Files\n❯ 3  Answer: the Postgres 17")
	d.press(screen.Enter).see("Noted.", idle)
	d.sent("the Postgres 17")
}

package terminal

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

func TestReadlineKeysUndoAndNewLines(t *testing.T) {
	d := newFixture(t).start()
	d.press("two three", screen.Ctrl('a'), "one ", screen.Ctrl('e'), screen.Ctrl('w')).see("❯ one two\n")
	d.press(screen.Ctrl('_')).see("❯ one two three\n")
	d.press(screen.ShiftEnter, "four", screen.Ctrl('j'), "five").see("❯ one two three\n  four\n  five\n")
	d.press(screen.Enter).see("Heard five.")
	d.sent("one two three\nfour\nfive")
}

func TestHistoryIsSearchedAcrossSessions(t *testing.T) {
	d := newFixture(t).start()
	d.ask("rename the parser")
	d.ask("add a flag")
	d.quit()
	d.start().press(screen.Up).see("❯ add a flag")
	d.press(screen.Ctrl('u'), screen.Ctrl('r'), "pars", screen.Enter).see("❯ rename the parser\n")
	d.press(screen.Enter).see("Heard rename the parser.")
}

func TestOutsideEditor(t *testing.T) {
	d := newFixture(t)
	d.Env = append(d.Env, "EDITOR=printf ' and more' >>")
	d.start().press("draft", screen.Ctrl('g')).see("❯ draft and more")
	shot := d.press(screen.Enter).see("Heard draft and more.", idle)
	if strings.Count(shot.All(), "claude-sonnet") != 1 {
		t.Errorf("the bar was left behind:\n%s", shot.All())
	}
}

func TestPastesAreOneDraftAndSentWhole(t *testing.T) {
	for name, text := range map[string]string{
		"CRLF and Chinese": strings.Repeat("你好，世界\r\n", 200) + "end",
		"a megabyte":       strings.Repeat(strings.Repeat("x", 1023)+"\n", 1024) + "end",
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, say("Got it.")).start()
			d.press(screen.Paste(text)).see("❯ [pasted ")
			if len(d.Sim.Ledger()) > 0 {
				t.Fatal("the paste was sent without Enter")
			}
			d.press(screen.Enter).see("Got it.", idle)
			d.sent(strings.ReplaceAll(text, "\r", ""))
		})
	}
}

func TestCursorIsAtTheCaretAcrossAWrap(t *testing.T) {
	d := newFixture(t)
	d.size.Width = 60
	d.start().press(strings.Repeat("汉", 30), "😀字", screen.Left)
	d.until("the cursor is before the last character", func(s screen.Shot) bool {
		return s.Shows("😀字") && s.Cursor.Y == s.Row("❯")+1 && s.Rows[s.Cursor.Y][s.Cursor.X].Content == "字"
	})
}

func TestCursorReturnsToTheCaretAfterAPrint(t *testing.T) {
	d := newFixture(t).start()
	d.press("?").until("the cursor is in the editor", func(s screen.Shot) bool { return s.Shows("Ctrl+R") && s.Cursor.Y == s.Row(idle) })
}

func TestDraftSurvivesAKill(t *testing.T) {
	d := newFixture(t).start().press("half a thought")
	d.until("the draft is saved", func(screen.Shot) bool {
		drafts, _ := filepath.Glob(filepath.Join(d.Home, ".local/share/stet/*/drafts/draft.*"))
		return slices.ContainsFunc(drafts, func(path string) bool {
			data, _ := os.ReadFile(path)
			return !strings.HasSuffix(path, ".lock") && bytes.Contains(data, []byte("half a thought"))
		})
	})
	d.check(d.term.Signal(syscall.SIGKILL))
	_, err := d.term.Exit()
	d.check(err)
	d.start().see("❯ half a thought")
}

func TestMentionsCompleteAndAttach(t *testing.T) {
	d := newFixture(t, say("Read it."), say("Saw it."))
	d.write("src/parser.go", "first\nsecond\nthird\n")
	var picture bytes.Buffer
	d.check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 40))))
	d.write("shot.png", picture.String())

	d.start().press("see @spar").see("src/parser.go")
	d.press(screen.Tab).see("❯ see @src/parser.go")
	d.send("\x7f:2-2").see("Attached: src/parser.go", "Read it.", idle)
	d.sent("second")
	if strings.Contains(d.request().Tail(), "third") {
		t.Error("lines outside the range were attached")
	}
	d.send("and ./shot.png").see("Saw it.", idle)
	if !slices.ContainsFunc(d.request().Blocks, func(b sim.Block) bool { return len(b.Images) > 0 }) {
		t.Error("the image was not sent")
	}
}

func TestSlashCompletesCommandsAndSkills(t *testing.T) {
	d := newFixture(t)
	d.write(".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Ship the site\n---\nRun the release script.\n")
	d.start().press("/und").see("/undo", "go back before the last prompt")
	d.press(screen.Ctrl('u'), "/depl").see("/deploy", "Ship the site")
	d.press(screen.Tab).send("now").see("Heard /deploy now.", idle)
	d.sent("Run the release script.")
	d.send("/skills").see("Skills", "/explore")
	d.send("/nonesuch x").see("There is no /nonesuch", "❯ /nonesuch x")
}

func TestArgumentsComplete(t *testing.T) {
	d := newFixture(t).start()
	d.press("/model opus-4-5").see("› anthropic/claude-opus-4-5")
	d.press(screen.Tab).see("❯ /model anthropic/claude-opus-4-5")
	d.press(screen.Enter).see("claude-opus-4-5 · yolo")
	// What is typed is never swapped for a near match by Enter.
	d.ask("one")
	d.send("/branch feature").see("On the branch feature.")
	d.send("/branch feat").see("On the branch feat.")
}

func TestShellCommandReachesTheModel(t *testing.T) {
	d := newFixture(t).start()
	d.send("!echo $((6*7))").see("│ 42", "exit 0", idle)
	d.ask("what was that")
	d.sent("echo $((6*7))\n42")
}

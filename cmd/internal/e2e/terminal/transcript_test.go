package terminal

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

func TestMarkdownAndFoldedThinking(t *testing.T) {
	d := newFixture(t, sim.Reply{
		Thinking: "First this. " + strings.Repeat("Then more. ", 20) + "Last thought.",
		Text:     "| Name | Size |\n|---|---|\n| a | 1 |\n\n```go\nfunc main() {}\n```",
	}).start()
	shot := d.send("start").see("∴ First this.", "Name │ Size", "a    │ 1", "\nfunc main() {}\n", idle)
	d.lacks(shot, "Last thought", "```")
	if shot.Style("func").Fg == nil {
		t.Error("the code is not highlighted")
	}
	d.press(screen.Ctrl('o')).see("Last thought.", "q closes")
	d.lacks(d.press("q").see(idle), "Last thought")
}

func TestCallsDiffsAndFailures(t *testing.T) {
	d := newFixture(t, call("read", `{"file":"a.txt"}`), call("edit", `{"file":"a.txt","find":"old","replace":"new"}`),
		bash("seq 101 130"), bash("seq 201 208; exit 3"), say("Finished."))
	d.write("a.txt", "kept\nthe old word\n")
	shot := d.start().send("start").see("✓ read a.txt · 2 lines\n\n✓ edit", "2 - the old word", "2 + the new word",
		"│ 130", "· exit 3\n  │ 201", "Finished.", idle)
	d.lacks(shot, "│ 101")
	if band := shot.Style("the new").Bg; band == nil || shot.Style("new").Bg == band || shot.Rows[shot.Row("the new")][79].Style.Bg != band {
		t.Error("the line has no band to the edge, or its changed word does not stand out of it")
	}
	d.press(screen.Ctrl('o')).send("/│ 101").see("│ 101")
}

func TestLongCommandIsPrintedAndCopiedWhole(t *testing.T) {
	command := "curl " + strings.Repeat("--header=x ", 27) + "end"
	answer := "```\n" + command + "\n```"
	d := newFixture(t, say(answer))
	d.Env = append(d.Env, "PATH="+d.Home) // keeps the machine's own clipboard out of reach
	if shot := d.start().send("start").see("end\n", idle); !bytes.Contains(shot.Output, []byte(command+"\r")) {
		t.Errorf("the command was not left for the terminal to wrap:\n%s", shot.All())
	}
	d.send("/copy").until("the answer is copied", func(s screen.Shot) bool {
		return bytes.Contains(s.Output, []byte("\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(answer))))
	})
}

func TestHelpAndClearing(t *testing.T) {
	d := newFixture(t).start()
	d.press("?").see("Shift+Tab", "Ctrl+R")
	d.send("/help").see("/compact", "/quit")
	d.press(screen.Ctrl('l')).until("only the editor and the bar are left", func(s screen.Shot) bool {
		return s.Row(idle) == 2 && s.Shows("miss") && !s.Shows("/compact")
	})
}

func TestColoursFollowTheTerminal(t *testing.T) {
	d := newFixture(t, say("Use `gofmt` here.")).start()
	dark := d.send("start").see("gofmt", idle).Style("gofmt").Fg
	d.quit()
	d.size.Light = true
	light := d.start("--continue").see("gofmt").Style("gofmt").Fg
	if r, g, b, _ := light.RGBA(); dark == nil || r+g+b > 3*0x8000 {
		t.Errorf("code is %v on white, and %v on black", light, dark)
	}
	d.quit()
	d.Env = append(d.Env, "NO_COLOR=1")
	for _, row := range d.start("--continue").see("› start", "gofmt").Rows {
		for _, cell := range row {
			if cell.Style.Fg != nil || cell.Style.Bg != nil {
				t.Fatalf("colour in spite of NO_COLOR: %s", row)
			}
		}
	}
}

func TestEscapeSequencesAreShownAsText(t *testing.T) {
	const sequences = "\x1b]0;taken\a \x1b]52;c;dGFrZW4=\a \x1b[9;9H"
	d := newFixture(t, bash("cat notes.txt"), call("read", `{"file":"notes.txt"}`), sim.Reply{Thinking: sequences, Text: "Said " + sequences})
	d.write("notes.txt", sequences+"\n")
	d.start(sequences).see("Said ␛]0;taken", idle)
	d.press(screen.Ctrl('o')).see("q closes")
	shot := d.press("q").send("/tree").see("you are here")
	for sequence := range strings.FieldsSeq(sequences) {
		if bytes.Contains(shot.Output, []byte(sequence)) {
			t.Errorf("%q reached the terminal", sequence)
		}
	}
}

// paragraphs are numbered at both ends, and wider than any terminal here.
func paragraphs(n int) (text string) {
	for i := range n {
		text += fmt.Sprintf("from%02d %s%02dto\n\n", i, strings.Repeat("some words ", 40), i)
	}
	return text
}

func eachOnce(t *testing.T, shown string, n int) {
	t.Helper()
	for i := range n {
		for _, mark := range []string{fmt.Sprintf("from%02d", i), fmt.Sprintf("%02dto", i), idle} {
			if count := strings.Count(shown, mark); count != 1 {
				t.Fatalf("%s is there %d times:\n%s", mark, count, shown)
			}
		}
	}
}

func TestResizeWhileStreamingWithoutRewrapping(t *testing.T) {
	reply, release := held(paragraphs(15))
	d := newFixture(t, reply)
	d.size.Width = 60
	d.start().send("start").see("from07")
	d.check(d.term.Resize(120, 40))
	d.see("turn: read")
	release()
	d.see("14to", idle)
	d.check(d.term.Resize(60, 40))
	shot := d.press("x", screen.Ctrl('u')).until("the bar has narrowed", func(s screen.Shot) bool { return s.Shows(idle, "$0.0") && !s.Shows("saved") })
	eachOnce(t, strings.ReplaceAll(shot.All(), "\n", ""), 7)
}

// startInTmux is for what the emulator cannot show, since it does not rewrap. history gives all of tmux's own text.
func (d *fixture) startInTmux(width int, args ...string) (history func() string) {
	if _, err := exec.LookPath("tmux"); err != nil {
		d.t.Skip("tmux is not installed")
	}
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	d.check(err)
	d.t.Cleanup(func() { _ = os.RemoveAll(dir) })
	tmux := func(args ...string) *exec.Cmd {
		cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(dir, "socket")}, args...)...)
		cmd.Dir, cmd.Env = d.Root, d.Env
		return cmd
	}
	args = slices.Concat([]string{"new-session", binary, "--model", "anthropic/claude-sonnet-5-5"}, args, []string{";", "set", "status", "off"})
	d.term, err = screen.Start(tmux(args...), screen.Options{Width: width, Height: 40})
	d.check(err)
	d.t.Cleanup(func() {
		// tmux would not wait for stet, which could then still be writing to the folder that is being removed.
		pid, _ := tmux("display", "-p", "#{pane_pid}").Output()
		if pid, err := strconv.Atoi(strings.TrimSpace(string(pid))); err == nil && syscall.Kill(pid, syscall.SIGTERM) == nil {
			if _, err := d.term.Exit(); err != nil {
				d.t.Error(err)
			}
		}
		_ = tmux("kill-server").Run()
		d.term.Close()
	})
	return func() string {
		text, err := tmux("capture-pane", "-p", "-J", "-S", "-").Output()
		d.check(err)
		return string(text)
	}
}

func TestNarrowingInTmuxLeavesNoRuleOrBandBehind(t *testing.T) {
	d := newFixture(t)
	history := d.startInTmux(200)
	d.see(idle, "miss")
	narrow := func(width int) {
		d.check(d.term.Resize(width, 40))
		d.until("the frame is drawn anew", func(s screen.Shot) bool {
			row := s.Row(idle)
			return row > 0 && s.Rows[row-1].String() == strings.Repeat("─", width) && strings.HasSuffix(s.Rows[row+1].String(), "project ──")
		})
	}
	d.see("takes a turn back\n\n──")
	narrow(100)
	d.ask("start")
	narrow(60)
	if text := history(); strings.Count(text, "\n──") > 2 || strings.Count(text, idle) != 1 || !strings.Contains(text, "\n› start\n\nHeard") {
		t.Errorf("the history has an old rule, or the spaces of a band:\n%s", text)
	}
}

func TestDraggingAFreshWindowInTmuxLeavesNoRuleBehind(t *testing.T) {
	d := newFixture(t)
	history := d.startInTmux(200)
	d.see("takes a turn back\n\n──", idle, "miss")
	for width := 190; width >= 60; width -= 26 {
		d.check(d.term.Resize(width, 40))
		d.until("the rules fit", func(s screen.Shot) bool {
			row := s.Row(idle)
			return row > 1 && s.Rows[row-2].String() == "" && strings.HasSuffix(s.Rows[row+1].String(), "project ──")
		})
	}
	d.ask("start")
	if text := history(); strings.Count(text, "\n──") != 2 || strings.Count(text, idle) != 1 {
		t.Errorf("the history has an old frame:\n%s", text)
	}
}

func TestNarrowingBehindAFullScreenLeavesNoRuleBehind(t *testing.T) {
	d := newFixture(t)
	history := d.startInTmux(200, "start")
	d.see("Heard start.", idle)
	d.send("/tree").see("Esc closes")
	d.check(d.term.Resize(70, 40))
	d.until("the tree is drawn anew", func(s screen.Shot) bool { return strings.HasSuffix(s.Rows[0].String(), "cost") })
	d.press("q").ask("again")
	if text := history(); strings.Count(text, "\n──") != 2 || !strings.Contains(text, "Heard start.") {
		t.Errorf("the history has an old frame, or has lost a line:\n%s", text)
	}
}

func TestResizeWhileStreamingInTmux(t *testing.T) {
	reply, release := held(paragraphs(15))
	d := newFixture(t, reply)
	history := d.startInTmux(120, "start")
	d.until("the frame is whole", func(s screen.Shot) bool { return s.Shows("06to\n\nfrom07") && s.Cursor.Y == s.Row(working) })
	d.check(d.term.Resize(60, 40))
	d.see("from07 " + strings.Repeat("some words ", 4) + "some\n") // stet's own wrapping, between words
	release()
	d.see("14to", idle)
	eachOnce(t, history(), 15)
	d.press(screen.Ctrl('d'))
	_, err := d.term.Exit()
	d.check(err)
}

func TestScrollbackSurvivesATallTableAndExit(t *testing.T) {
	var rows strings.Builder
	for i := range 100 {
		fmt.Fprintf(&rows, "| from%02d | %02[1]dto |\n", i)
	}
	reply, release := held("| Row | Text |\n|---|---|\n" + rows.String())
	d := newFixture(t, reply).start()
	d.send("start").see("from45")
	release()
	eachOnce(t, d.see("99to", idle).All(), 100)
	d.quit()
	if shot := d.see("Continue with: stet --resume"); !strings.HasPrefix(shot.All(), "stet ") || bytes.Contains(shot.Output, []byte("\x1b[3J")) {
		t.Errorf("the scrollback was cleared:\n%s", shot.All())
	}
}

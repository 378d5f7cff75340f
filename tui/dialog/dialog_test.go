package dialog

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"stet/tui/theme"
)

func TestAnOpenChoiceTakesTextBesideTheOthers(t *testing.T) {
	// In the keys, ↑ and ↓ are arrows, ⏎ is Enter and ⎋ is Esc.
	for keys, want := range map[string]string{
		"1": "one:", "⏎": "one:", "own 1⏎": "open:own 1", "tthe⏎": "open:the", "↓1 more⏎": "open:1 more",
		"ab↑↓c⏎": "open:abc", "ab↑⏎": "one:", "↓⏎⏎x⏎": "open:x", "ab⎋1": "one:", "ab⎋⎋": "cancelled",
	} {
		got := ""
		do := func(name string) func(string) tea.Cmd {
			return func(text string) tea.Cmd { got = name + ":" + text; return nil }
		}
		d := Dialog{
			Cancel:  func() tea.Cmd { got = "cancelled"; return nil },
			Choices: []Choice{{Key: "1", Do: do("one")}, {Key: "t", Ask: &Field{Open: true}, Do: do("open")}},
		}
		for _, r := range keys {
			key := tea.KeyPressMsg{Code: r, Text: string(r)}
			if code, ok := map[rune]rune{'↑': tea.KeyUp, '↓': tea.KeyDown, '⏎': tea.KeyEnter, '⎋': tea.KeyEscape}[r]; ok {
				key = tea.KeyPressMsg{Code: code}
			}
			d.Update(key)
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", keys, got, want)
		}
	}
}

func TestAStrayTabInAReasonApprovesNothing(t *testing.T) {
	d := Dialog{Choices: []Choice{{Key: "y"}, {Key: "n", Ask: &Field{}}}}
	for _, key := range []tea.KeyPressMsg{{Code: 'n', Text: "n"}, {Code: tea.KeyTab}, {Code: 'y', Text: "y"}} {
		if _, done := d.Update(key); done || d.Selected != 1 {
			t.Fatalf("%s left the reason", key)
		}
	}
}

func TestTheChoicesStayInViewAtAnyHeight(t *testing.T) {
	for size := range 30 {
		for height := 5; height < 40; height++ {
			d := Dialog{
				Title: "Allow?", Body: func(int) []string { return slices.Repeat([]string{"body"}, size) },
				Choices: []Choice{{Key: "y", Label: "Yes"}, {Key: "n", Label: "No"}},
			}
			lines, cursor := d.View(40, height, theme.New(true, true))
			text := ansi.Strip(strings.Join(lines, "\n"))
			whole := strings.Count(text, "body") == size
			if len(lines) > height || ansi.Strip(lines[cursor.Y]) != "❯ y  Yes" || whole == strings.Contains(text, "more line") {
				t.Fatalf("a body of %d in %d lines:\n%s", size, height, text)
			}
		}
	}
}

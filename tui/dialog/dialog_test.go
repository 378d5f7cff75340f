package dialog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"stet/internal/property"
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

func TestTheQuestionAndTheSelectionShowInAnyWindow(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		words := func(label string) string { return strings.Repeat(" word", rapid.IntRange(0, 60).Draw(t, label)) }
		d := &Dialog{Title: "Which?" + words("title")}
		for i := range rapid.IntRange(1, 14).Draw(t, "choices") {
			d.Choices = append(d.Choices, Choice{Key: fmt.Sprint(i + 1), Label: "one" + words("label")})
		}
		d.Selected = rapid.IntRange(0, len(d.Choices)-1).Draw(t, "selected")
		height := rapid.IntRange(4, 40).Draw(t, "height")
		lines, cursor := d.View(rapid.IntRange(20, 120).Draw(t, "width"), height, theme.New(true, false))
		if len(lines) > height || !strings.Contains(lines[0], "Which?") || !strings.Contains(lines[cursor.Y], fmt.Sprint("❯ ", d.Selected+1)) {
			t.Fatalf("the cursor is in row %d of:\n%s", cursor.Y, strings.Join(lines, "\n"))
		}
	})
}

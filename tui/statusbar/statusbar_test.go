package statusbar

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"stet/internal/llm/cache"
	"stet/internal/property"
	"stet/tui/theme"
)

func TestShares(t *testing.T) {
	for want, turn := range map[string]cache.Total{
		"········": {}, "████████": {Read: 1000, Miss: 1}, "████▒▒░░": {Read: 2, Write: 1, Miss: 1}, "▒▒▒▒▒▒▒▒": {Write: 9},
	} {
		if got := ansi.Strip(shares(turn, theme.New(true, false))); got != want {
			t.Errorf("%+v gives %s, want %s", turn, got, want)
		}
	}
}

func TestTheBarFitsAndKeepsWhatMatters(t *testing.T) {
	th := theme.New(true, true)
	name := rapid.StringOfN(rapid.SampledFrom([]rune("ab/世\x1b\n")), 0, 120, -1)
	property.Check(t, func(t *rapid.T) {
		width, count := rapid.IntRange(20, 200).Draw(t, "width"), rapid.IntRange(0, 9_000_000)
		b := Bar{Folder: "/" + name.Draw(t, "folder") + "/shop", GitBranch: name.Draw(t, "git")}
		b.Model.ID, b.Branch = "claude-sonnet-5-5", name.Draw(t, "branch")
		b.Turn = cache.Total{Requests: 1, Detailed: 1, Read: count.Draw(t, "read"), Write: count.Draw(t, "write"), Miss: count.Draw(t, "miss")}
		b.Session = b.Turn.Plus(b.Turn)
		rule, lines := b.Rule(width, th.Rule, th), b.Lines(width, th)
		if theme.Width(rule) != width || theme.Width(lines[0]) > width || theme.Width(lines[1]) > width {
			t.Fatalf("%q and %q are not for %d columns", rule, lines, width)
		}
		text := ansi.Strip(rule + strings.Join(lines, "\n"))
		for _, part := range []string{"shop", "claude-sonnet-5-5", "■■■■■■■■", "read ", "write ", "miss ", "$"} {
			if width >= 60 && !strings.Contains(text, part) {
				t.Fatalf("%s is not in:\n%s", part, text)
			}
		}
	})
}

func TestAPlanHasNoPrice(t *testing.T) {
	var b Bar
	b.Model.OnPlan, b.Session = true, cache.Total{Requests: 1}
	if line := b.Lines(100, theme.New(true, false))[1]; strings.Contains(line, "$") || !strings.Contains(line, "plan") {
		t.Error(line)
	}
}

func TestTheNextPromptIsNotPricedDuringATurn(t *testing.T) {
	for _, working := range []bool{false, true} {
		b := Bar{Working: working}
		b.Started = true
		if line := b.Lines(100, theme.New(true, false))[0]; !strings.Contains(line, "cold") || strings.Contains(line, "next prompt") == working {
			t.Error(line)
		}
	}
}

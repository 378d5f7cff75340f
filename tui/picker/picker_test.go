package picker

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"stet/tui/theme"
)

var (
	enter = tea.KeyPressMsg{Code: tea.KeyEnter}
	ctrlD = tea.KeyPressMsg{Code: 'd', Mod: tea.ModCtrl}
)

func sessions() *Picker {
	items := make([]Item, 2000)
	for i := range items {
		items[i] = Item{fmt.Sprintf("session %d\n\x1b[2J 世界", i), "2 days ago"}
	}
	return New("Resume", items, theme.New(true, true))
}

func TestResultsIndexTheGivenItems(t *testing.T) {
	p := sessions()
	expect := func(msg tea.Msg, want Result) {
		t.Helper()
		if got := p.Update(msg); got != want {
			t.Errorf("%v gives %v, want %v", msg, got, want)
		}
	}
	expect(tea.KeyPressMsg{Code: tea.KeyUp}, Result{})
	expect(enter, Result{Chosen, 1999})
	expect(tea.PasteMsg{Content: "1234\n"}, Result{})
	expect(ctrlD, Result{})
	p.Deletable = true
	expect(ctrlD, Result{Delete, 1234})
	expect(tea.KeyPressMsg{Code: 'z', Text: "z"}, Result{})
	expect(enter, Result{})
	expect(tea.KeyPressMsg{Code: tea.KeyBackspace}, Result{})
	expect(enter, Result{Chosen, 1234})
	expect(tea.KeyPressMsg{Code: tea.KeyEscape}, Result{Action: Cancelled})
}

func TestViewScrollsToTheSelection(t *testing.T) {
	p := sessions()
	p.SetSize(30, 5)
	p.Select(700)
	want := "Resume  701/2000\n❯ type to search\n  session 699 ␛[2…  2 days ago\n› session 700 ␛[2…  2 days ago\n  ↑↓ move · Enter chooses · E…"
	if got := ansi.Strip(p.View()); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	p.Update(tea.PasteMsg{Content: "无"})
	if c, view := p.Cursor(), p.View(); c.X != 4 || c.Y != 1 || strings.Count(view, "\n") != 4 || !strings.Contains(view, "no match") {
		t.Errorf("cursor at %v in:\n%s", c.Position, view)
	}
}

func TestLongPathsKeepTheirEnd(t *testing.T) {
	if got := shorten("one/two/three/file.go", 16); got != "…/three/file.go" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkKeyAt2000Items(b *testing.B) {
	p := sessions()
	for b.Loop() {
		p.filter("sess")
		p.View()
	}
}

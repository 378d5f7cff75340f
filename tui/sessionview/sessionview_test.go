package sessionview

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"stet/internal/llm"
	"stet/internal/property"
	"stet/store"
	"stet/tui/theme"
)

// driver plays the screen's goroutine.
type driver struct {
	*Screen
	pending chan func()
	closed  []string
}

func open(t *testing.T, prompts ...string) *driver {
	p := store.ProjectOf(t.TempDir(), "/project")
	for _, text := range prompts {
		tree := p.New(&store.Node{Kind: store.KindStart}, &store.Body{})
		err := tree.Commit(store.Write{Node: &store.Node{Kind: store.KindPrompt, Parent: store.Root, Title: text[:8]}, Body: &store.Body{Input: &llm.Input{Text: text}}})
		if err != nil {
			t.Fatal(err)
		}
		tree.Close()
	}
	d := &driver{pending: make(chan func(), 64)}
	d.Screen = New(Source{
		Project: p, Sessions: p.Sessions(), Now: time.Now(),
		Apply: func(change func()) { d.pending <- change }, OnClose: func(id string) { d.closed = append(d.closed, id) },
	})
	d.finishWork()
	return d
}

func (d *driver) finishWork() {
	for d.stopSearch != nil || d.loading {
		(<-d.pending)()
	}
}

func TestEnterWaitsForTheSearchThatItFollows(t *testing.T) {
	d := open(t, "the first, of apples", "the second, of pears", "the third, of plums")
	d.Update(tea.PasteMsg{Content: "PEARS"})
	d.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	if len(d.closed) > 0 {
		t.Fatal("a session was chosen before the search had ended")
	}
	d.finishWork()
	if len(d.closed) != 1 || len(d.matches) != 1 || d.closed[0] != d.matches[0].ID || d.matches[0].Title != "the seco" {
		t.Errorf("closed with %v, of %+v", d.closed, d.matches)
	}
}

func TestEveryLineFitsAndStaysText(t *testing.T) {
	d := open(t, "title \x1b]0;x\a\tİstanbul 第二个问题 "+strings.Repeat("long \x1b[2J words\r\n", 200)+"İ end", "a title, "+strings.Repeat("第", 900))
	property.Check(t, func(r *rapid.T) {
		d.Update(tea.KeyPressMsg{Code: 'u', Mod: tea.ModCtrl})
		d.Update(tea.PasteMsg{Content: rapid.SampledFrom([]string{"", "i", "第 title", "end", `"long`, "absent\n"}).Draw(r, "query")})
		d.finishWork()
		width, height := rapid.IntRange(20, 130).Draw(r, "width"), rapid.IntRange(3, 40).Draw(r, "height")
		lines, _ := d.View(width, height, theme.New(true, true))
		if len(lines) != height {
			r.Fatalf("%d lines", len(lines))
		}
		for _, line := range lines {
			if theme.Width(line) > width || strings.ContainsAny(line, "\n\r\t\a") || strings.Contains(line, "\x1b[2J") {
				r.Fatalf("%q", line)
			}
		}
	})
}

func TestWordsAreMarkedWhereLowerCaseHasAnotherLength(t *testing.T) {
	got := mark("İİ Fix it, fix", store.ParseQuery("fix x"), func(s string) string { return "<" + s + ">" })
	if got != "İİ <Fix> it, <fix>" {
		t.Error(got)
	}
}

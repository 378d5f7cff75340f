package treeview

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/history"
	"stet/store"
	"stet/tui/theme"
)

// source prices nodes as a session does, and counts how often.
type source struct {
	tree   *store.Tree
	priced int
}

func (s *source) open() *Screen {
	return New(Source{Tree: s.tree, Now: time.Now(), Outlook: s.Outlook, Count: s.tree.Project().Checkpoints().Count, Later: func(load func() func()) { load()() }})
}

func (s *source) Outlook(id store.ID) cache.Outlook {
	s.priced++
	survey := history.Surveyed(s.tree, id, func(string) cache.Terms { return cache.Terms{} })
	return cache.Terms{}.Outlook(survey.Entry, survey.Tokens)
}

// grown is a session of turns of two nodes, in which every seventh turn is a second try.
func grown(tb testing.TB, turns int) *source {
	tree := store.ProjectOf(tb.TempDir(), "/project").New(&store.Node{Kind: store.KindStart, Base: true, Model: "a/b"}, &store.Body{Prefix: &llm.Prefix{}})
	tb.Cleanup(tree.Close)
	var prompt *store.Node
	for i := range turns {
		parent := tree.Head()
		if i%7 == 6 {
			parent = prompt.Parent
		}
		text := fmt.Sprintf("prompt %d, 第二个问题, with words enough to be cut short in a narrow terminal", i)
		prompt = &store.Node{Kind: store.KindPrompt, Parent: parent, Title: text}
		err := tree.Commit(store.Write{Node: prompt, Body: &store.Body{Input: &llm.Input{Text: text}}})
		if err == nil {
			err = tree.Commit(store.Write{
				Node: &store.Node{Kind: store.KindReply, Parent: prompt.ID, Title: "done"}, Body: &store.Body{Reply: &llm.Reply{Text: "done"}},
				Request: &store.Request{Kind: store.RequestStep, Tail: prompt.ID, Tokens: 100 * i},
			})
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return &source{tree: tree}
}

func TestOnlyTheRowsOnShowArePricedAndAllFit(t *testing.T) {
	src := grown(t, 100)
	for _, size := range [][2]int{{120, 40}, {80, 24}, {60, 20}, {20, 6}} {
		src.priced = 0
		lines, _ := src.open().View(size[0], size[1], theme.New(true, true))
		if len(lines) != size[1] || src.priced > size[1]/2+1 {
			t.Errorf("at %v: %d lines, %d rows priced", size, len(lines), src.priced)
		}
		for _, line := range lines {
			if theme.Width(line) > size[0] || strings.Contains(line, "\n") {
				t.Errorf("at %v this does not fit: %q", size, line)
			}
		}
	}
}

func BenchmarkTenThousandNodes(b *testing.B) {
	src, t := grown(b, 5000), theme.New(true, true)
	for name, keys := range map[string][]tea.KeyPressMsg{
		"open": nil, "up": {{Code: tea.KeyUp}}, "page": {{Code: tea.KeyPgUp}}, "search": {{Code: '/', Text: "/"}, {Code: '7', Text: "7"}},
	} {
		// Each case includes opening the screen, so that no price is remembered.
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := src.open()
				s.View(120, 40, t)
				for _, key := range keys {
					s.Update(key)
					s.View(120, 40, t)
				}
			}
		})
	}
}

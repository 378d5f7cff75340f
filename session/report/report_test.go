package report

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/property"
	"stet/store"
)

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Tokens(999), "999"}, {Tokens(48_100), "48.1k"}, {Tokens(99_950), "100k"}, {Tokens(999_500), "1.00M"},
		{Dollars(nil), "$?"}, {Dollars(new(0.0049)), "$0.0049"}, {Dollars(new(-3.1)), "-$3.10"}, {Dollars(new(-1e-9)), "$0.0000"},
		{Percent(new(0.9999)), "99%"}, {Percent(new(0.29)), "29%"}, {Percent(nil), "?%"},
		{Cost(cache.Total{Requests: 2, Priced: 1, Bill: cache.Bill{Cost: 1}}), "$1.00+"},
		{Counts(cache.Total{Requests: 1}, " "), "read ? write ? miss ? ?%"},
		{fenced("", "a ```` b"), "`````\na ```` b\n`````"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func start(t *testing.T) *store.Tree {
	tree := store.ProjectOf(t.TempDir(), "/project").New(&store.Node{Kind: store.KindStart}, &store.Body{})
	t.Cleanup(tree.Close)
	return tree
}

func grow(t rapid.TB, tree *store.Tree, parent store.ID, kind store.Kind, title string) {
	n := &store.Node{Parent: parent, Kind: kind, Title: title, Time: time.Now()}
	if err := tree.Commit(store.Write{Node: n, Body: &store.Body{Input: &llm.Input{Text: title}}}); err != nil {
		t.Fatal(err)
	}
}

func TestOutlineShowsEveryPromptAndOneHead(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		tree := start(t)
		var want, got []store.ID
		for range rapid.IntRange(1, 12).Draw(r, "nodes") {
			kind := rapid.SampledFrom([]store.Kind{store.KindPrompt, store.KindReply}).Draw(r, "kind")
			grow(r, tree, store.ID(rapid.IntRange(1, int(tree.Last())).Draw(r, "parent")), kind, "text")
			if kind == store.KindPrompt {
				want = append(want, tree.Last())
			}
		}
		var symbols strings.Builder
		for _, row := range Outline(tree) {
			symbols.WriteString(row.Symbol())
			if !row.Tip {
				got = append(got, row.Node.ID)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) || strings.Count(symbols.String(), "◆") != 1 {
			r.Fatalf("prompts %v drawn as %v, %s", want, got, &symbols)
		}
	})
}

func TestWithoutPricesTheCacheIsShownInTime(t *testing.T) {
	tree := start(t)
	grow(t, tree, 1, store.KindPrompt, "hello")
	usage := llm.Usage{Detail: llm.CacheCounts, Read: 1500, Miss: 10}
	err := tree.Commit(store.Write{Request: &store.Request{Kind: store.RequestStep, Tail: 2, Turn: 2, Usage: usage, FirstByte: 0.25}})
	text := strings.Join(Cache(tree, 80, NoPaint()), "\n")
	if err != nil || strings.Contains(text, "$") || !strings.Contains(text, "0.25s") || !strings.Contains(text, "prefilling 1.5k") {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestCopiesFindAFork(t *testing.T) {
	tree := start(t)
	grow(t, tree, 1, store.KindPrompt, "harmless")
	grow(t, tree, 2, store.KindPrompt, "secret")
	_, early := tree.Fork(2)
	fork, late := tree.Fork(3)
	if got := Copies(tree, tree.Subtree(3)); early != nil || late != nil || !slices.Equal(got, []Copy{{fork, 3}}) {
		t.Errorf("got %v, %v, %v", got, early, late)
	}
}

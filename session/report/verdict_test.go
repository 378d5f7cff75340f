package report

import (
	"strings"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/store"
)

func TestALossIsToldInDollarsThenPlainWordsThenARemedy(t *testing.T) {
	change := &cache.Change{Block: cache.ProjectBlock, Source: "AGENTS.md", Offset: 212, Before: "tabs\n", After: "spaces\x1b"}
	for _, cause := range []cache.Cause{cache.Expired, cache.Branch, cache.SystemChanged, cache.ToolsChanged, cache.HistoryChanged,
		cache.ModelChanged, cache.SettingsChanged, cache.NoMarkers, cache.Provider} {
		v := cache.Verdict{Cause: cause, Lost: 48_100, LostCost: new(0.42)}
		if cause == cache.SystemChanged {
			v.Change = change
		}
		e := Explained(v)
		if !strings.HasPrefix(e.Headline, "Cache lost $0.42 (48.1k tokens): ") || strings.ContainsAny(e.Headline, `_\"`) ||
			strings.Contains(e.Headline, "miss") || strings.Contains(e.Headline, "212") || e.Remedy == "" {
			t.Errorf("%s: %+v", cause, e)
		}
	}
	for want, v := range map[string]cache.Verdict{
		"Cache lost 900 tokens: it expired during a pause of 12m.|Start a session with --long-cache if such pauses are usual.": {
			Cause: cache.Expired, Lost: 900, Idle: 750, Prevention: cache.LongCache},
		`Your reset cost $1.00 (900 tokens): the instructions in AGENTS.md changed.|Changed: project block, at byte 212, from AGENTS.md|- "tabs\n"|+ "spaces\x1b"`: {
			Cause: cache.SystemChanged, Lost: 900, LostCost: new(1.0), Change: change, Confirmed: true},
		"Nothing lost: much of this request was new.": {Cause: cache.NewContent},
		"": {},
	} {
		if got := strings.Join(Explain(v), "|"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTheReportOpensWithTheDearestLossAndItsRemedyOnce(t *testing.T) {
	tree := start(t)
	grow(t, tree, 1, store.KindPrompt, "hello")
	for _, v := range []cache.Verdict{
		{Cause: cache.ModelChanged, Lost: 9000, LostCost: new(9.0), Confirmed: true}, {Cause: cache.Provider, Lost: 1000, LostCost: new(0.5)},
		{Cause: cache.Expired, Lost: 1000, LostCost: new(0.3), Idle: 400}, {Cause: cache.Expired, Lost: 1000, LostCost: new(0.4), Idle: 900},
	} {
		r := &store.Request{Kind: store.RequestStep, Tail: 2, Turn: 2, Usage: llm.Usage{Detail: llm.CacheCounts, Miss: 1}, Verdict: v}
		if err := tree.Commit(store.Write{Request: r}); err != nil {
			t.Fatal(err)
		}
	}
	lines := Cache(tree, 200, NoPaint())
	for i, want := range []string{"Cache lost $0.70 (2.0k tokens): it expired during a pause (2 times).", "  Before a long break", "Cache lost $0.50", "  Once is", "Your reset cost $9.00"} {
		if !strings.HasPrefix(lines[i], want) {
			t.Errorf("line %d is %q, want %q", i, lines[i], want)
		}
	}
	if text := strings.Join(lines, "\n"); strings.Count(text, "Before a long break") != 1 || !strings.Contains(text, "a pause of 15m") {
		t.Error(text)
	}
}

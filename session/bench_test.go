package session_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"stet/internal/llm"
	"stet/store"
	"stet/store/effect"
)

// grow adds turns of ten nodes and 50 KB to the session, with a compaction every so many.
func (d *fixture) grow(turns, compactEvery int) {
	d.say("Start.")
	tree := d.Tree()
	root, err := tree.Body(store.Root)
	check(d.t, err)
	add := func(n store.Node, body store.Body, request *store.Request) {
		n.Parent, n.Time, n.Title = tree.Head(), d.clock.Now(), "a title of the usual length for a node in a tree"
		check(d.t, tree.Commit(store.Write{Node: &n, Body: &body, Request: request}))
	}
	reply := func(calls ...llm.Call) {
		request := &store.Request{Kind: store.RequestStep, Time: d.clock.Now(), Model: sonnet, Tail: tree.Head(), Tokens: 1000, Usage: llm.Usage{Detail: llm.CacheCounts, Read: 1000}}
		add(store.Node{Kind: store.KindReply, Open: len(calls)}, store.Body{Reply: &llm.Reply{Text: prose("reply", 100), Calls: calls, Stop: llm.StopDone}}, request)
	}
	for turn := range turns {
		if turn%compactEvery == compactEvery-1 {
			add(store.Node{Kind: store.KindCompaction, Base: true, Model: sonnet}, store.Body{Prefix: root.Prefix, Input: &llm.Input{Context: "Summary."}}, nil)
		}
		add(store.Node{Kind: store.KindPrompt}, store.Body{Input: &llm.Input{Text: "Go on."}}, nil)
		for step := range 4 {
			id := fmt.Sprintf("call_%d_%d", turn, step)
			reply(llm.Call{ID: id, Tool: "read", Args: `{"file":"a"}`})
			add(store.Node{Kind: store.KindResult}, store.Body{Result: &llm.Result{CallID: id, Tool: "read", Text: prose(id, 3300)}, Effect: &effect.Record{}}, nil)
		}
		reply()
	}
	d.tolerant = true // these requests were never sent
}

func BenchmarkResume10000Nodes(b *testing.B) {
	for name, every := range map[string]int{"compacted": 12, "one context": 1 << 30} {
		b.Run(name, func(b *testing.B) {
			d := start(b, sonnet, "")
			d.grow(1000, every)
			for b.Loop() {
				d.open(true)
			}
		})
	}
}

// BenchmarkStep times a prompt and its reply, both stored durably, against a server that does next to nothing.
func BenchmarkStep(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Done."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	defer server.Close()
	for _, tokens := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(tokens, " tokens"), func(b *testing.B) {
			d := start(b, sonnet, "context_budget = 100000000\n[providers.sink]\nlocal = false\nbase_url = \""+server.URL+"\"")
			d.grow(tokens/13_700, 1<<30)
			d.open(true)
			d.apply(d.Resets().ForSettings("sink/any", ""))
			for b.Loop() {
				d.say("Again.")
			}
		})
	}
}

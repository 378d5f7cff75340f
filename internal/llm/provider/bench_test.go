package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm"
)

// A step encodes its new messages, sends the whole history over loopback and reads a short reply.
// The figures include the server's share.
func BenchmarkStep(b *testing.B) {
	output := strings.Repeat("\tif err != nil { return \"no\" }\n", 125) // about 1,000 tokens
	for _, tg := range wires() {
		for _, tokens := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", tg.wire, tokens), func(b *testing.B) {
				c := tg.talkTo(b, canned(done(tg.wire)), brisk()).say("Go.")
				reply := llm.Reply{Calls: []llm.Call{{ID: "call_abcdef", Tool: "read", Args: `{"file":"main.go"}`}}}
				for range tokens / 1000 {
					c.add(&reply).answer(reply, output)
				}
				history := c.req.History[:len(c.req.History)-2]
				b.ReportAllocs()
				for b.Loop() {
					c.req.History, c.messages = history, nil
					if _, err := c.add(&reply).answer(reply, output).try(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// A reply of so many deltas, half of text and half of a call's arguments, read over loopback.
func BenchmarkStream(b *testing.B) {
	for _, n := range []int{100, 20_000} {
		deltas := slices.Concat(
			slices.Repeat([]string{`{"content":"some words "}`}, n/2),
			[]string{`{"tool_calls":[{"id":"call_abcdef","function":{"name":"read","arguments":"{\"file\":\""}}]}`},
			slices.Repeat([]string{`{"tool_calls":[{"function":{"arguments":"{ more }"}}]}`}, n/2),
			[]string{`{"tool_calls":[{"function":{"arguments":"\"}"}}]}`},
		)
		stream := `data: {"choices":[{"delta":` + strings.Join(deltas, "}]}\n\n"+`data: {"choices":[{"delta":`) + "}]}\n\n" + chat("tool_calls")
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			c := named("fleet").talkTo(b, canned(stream), brisk()).say("Go.")
			b.ReportAllocs()
			for b.Loop() {
				if resp, err := c.try(b.Context()); err != nil || len(resp.Reply.Calls) != 1 {
					b.Fatal(resp.Reply.Calls, err)
				}
			}
		})
	}
}

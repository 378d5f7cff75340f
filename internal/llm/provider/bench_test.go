package provider_test

import (
	"fmt"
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
					c.req.History = history
					if _, err := c.add(&reply).answer(reply, output).try(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

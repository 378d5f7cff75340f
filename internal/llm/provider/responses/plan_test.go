package responses

import (
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// A resumed session must send these bytes again, or it loses its cache.
func TestAPlansBytes(t *testing.T) {
	f := Format{Model: llm.Model{ID: "gpt", OnPlan: true, MaxOutput: 1000, Cache: llm.CacheRules{Style: llm.CacheBreakpoints}}}
	prefix := &llm.Prefix{System: "Help.", Tools: []llm.Tool{{Name: "read", Description: "Reads.", Schema: `{}`}}, Settings: llm.Settings{CacheKey: "k", LongCache: true}}
	reply := &llm.Reply{Calls: []llm.Call{{ID: "c", Tool: "read", Args: `{}`}}}
	for _, c := range [][2]string{
		{string(f.Head(prefix)), `{"model":"gpt","store":false,"include":["reasoning.encrypted_content"],"prompt_cache_key":"k",` +
			`"tools":[{"type":"namespace","name":"stet","description":"Tools for working in the user's project.",` +
			`"tools":[{"type":"function","name":"read","description":"Reads.","parameters":{},"strict":false}]}],` +
			`"input":[{"role":"developer","content":[{"type":"input_text","text":"Help."}]}`},
		{string(f.Encode(reply, prefix.Settings).Data), `{"type":"function_call","call_id":"c","namespace":"stet","name":"read","arguments":"{}"}`},
		{string(f.Plan(wire.Ask{Request: llm.Request{Prefix: prefix}}).Options), `{"stream":true}`},
	} {
		if c[0] != c[1] {
			t.Errorf("\n got %s\nwant %s", c[0], c[1])
		}
	}
}

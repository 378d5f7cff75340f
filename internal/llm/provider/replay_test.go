package provider_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider"
)

const (
	thought   = `{"type":"thinking","thinking":"Hm.","signature":"c2ln"}`
	reasoning = `{"id":"rs_1","type":"reasoning","summary":[],"encrypted_content":"c2ln"}`
	gptCall   = `{"id":"fc_1","type":"function_call","call_id":"call_abcdef","name":"read","arguments":"{\"z\": 1}"}`
)

// replays are odd streams, and what must be sent back for each.
func replays() []struct{ target, name, stream, want string } {
	delta := func(index, delta string) string {
		return `{"type":"content_block_delta","index":` + index + `,"delta":` + delta + `}`
	}
	return []struct{ target, name, stream, want string }{
		{"anthropic", "unknown blocks and key order survive",
			claude("tool_use", thought, `{"type":"novel","text":{"z":1,"a":9007199254740993}}`, `{"name":"read","type":"tool_use","id":"toolu_abcdef","input":{"z":1,"a":"<"},"x":1}`),
			`{"role":"assistant","content":[` + thought + `,{"type":"novel","text":{"z":1,"a":9007199254740993}},{"name":"read","type":"tool_use","id":"toolu_abcdef","input":{"z":1,"a":"<"},"x":1}]}`},
		{"anthropic", "blank text and trailing thinking go",
			claude("end_turn", `{"type":"redacted_thinking","data":"eA=="}`, `{"type":"text","text":" "}`, `{"type":"text","text":"Yes."}`, thought),
			`{"role":"assistant","content":[{"type":"redacted_thinking","data":"eA=="},{"type":"text","text":"Yes."}]}`},
		{"anthropic", "lone thinking is not sent", claude("end_turn", thought), ""},
		{"anthropic", "deltas interleave among unknown events",
			events(`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
				`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"toolu_abcdef","name":"read","input":{}}}`,
				delta("1", `{"partial_json":"{\"a\":"}`), `{"type":"novel","message":7}`, delta("0", `{"text":"Hi \ud800"}`), delta("1", `{"partial_json":"oops}"}`)) + claude("tool_use"),
			`{"role":"assistant","content":[{"type":"text","text":"Hi �"},{"type":"tool_use","id":"toolu_abcdef","name":"read","input":{}}]}`},
		{"openai", "items return as they came",
			events(`{"type":"response.novel","delta":{}}`) + gpt("completed", reasoning, `{"type":"message","id":"msg_1","phase":"commentary","role":"assistant","content":[{"type":"output_text","text":"So."}]}`, `{"type":"novel","name":7}`, gptCall),
			reasoning + `,{"type":"message","id":"msg_1","phase":"commentary","role":"assistant","content":[{"type":"output_text","text":"So."}]},{"type":"novel","name":7},` + gptCall},
		{"openai", "trailing reasoning goes", gpt("incomplete", reasoning, gptCall, reasoning), reasoning + "," + gptCall},
		{"openai", "a call loses its id with its reasoning", gpt("completed", `{"id":"rs_1","type":"reasoning","summary":[]}`, gptCall),
			`{"type":"function_call","call_id":"call_abcdef","name":"read","arguments":"{\"z\": 1}"}`},
		{"openai", "lone reasoning is not sent", gpt("completed", reasoning), ""},
		{"gemini", "signatures stay on their parts",
			gemini("STOP", `{"text":"Hm.","thought":true}`, `{"text":"Ye"}`, `{"text":"s."}`, `{"text":"","thoughtSignature":"c2ln"}`),
			`{"role":"model","parts":[{"text":"Yes."},{"text":"","thoughtSignature":"c2ln"}]}`},
		{"gemini", "an unsigned call without an id passes", gemini("STOP", `{"functionCall":{"name":"read","args":{"z":1,"a":2}}}`),
			`{"role":"model","parts":[{"functionCall":{"name":"read","args":{"z":1,"a":2}},"thoughtSignature":"skip_thought_signature_validator"}]}`},
		{"gemini", "a lone signature is not sent", gemini("STOP", `{"text":"","thoughtSignature":"c2ln"}`), ""},
		{"deepseek", "ids and arguments are untouched",
			chat("tool_calls", `{"reasoning_content":"Hm."}`, `{"tool_calls":[{"index":0,"id":"call_0","function":{"name":"read","arguments":"{ \"z\""}}]}`, `{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]}`),
			`{"role":"assistant","content":"","reasoning_content":"Hm.","tool_calls":[{"id":"call_0","type":"function","function":{"name":"read","arguments":"{ \"z\":1}"}}]}`},
		{"openrouter", "reasoning details are joined",
			chat("stop", `{"reasoning":"H","reasoning_details":[{"type":"reasoning.text","text":"H","index":0}]}`, `{"reasoning":"m","reasoning_details":[{"type":"reasoning.text","text":"m","index":0}]}`,
				`{"reasoning_details":[{"type":"reasoning.text","signature":"c2ln","index":0},{"type":"reasoning.encrypted","data":"eA==","index":0}]}`, `{"content":"Yes."}`),
			`{"role":"assistant","content":"Yes.","reasoning_details":[{"type":"reasoning.text","text":"Hm","index":0,"signature":"c2ln"},{"type":"reasoning.encrypted","data":"eA==","index":0}]}`},
		{"fleet", "thinking returns in its own field, and a call keeps its extras",
			chat("stop", `{"reasoning":"Hm."}`, `{"tool_calls":[{"id":"functions.read:0","function":{"name":"read","arguments":{"z":1}},"extra_content":{"s":"c2ln"}}]}`),
			`{"role":"assistant","content":"","reasoning":"Hm.","tool_calls":[{"id":"functions.read:0","type":"function","function":{"name":"read","arguments":"{\"z\":1}"},"extra_content":{"s":"c2ln"}}]}`},
	}
}

func TestRepliesAreCleanedOnceAndReplayed(t *testing.T) {
	for _, test := range replays() {
		t.Run(test.target+"/"+test.name, func(t *testing.T) {
			c := named(test.target).talkTo(t, canned(test.stream), brisk())
			c.say("Go.").step()
			if got := string(c.req.History[1].Data); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestAPlainReplyStoresNoNativeForm(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		if got := tg.talkTo(t, canned(done(tg.wire)), brisk()).say("Go.").step().Reply; got.Text != "Done." || got.Native != "" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestCallIDsAreUniqueWhateverTheServerSends(t *testing.T) {
	for _, id := range []string{"", "call_0", "always_the_same_id", "odd.characters:0"} {
		each(t, []target{named("anthropic"), named("openai"), named("gemini"), named("fleet")}, func(t *testing.T, tg target) {
			twice := func(stream func(string, ...string) string, end, call string) string {
				call = strings.ReplaceAll(call, "ID", id)
				return stream(end, strings.Replace(call, "N", "1", 1), strings.Replace(call, "N", "2", 1))
			}
			stream := map[llm.Wire]string{
				llm.WireAnthropic: twice(claude, "tool_use", `{"type":"tool_use","id":"ID","name":"read","input":{"n":N}}`),
				llm.WireResponses: twice(gpt, "completed", `{"type":"function_call","call_id":"ID","name":"read","arguments":"{\"n\":N}"}`),
				llm.WireGemini:    twice(gemini, "STOP", `{"functionCall":{"id":"ID","name":"read","args":{"n":N}}}`),
				llm.WireChat:      twice(chat, "tool_calls", `{"tool_calls":[{"index":0,"id":"ID","function":{"name":"read","arguments":"{\"n\":N}"}}]}`),
			}[tg.wire]
			c := tg.talkTo(t, canned(stream), brisk()).say("Go.")
			seen := map[string]bool{"": true}
			for range 3 {
				c.Provider = tg.talkTo(t, canned(stream), brisk()).Provider // as after a resume
				reply := c.step().Reply
				for _, call := range reply.Calls {
					seen[call.ID] = true
				}
				c.answer(reply, "ok")
			}
			if len(seen) != 7 {
				t.Errorf("six calls with the id %q got %v", id, seen)
			}
		})
	}
}

func FuzzAnthropic(f *testing.F) { fuzz(f, named("anthropic")) }
func FuzzResponses(f *testing.F) { fuzz(f, named("openai")) }
func FuzzGemini(f *testing.F)    { fuzz(f, named("gemini")) }
func FuzzChat(f *testing.F)      { fuzz(f, named("fleet")) }

// fuzz checks that any stream gives a fault or a reply that can be stored and sent back.
func fuzz(f *testing.F, tg target) {
	f.Add(done(tg.wire))
	f.Add("event: error\ndata: {\"error\":[{\"message\":7}]}\n\n")
	f.Add("data: " + strings.Repeat(`{"a":`, 2000) + "\n\n")
	for _, test := range replays() {
		if named(test.target).wire == tg.wire {
			f.Add(test.stream)
		}
	}
	var current atomic.Pointer[string]
	c := tg.talkTo(f, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { canned(*current.Load())(w, r) }),
		provider.Patience{Attempts: 1, Idle: brisk().Idle}).say("Go.")
	c.req.Prefix = &llm.Prefix{}
	f.Fuzz(func(t *testing.T, stream string) {
		current.Store(&stream)
		resp, err := c.try(t.Context())
		r := resp.Reply
		if err != nil && (llm.FaultOf(err) == "" || r.Calls != nil) {
			t.Fatalf("%#v with %+v", err, r)
		}
		texts, seen := []string{r.Text, r.Thinking, r.Native}, map[string]bool{"": true}
		for _, call := range r.Calls {
			if seen[call.ID] || call.Tool == "" {
				t.Fatalf("bad calls: %+v", r.Calls)
			}
			texts, seen[call.ID] = append(texts, call.ID, call.Tool, call.Args), true
		}
		if !utf8.ValidString(strings.Join(texts, " ")) {
			t.Fatalf("invalid text: %q", texts)
		}
		for _, m := range []*llm.Reply{&r, r.Bare()} {
			data := string(c.encode(m).Data)
			if !jsontext.Value("["+data+"]").IsValid(jsontext.AllowDuplicateNames(true)) || strings.Contains(data, "\n") || data == "" && r.Calls != nil {
				t.Fatalf("cannot send %q", data)
			}
		}
	})
}

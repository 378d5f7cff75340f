package sim

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	chatTools = `"tools":[{"type":"function","function":{"name":"read","parameters":{}}}]`
	chatCalls = `{"role":"assistant","content":"","tool_calls":[{"id":"a","type":"function","function":{"name":"read","arguments":"{}"}}]}`
	chatDone  = `{"role":"tool","tool_call_id":"a","content":""}`
)

func user(name string, size int) string { return message("user", text(sized(name, size))) }

func flash(messages ...string) string {
	return with(chatWith("deepseek-flash", messages...), chatTools)
}

func TestDeepSeekRefuses(t *testing.T) {
	hi, call := user("hi", 10), with(chatCalls, `"reasoning_content":""`)
	for _, c := range [][2]string{
		{"in the thinking mode must be passed back to the API", flash(hi, chatCalls, chatDone)},
		{"must be followed by tool messages responding to each", flash(hi, call, hi, chatDone)},
		{"must be a response to a preceding message with 'tool_calls'", flash(hi, chatDone)},
		{"Duplicate value for 'tool_call_id'", flash(hi, call, chatDone, call, chatDone)},
		{"empty array", flash(hi, `{"role":"assistant","content":"a","tool_calls":[]}`, hi)},
		{"content or tool_calls must be set", flash(hi, `{"role":"assistant","content":null}`, hi)},
		{"should be set along with stream = true", with(flash(hi), `"stream_options":{}`)},
		{"Thinking mode does not support this tool_choice", with(flash(hi), `"tool_choice":"required"`)},
		{"unknown variant `developer`", flash(message("developer", text("a")), hi)},
		{"5000 tokens. However, you requested 5001 tokens (10 in the messages, 4991 in the completion)", with(chatWith("m", hi), `"max_tokens":4991`)},
	} {
		newFixture(t, Options{Window: 5000}).refuse(deepSeekPath, c[1], c[0])
	}
	r := newFixture(t, Options{})
	r.accept(deepSeekPath, flash(hi, call, chatDone))
	r.accept(deepSeekPath, flash(hi, chatCalls, chatDone, hi))
}

func TestDeepSeekMatchesWholeUnits(t *testing.T) {
	r, a, b := newFixture(t, Options{}), user("A", 1300), user("B", 1300)
	r.bill(deepSeekPath, flash(a, b), 0, 0)
	hit := r.bill(deepSeekPath, flash(a, b, user("C", 100)), 2560, 0)
	equal(t, field(hit.body, "usage.prompt_cache_miss_tokens"), fmt.Sprint(hit.Miss))
	r.bill(deepSeekPath, flash(a, user("C", 100)), 0, 0)
	r.bill(deepSeekPath, flash(a, user("D", 100)), 1280, 0)
	r.bill(deepSeekPath, with(flash(a, b), `"tool_choice":"none"`), 0, 0)
	r.bill(deepSeekPath, with(flash(a, b), `"reasoning_effort":"low"`), 0, 0)
	r.bill(deepSeekPath, with(flash(a, b), `"reasoning_effort":"medium"`), 2560, 0)

	r = newFixture(t, Options{UnitInterval: 1024, StoreDelay: time.Second})
	r.accept(deepSeekPath, flash(a, b))
	r.bill(deepSeekPath, flash(a, b), 0, 0)
	r.wait(time.Second)
	r.bill(deepSeekPath, flash(a, user("C", 100)), 1024, 0)
}

func TestDeepSeekStoresItsOutput(t *testing.T) {
	r := newFixture(t, Options{Script: Sequence(Reply{Thinking: sized("hmm", 1280), Text: "Yes."})})
	first := r.accept(deepSeekPath, flash(user("A", 1280)))
	r.bill(deepSeekPath, flash(user("A", 1280), field(first.body, "choices.0.message"), user("B", 10)), 2560, 0)
	r.bill(deepSeekPath, flash(user("A", 1280), message("assistant", text("Yes.")), user("B", 10)), 1280, 0)
}

func TestPeakAndTierPrices(t *testing.T) {
	monday, u := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC), Usage{Miss: 1e6}
	equal(t, u.cost("deepseek-flash", monday), 0.15)
	equal(t, u.cost("deepseek-flash", monday.Add(time.Hour)), 0.30)
	equal(t, u.cost("deepseek-flash", monday.Add(-23*time.Hour)), 0.15)
	equal(t, u.cost("gpt-6.2-sol", monday), 4)
	equal(t, u.cost("unknown", monday), 0)
}

func TestDashScope(t *testing.T) {
	const path = "/qwen/chat/completions"
	r, a := newFixture(t, Options{}), text(sized("A", 1100))
	body := chatWith("qwen4-max", message("user", mark(a, "5m"), text(sized("B", 100))))
	holds(t, r.bill(path, body, 0, 1200).body, `"cache_creation_input_tokens":1200`, `"cache_write_tokens":1200`)
	r.bill(path, body, 1200, 0)
	r.bill(path, chatWith("qwen4-max", message("user", mark(a, "5m"))), 0, 1100)
	r.wait(5 * time.Minute)
	r.bill(path, body, 0, 1200)
	r.bill(path, chatWith("qwen4-max", user("A", 1100)), 0, 0)
	r.bill(path, chatWith("qwen4-max", user("A", 1100), user("B", 10)), 1100, 0)
	equal(t, r.accept(path, with(body, `"max_tokens":1`)).Kind, Ping)
}

func TestOpenRouter(t *testing.T) {
	const path, model = "/openrouter/api/v1/chat/completions", "anthropic/claude-sonnet-5.5"
	r, system := newFixture(t, Options{Script: Sequence(Reply{Thinking: "Hmm.", Text: "Yes."})}), message("system", mark(text(sized("S", 600)), "5m"))
	first := r.bill(path, chatWith(model, system, user("A", 10)), 0, 600)
	equal(t, field(first.body, "usage.cost"), string(encode(first.Cost)))
	next := chatWith(model, system, user("A", 10), field(first.body, "choices.0.message"), user("B", 10))
	r.bill(path, next, 600, 0)
	r.refuse(path, strings.ReplaceAll(next, "Hmm", "Hm"), "cannot be modified")
	r.bill(path, chatWith(model, system, user("B", 10)), 0, 600) // routed afresh
	r.header.Set("X-Session-Id", "s")
	r.bill(path, chatWith(model, system, user("C", 10)), 0, 600)
	r.bill(path, chatWith(model, system, user("D", 10)), 600, 0)
}

func TestLocalEngines(t *testing.T) {
	const llama, ollama = "/llamacpp/v1/chat/completions", "/ollama/v1/chat/completions"
	r := newFixture(t, Options{Window: 1000})
	same := strings.Repeat("x", 360)
	r.bill(llama, chatWith("m", user("A", 100), user(same+"B", 200)), 0, 0)
	holds(t, r.bill(llama, chatWith("m", user("A", 100), user(same+"C", 200)), 200, 0).body, `"cache_n":200`, `"prompt_n":100`)
	long := chatWith("m", message("system", text(sized("S", 100))), user("old", 500), user("mid", 300), user("new", 300))
	r.refuse(llama, long, `"n_ctx":1000,"n_prompt_tokens":1200`)
	cut := r.accept(ollama, long)
	equal(t, field(cut.body, "usage.prompt_tokens"), "700")
	equal(t, cut.Prompt.Contains("old"), false)
	r.refuse(ollama, chatWith("m", user("A", 1001)), "the prompt is longer than the context length")
}

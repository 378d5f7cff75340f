package sim

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const breakpoint = `"prompt_cache_breakpoint":{"mode":"explicit"}`

func sol(items ...string) string {
	return `{"model":"gpt-6.2-sol","store":false,"input":` + list(items...) + `}`
}

func input(name string, size int) string {
	return fmt.Sprintf(`{"type":"input_text","text":%q}`, sized(name, size))
}

func TestBreakpoints(t *testing.T) {
	r, system := newFixture(t, Options{}), message("developer", input("S", 2000))
	a, b := message("user", input("A", 10000)), message("user", input("B", 3000))
	r.bill(responsesPath, sol(system, a), 0, 12000)
	holds(t, r.bill(responsesPath, sol(system, a, b), 12000, 3000).body, `"input_tokens":15000`, `"cache_write_tokens":3000`)
	r.bill(responsesPath, sol(system, b), 0, 5000) // merely shared
	r.bill(responsesPath, sol(system, message("user", input("A", 10000), input("more", 10))), 0, 12010)
	r.bill(responsesPath, with(sol(system, a), `"prompt_cache_key":"other"`), 0, 12000)
	r.bill(responsesPath, with(sol(system, a), `"tool_choice":"none"`), 12000, 0)

	const explicit = `"prompt_cache_options":{"mode":"explicit","ttl":"12h"}`
	r.bill(responsesPath, with(sol(system, a), explicit), 0, 0)
	marked := with(sol(message("developer", with(input("T", 2000), breakpoint)), a), explicit)
	equal(t, r.bill(responsesPath, marked, 0, 2000).WriteLong, 2000)
	r.wait(29 * time.Minute)
	ping := r.bill(responsesPath, with(sol(system, a), `"prompt_cache_options":{"prewarm":true}`), 12000, 0)
	equal(t, fmt.Sprint(ping.Kind, ping.Output, field(ping.body, "status")), `ping0"completed"`)
	r.wait(29 * time.Minute)
	r.bill(responsesPath, sol(system, a, b), 12000, 3000)
	r.bill(responsesPath, marked, 2000, 0)
}

func TestImplicitLookBack(t *testing.T) {
	for later, read := range map[int]int{20: 2000, 21: 0} {
		r, history := newFixture(t, Options{}), []string{message("user", input("A", 2000))}
		r.accept(responsesPath, sol(history...))
		for range later {
			history = append(history, message("user", input("B", 10)))
		}
		equal(t, r.accept(responsesPath, sol(history...)).Read, read)
	}
}

func TestCachingBeforeBreakpoints(t *testing.T) {
	for model, read := range map[string]int{"gpt-5.4": 4992, "gpt-5.5": 4096} {
		r := newFixture(t, Options{})
		body := func(items ...string) string { return strings.Replace(sol(items...), "gpt-6.2-sol", model, 1) }
		r.bill(responsesPath, body(message("user", input("A", 5000), input("B", 10))), 0, 0)
		r.bill(responsesPath, body(message("user", input("A", 5000), input("C", 10))), read, 0)
		r.refuse(responsesPath, body(message("user", with(input("A", 10), breakpoint))), "not supported on this model")
	}
}

func TestResponsesRefuses(t *testing.T) {
	r, hi := newFixture(t, Options{Window: 1000}), message("user", input("hi", 10))
	r.Queue(Reply{Thinking: "Hmm.", Calls: []Call{{Tool: "read"}}})
	first := r.accept(responsesPath, sol(hi)).body
	reasoning, call := field(first, "output.0"), field(first, "output.1")
	output := `{"type":"function_call_output","output":"ok","call_id":` + field(call, "call_id") + `}`
	update := `{"type":"configuration_update","reasoning":{"effort":"low"}}`
	r.accept(responsesPath, sol(hi, reasoning, call, output, update, hi))
	r.accept(responsesPath, sol(hi, strings.Replace(call, `"id":`+field(call, "id")+",", "", 1), output))
	for _, c := range [][2]string{
		{"Items are not persisted when", sol(hi, `{"type":"reasoning","id":"rs_1","summary":[]}`, call, output)},
		{"without its required following item", sol(hi, reasoning, hi)},
		{"without its required 'reasoning' item", sol(hi, call, output)},
		{"No tool output found for function call", sol(hi, reasoning, call)},
		{"No tool call found", sol(hi, output)},
		{"invalid_encrypted_content", strings.Replace(sol(hi, reasoning, call, output), "6.2", "6.1", 1)},
		{"begins with 'fc'", sol(hi, strings.Replace(call, "fc_", "x_", 1), output)},
		{"summary: Field required", sol(hi, `{"type":"reasoning"}`)},
		{"Unknown parameter: 'input.1.content.0.prompt_cache_breakpoint'", sol(hi, message("assistant", `{"type":"output_text","text":"a",`+breakpoint+`}`))},
		{"Invalid schema", with(sol(hi), `"tools":[{"type":"function","name":"a","strict":true,"parameters":{"type":"object"}}]`)},
		{"reasoning.effort", with(sol(hi), `"reasoning":{"effort":"none"}`)},
		{"prompt_cache_options.ttl", with(sol(hi), `"prompt_cache_options":{"ttl":"1h"}`)},
		{"adjacent", sol(hi, update, update)},
		{"context_length_exceeded", sol(message("user", input("A", 1001)))},
	} {
		r.refuse(responsesPath, c[1], c[0])
	}
	compared := with(sol(hi), `"prompt_cache_key":"k","prompt_cache_options":{"comparison_response_id":`+field(first, "id")+`}`)
	equal(t, field(r.accept(responsesPath, compared).body, "prompt_cache_diagnostics.reason"), `"prompt_cache_key_changed"`)
}

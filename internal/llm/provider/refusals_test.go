package provider_test

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/sim"
)

type refusal struct {
	target string
	sim.Refusal
	effort string
	kept   string // what the last request must hold, so that no more was given up than need be
}

func refusals() []refusal {
	const extra = ": Extra inputs are not permitted"
	r := func(target, pattern, message, kept string) refusal {
		return refusal{target: target, Refusal: sim.Refusal{Pattern: pattern, Message: message}, effort: "high", kept: kept}
	}
	with := func(status int, effort string, r refusal) refusal {
		r.Status, r.effort = status, effort
		return r
	}
	return []refusal{
		r("anthropic", `"diagnostics"`, "diagnostics"+extra, `"cache_control"`),
		r("anthropic", `Anthropic-Beta`, "Unexpected value(s) `mid-conversation-output-config-2026-07-01` for the `anthropic-beta` header.", `"diagnostics"`),
		r("anthropic", `Anthropic-Beta`, `{"message":"invalid beta flag"}`, `"effort":"high"`),
		r("anthropic", `Version: 2026`, `anthropic-version: "2026-10-21" is not a valid version`, `"diagnostics"`),
		r("anthropic", `"display"`, "thinking.adaptive.display"+extra, `"adaptive"`),
		r("anthropic", `"output_config"`, "output_config"+extra, `"adaptive"`),
		r("anthropic", `"effort"`, "output_config.effort"+extra, `"adaptive"`),
		r("anthropic", `"thinking":\{`, "thinking"+extra, `"effort":"high"`),
		r("anthropic", `"ttl"`, "system.0.cache_control.ephemeral.ttl"+extra, `"cache_control"`),
		r("anthropic", `"cache_control"`, "messages.0.content.0.cache_control"+extra, `"diagnostics"`),
		r("anthropic", `"max_tokens":0`, "max_tokens: must be greater than or equal to 1", `"max_tokens":64000`),
		r("anthropic", `"max_tokens":64000`, "max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens for claude-5-5-20270101", `"max_tokens":32000`),
		with(403, "max", r("anthropic", `"effort":"(max|xhigh|high)"`, "Effort level 'max' exceeds your organization's maximum of 'medium'.", `"effort":"medium"`)),
		with(400, "max", r("anthropic", `"effort":"(max|xhigh)"`, "output_config.effort is above your organization's cap", `"effort":"high"`)),
		with(400, "", r("anthropic", `"display":"summarized"\},"tools"`, "effort high exceeds the limit for your organization, which is low", `"effort":"low"`)),
		r("anthropic", `(cache_control.*){3}`, "A maximum of 4 blocks with cache_control may be provided. Found 5.", `"cache_control"`),
		r("anthropic", `"signature"`, "messages.3.content.0.thinking.provider_specific_fields"+extra, `"cache_control"`),
		r("anthropic", `"adaptive"`, "thinking: Input tag 'adaptive' found using 'type' does not match any of the expected tags: 'disabled', 'enabled'", `"effort"`),
		with(500, "high", r("anthropic", `"diagnostics"`, "create() got an unexpected keyword argument 'diagnostics'", `"cache_control"`)),

		r("openai", `"prompt_cache_options"`, "Unknown parameter: 'prompt_cache_options'.", `"prompt_cache_breakpoint"`),
		r("openai", `"prompt_cache_breakpoint"`, "Unknown parameter: 'input[0].content[0].prompt_cache_breakpoint'.", `"prompt_cache_key"`),
		r("openai", `"prompt_cache_key"`, `{"detail":"Unsupported parameter: prompt_cache_key"}`, `"prompt_cache_options"`),
		r("openai", `"comparison_response_id"`, "Unknown parameter: 'prompt_cache_options.comparison_response_id'.", `"mode":"explicit","ttl"`),
		r("openai", `"prewarm"`, "Unknown parameter: 'prompt_cache_options.prewarm'.", `"comparison_response_id"`),
		r("openai", `"summary":"auto"`, "Your organization must be verified to generate reasoning summaries.", `"effort":"high"`),
		r("openai", `"include"`, "Encrypted content is not supported with this model.", `"summary":"auto"`),
		r("openai", `"reasoning":\{`, "Unsupported parameter: 'reasoning' is not supported with this model.", `"include"`),
		r("openai", `"developer"`, "Invalid value: 'developer'. Supported values are: 'system', 'user'.", `"role":"system"`),
		r("openai", `"status":"completed"`, "Unknown parameter: 'input[4].status'.", `"summary":"auto"`),
		r("openai", `"stream":true`, `{"error":{"message":"Your organization must be verified to stream this model.","param":"stream"}}`, `"summary":"auto"`),
		with(400, "max", r("openai", `"effort":"max"`, `{"error":{"message":"Unsupported value: 'max' is not supported with this model. Supported values are: 'low', 'medium', and 'high'.","param":"reasoning.effort"}}`, `"effort":"high"`)),

		with(404, "high", r("gemini", `^/v1/`, "models/g is not found for API version v1, or is not supported for generateContent.", `"thinkingLevel"`)),
		r("gemini", `"thinkingLevel"`, "Thinking level is not supported for this model.", `"includeThoughts"`),
		r("gemini", `"thinkingConfig"`, "Unable to submit request because thinking is not supported by this model.", `"maxOutputTokens"`),
		r("gemini", `"maxOutputTokens":64000`, "It has a maxOutputTokens value of 64000 but the supported range is from 1 (inclusive) to 8193 (exclusive).", `"maxOutputTokens":8192`),

		r("litellm", `"max_tokens"`, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", `"max_completion_tokens":64000`),
		r("litellm", `"reasoning_effort"`, "litellm.UnsupportedParamsError: anthropic does not support parameters: ['reasoning_effort'], for model=c.\nFallbacks=None", `"thinking_blocks"`),
		r("litellm", `"thinking_blocks"`, "messages.4.thinking_blocks"+extra, `"cache_control"`),
		r("litellm", `"cache_control"`, "Unrecognized request argument supplied: cache_control", `"stream_options"`),
		r("litellm", `"content":\[\{"type":"text"`, "messages[0].content must be a string", `"stream_options"`),
		r("litellm", `"cache_control"`, "Bad Request", `"stream_options"`),
		r("litellm", `"content":""`, "messages: text content blocks must be non-empty", `"cache_control"`),
		r("openrouter", `"max_tokens":64000`, "Range of max_tokens should be [1, 8192]", `"max_tokens":8192`),
		with(402, "high", r("openrouter", `"max_tokens":64000`, "This request requires more credits, or fewer max_tokens. You requested up to 64000 tokens, but can only afford 3000.", `"max_tokens":2700`)),
		r("openrouter", `"session_id"`, "unknown field `session_id`, expected one of `model`, `stream`, `stream_options`, `thinking`", `"stream_options"`),
		with(422, "high", r("fleet", `"stream_options"`, `{"object":"error","message":{"detail":[{"type":"extra_forbidden","loc":["body","stream_options","include_usage"],"msg":"Extra inputs are not permitted"}]}}`, `"stream":true`)),
		r("fleet", `"reasoning_content"`, "'messages.4' : for 'role:assistant' the following must be satisfied[('messages.4' : property 'reasoning_content' is unsupported)]", `"reasoning_effort"`),
		r("fleet", `"content":"","tool_calls"`, "thinking is enabled but reasoning_content is missing in assistant tool call message at index 2", `"reasoning_content":"Hm."`),
		r("fleet", `"reasoning_effort"`, `"llama" does not support thinking`, `"stream_options"`),
		with(500, "high", r("fleet", `\]\},\{"role":"user"`, "Jinja Exception: conversation roles must alternate user/assistant/user/assistant/...", `"Noted."`)),
		r("fleet", `"tool_call_id":"\w+","content"`, "GenerateContentRequest.contents[2].parts[0].function_response.name: Name cannot be empty.", `"name":"read","content"`),
		r("deepseek", `"max_tokens":64000`, "`max_tokens` must be less than or equal to `32768`, the maximum value for `max_tokens` is less than the `context_window`", `"max_tokens":32768`),
		with(422, "high", r("mistral", `"type":"thinking"`, "messages.2.content.0: Input tag 'thinking' found using 'type' does not match any of the expected tags", `"reasoning_effort"`)),
		r("zai", `"tool_stream"`, "tool_stream"+extra, `"clear_thinking":false`),
		r("llamacpp", `"chat_template_kwargs"`, "property 'chat_template_kwargs' is unsupported", `"reasoning_effort"`),
		r("qwen", `"preserve_thinking"`, "The parameter preserve_thinking is not supported for this model.", `"enable_thinking"`),
	}
}

// wantLearned works through a server's refusals, and checks that a later session meets none of them.
func wantLearned(t *testing.T, tg target, server *sim.Server, effort string) *learner {
	t.Helper()
	m := &memory{}
	first := tg.learn(t, server, m, effort)
	first.work(server)
	met := rejected(server)
	if len(met) == 0 || len(first.told) > len(met) || slices.ContainsFunc(first.told, func(line string) bool { return strings.Contains(line, "\n") }) {
		t.Errorf("met %q and said %q", met, first.told)
	}
	second := tg.learn(t, server, m, effort)
	second.work(server)
	if again := rejected(server)[len(met):]; len(again)+len(second.told) > 0 {
		t.Errorf("a later session met %q and said %q", again, second.told)
	}
	return first
}

func TestRefusalsAreLearnedFromAndRemembered(t *testing.T) {
	for _, test := range refusals() {
		t.Run(test.target+"/"+test.Message[:min(len(test.Message), 50)], func(t *testing.T) {
			t.Parallel()
			server := sim.New(sim.Options{Refusals: []sim.Refusal{test.Refusal}})
			l := wantLearned(t, named(test.target), server, test.effort)
			ledger := server.Ledger()
			if body := string(ledger[len(ledger)-2].Body); !strings.Contains(body, test.kept) || len(l.told) > 2 {
				t.Errorf("after %q the request lacks %s", l.told, test.kept)
			}
		})
	}
}

func TestRefusalsMayComeTogether(t *testing.T) {
	each(t, []target{named("anthropic"), named("openai"), named("litellm")}, func(t *testing.T, tg target) {
		random := rand.New(rand.NewPCG(5, 6))
		for range 6 {
			var some []sim.Refusal
			for _, r := range refusals() {
				if r.target == tg.name && r.effort == "high" && r.Message != "Bad Request" && random.IntN(2) == 0 {
					some = append(some, r.Refusal)
				}
			}
			random.Shuffle(len(some), func(i, j int) { some[i], some[j] = some[j], some[i] })
			wantLearned(t, tg, sim.New(sim.Options{Refusals: some}), "high")
		}
	})
}

func TestMistralGetsItsOrderAndItsIDs(t *testing.T) {
	server := sim.New(sim.Options{})
	l := wantLearned(t, target{"own", llm.WireChat, "/mistral/v1", llm.Model{ID: "devstral"}}, server, "")
	ledger := server.Ledger()
	if err := ledger[len(ledger)-2].Prompt.Extends(ledger[len(ledger)-3].Prompt); err != nil || len(l.told) != 2 {
		t.Errorf("%v, after %q", err, l.told)
	}
}

func TestMistralByNameIsNeverRefused(t *testing.T) {
	tg := target{"mistral", llm.WireChat, "/mistral/v1", llm.Model{ID: "devstral"}}
	c, server := tg.simulate(t)
	foreign := llm.Reply{Calls: []llm.Call{{ID: "toolu_0123456789", Tool: "read", Args: "{}"}}}
	c.say("Go.").add(&foreign).answer(foreign, "ok").say("And this.").step()
	if entry := last(server); len(server.Ledger()) != 1 || entry.Header.Get("X-Affinity") != "session-1" || !strings.Contains(string(entry.Body), `"prompt_cache_key":"session-1"`) {
		t.Errorf("sent %d requests, the last with %v", len(server.Ledger()), entry.Header)
	}
}

func TestAnEffortAboveTheCapLeavesTheHistory(t *testing.T) {
	for levels, want := range map[string]string{"max": "high", "max low": "low"} {
		server := sim.New(sim.Options{})
		l := named("anthropic").learn(t, server, &memory{}, "medium")
		for level := range strings.FieldsSeq(levels) {
			l.say("Go.").step()
			l.add(&llm.Effort{Level: level})
		}
		server.Set(func(o *sim.Options) {
			o.Refusals = []sim.Refusal{{Pattern: `"effort":"max"`, Message: "messages.2.output_config.effort: your organization allows at most high"}}
		})
		l.say("More.")
		if _, err := l.send(); err != nil || l.req.Prefix.Settings.Effort != want || !l.req.Prefix.Settings.AppendsEffort || len(l.told) != 1 {
			t.Errorf("%s gave %v with %+v, after %q", levels, err, l.req.Prefix.Settings, l.told)
		}
	}
}

func TestAGatewaysIDIsGivenUpForOneRequestOnly(t *testing.T) {
	server, m := sim.New(sim.Options{}), &memory{}
	l := named("anthropic").learn(t, server, m, "")
	l.req.PreviousID = "gen-123" // as an earlier stet stored it
	l.say("Go.").step()
	l.say("More.").step()
	if !strings.Contains(string(last(server).Body), `"previous_message_id":"msg_`) || len(m.lessons) > 0 {
		t.Errorf("diagnostics did not come back, and %v was remembered", m.lessons)
	}
}

func TestAChangeThatDidNotHelpIsForgotten(t *testing.T) {
	server, m := sim.New(sim.Options{Refusals: []sim.Refusal{{Message: "diagnostics: Extra inputs are not permitted"}}}), &memory{}
	l := named("anthropic").learn(t, server, m, "")
	_, err := l.say("Go.").try(t.Context())
	wantFault(t, err, llm.FaultRequest, "diagnostics")
	server.Set(func(o *sim.Options) { o.Refusals = nil })
	l.step()
	if !strings.Contains(string(last(server).Body), `"diagnostics"`) || len(m.lessons) > 0 || len(rejected(server)) != 2 {
		t.Errorf("remembered %v after %q", m.lessons, rejected(server))
	}
}

func TestOtherFailuresTeachNothing(t *testing.T) {
	for _, fault := range []sim.Fault{
		{Status: 502, Message: "the upstream's 'stream' was reset while thinking: invalid chunk"},
		{Status: 429, Message: "reduce max_tokens to 1000, or wait"},
		{Status: 400, Message: "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`"},
		{Status: 402, Message: "This request requires more credits, or fewer max_tokens. You requested up to 64000 tokens, but can only afford 12."},
	} {
		server, m := sim.New(sim.Options{}), &memory{}
		server.Queue(sim.Reply{Fault: fault})
		l := named("anthropic").learn(t, server, m, "high")
		l.say("Go.")
		if _, err := l.send(); len(l.told)+len(m.lessons) > 0 {
			t.Errorf("%q gave %v after %q", fault.Message, err, l.told)
		}
	}
}

func TestARefusalThatPassesDoesNotCostTheMarkers(t *testing.T) {
	server := sim.New(sim.Options{})
	server.Queue(sim.Reply{Fault: sim.Fault{Status: 400}})
	l := named("litellm").learn(t, server, &memory{}, "")
	l.say("Go.")
	if resp, err := l.send(); err != nil || resp.Usage.Write == 0 || len(l.told) > 0 {
		t.Errorf("got %+v, %v after %q", resp.Usage, err, l.told)
	}
}

func TestMarkersThatAreIgnoredMove(t *testing.T) {
	tg := named("litellm")
	tg.path, tg.model.ID = "/openrouter/v1", "anthropic/claude-sonnet-5.5" // a gateway that reads them from parts
	server, m := sim.New(sim.Options{}), &memory{}
	for _, wantTold := range []int{1, 0} {
		l, before := tg.learn(t, server, m, ""), 0
		l.say(strings.Repeat("Go. ", wantTold+1))
		for step := range 5 {
			server.Queue(sim.Reply{Calls: reads("a")})
			resp, err := l.send()
			if err != nil {
				t.Fatal(err)
			}
			if step > 2*wantTold {
				wantRead(t, "a step", resp.Usage, before)
			}
			before = resp.Usage.Prompt()
			l.answer(resp.Reply, strings.Repeat("line\n", 300))
		}
		if len(l.told) != wantTold {
			t.Errorf("said %q", l.told)
		}
	}
}

func TestASessionFrozenWithoutMarkersGetsNone(t *testing.T) {
	tg := named("litellm")
	c, server := tg.simulate(t)
	c.req.Prefix = tg.prefix()
	resp := c.say("Go.").step()
	if body := string(last(server).Body); strings.Contains(body, "cache_control") || !strings.Contains(body, `"content":"Go."`) || !resp.Unmarked {
		t.Errorf("unmarked: %v, and sent %s", resp.Unmarked, body[len(body)-200:])
	}
}

func TestAGatewayThatDropsTheBetaHeaderCostsOneReset(t *testing.T) {
	tg, server := named("anthropic"), sim.New(sim.Options{})
	l := &learner{talk: tg.talkTo(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Anthropic-Beta")
		server.ServeHTTP(w, r)
	}), brisk())}
	l.say("Go.").step()
	l.add(&llm.Effort{Level: "low"}).say("More.")
	if _, err := l.send(); err != nil || l.req.Prefix.Settings.Effort != "low" || l.req.Prefix.Settings.AppendsEffort || len(l.told) != 1 {
		t.Errorf("got %v with %+v, after %q", err, l.req.Prefix.Settings, l.told)
	}
}

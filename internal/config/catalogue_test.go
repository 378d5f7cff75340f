package config

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stet/internal/llm"
)

func (h fixture) resolve(ref string) (llm.Endpoint, llm.Model) {
	h.Helper()
	endpoint, model, err := h.load().Resolve(ref)
	h.must(err)
	return endpoint, model
}

func TestCatalogueIsSound(t *testing.T) {
	h := newFixture(t)
	for _, rows := range []string{generatedRows, ruleRows} {
		l, err := parseTOML("catalogue", "[models]\n"+rows)
		h.must(err)
		for name := range l.Models {
			_, found := catalogue.find(name)
			equal(t, found, true)
		}
	}
	for _, m := range h.load().Models() {
		if m.Window == 0 || m.MaxOutput == 0 || m.Provider != "qwen" && (m.Hosted && len(m.Efforts) == 0 && m.Thinking != "" || (m.Prices == nil) != (m.Provider == "openrouter" || m.OnPlan)) {
			t.Fatalf("incomplete: %+v", m)
		}
		if m.Prices == nil {
			continue
		}
		if _, err := time.Parse(time.DateOnly, m.Checked); err != nil {
			t.Errorf("%s: %v", m.Ref(), err)
		}
		r := m.Prices.Rates
		sane := 0 < r.Read && r.Read <= r.Input && r.Read <= r.Write && r.Write <= r.WriteLong && r.Input <= r.Output
		if !sane || m.Hosted && !((r.Read < r.Input || strings.HasSuffix(m.ID, "-pro")) && r.Input <= r.Write) {
			t.Errorf("%s has prices out of order: %+v", m.Ref(), r)
		}
	}
}

func TestKnownModels(t *testing.T) {
	h := newFixture(t)
	endpoint, sonnet := h.resolve("claude-sonnet-5-5")
	equal(t, fmt.Sprintln(endpoint.Name, endpoint.Wire, endpoint.BaseURL, endpoint.KeyEnv, endpoint.Local), "anthropic anthropic https://api.anthropic.com ANTHROPIC_API_KEY false\n")
	equal(t, sonnet, llm.Model{
		Provider: "anthropic", ID: "claude-sonnet-5-5", Wire: llm.WireAnthropic, Window: 1e6, MaxOutput: 128000, Thinking: llm.ThinkingAdaptive,
		Efforts: []string{"low", "medium", "high", "xhigh", "max"}, AppendsEffort: true, Hosted: true, Checked: sonnet.Checked,
		Cache:  llm.CacheRules{Style: llm.CacheMarkers, TTL: 5 * time.Minute, LongTTL: time.Hour, Minimum: 512, Renewable: true, NeedsMarkers: true},
		Prices: &llm.Prices{Rates: llm.Rates{Input: 2, Read: 0.1, Write: 2.5, WriteLong: 4, Output: 10}},
	})
	_, sol := h.resolve("OpenAI/gpt-6.2-sol")
	equal(t, sol.Window, 922000)
	equal(t, *sol.Prices, llm.Prices{
		Rates: llm.Rates{Input: 2, Read: 0.1, Write: 2.5, WriteLong: 5, Output: 10}, TierAbove: 272000,
		Tier: llm.Rates{Input: 4, Read: 0.2, Write: 5, WriteLong: 10, Output: 15},
	})
	_, flash := h.resolve("deepseek")
	equal(t, *flash.Prices, llm.Prices{
		Rates:     llm.Rates{Input: 0.15, Read: 0.003, Write: 0.15, WriteLong: 0.15, Output: 0.6},
		PeakHours: [][2]int{{1, 4}, {6, 10}}, PeakFactor: 2,
	})
}

func TestRulesByModel(t *testing.T) {
	h := newFixture(t)
	h.own(`[providers]
gateway = { wire = "anthropic", base_url = "https://gateway.example" }
marked = { base_url = "https://gateway.example/v1", cache_markers = true }
mine = { base_url = "http://[::1]:8000/v1" }
tunnel = { base_url = "http://localhost:8000/v1", local = false }`)
	for ref, want := range map[string]string{ // id, style, lifetime, window, renewable, appends effort, priced
		"anthropic/claude-haiku-4-5-20251001":    "claude-haiku-4-5-20251001 markers 5m0s 200000 false false true",
		"anthropic/claude-sonnet-5":              "claude-sonnet-5 markers 5m0s 1000000 true false true",
		"Haiku":                                  "claude-haiku-5-5 markers 5m0s 1000000 true true true",
		"anthropic/other":                        "other markers 5m0s 0 false false false",
		"openai/gpt-6.2-sol":                     "gpt-6.2-sol breakpoints 30m0s 922000 true true true",
		"openai/gpt-5.6-sol":                     "gpt-5.6-sol breakpoints 30m0s 922000 true false true",
		"openai/gpt-6.9-new":                     "gpt-6.9-new breakpoints 30m0s 922000 true true false",
		"openai/gpt-5.4-2026-03-05":              "gpt-5.4-2026-03-05 prefix 30m0s 922000 false false true",
		"openai/gpt-4o":                          "gpt-4o prefix 30m0s 128000 false false true",
		"deepseek/":                              "deepseek-flash units 72h0m0s 1048576 false false true",
		"gemini":                                 "gemini-4-hydrogen prefix 0s 1048576 false false true",
		"qwen":                                   "qwen4-max markers 5m0s 1000000 false false true",
		"openrouter/anthropic/claude-haiku-4.5":  "anthropic/claude-haiku-4.5 markers 5m0s 200000 false false false",
		"openrouter/openai/gpt-6.2-sol":          "openai/gpt-6.2-sol prefix 0s 922000 false false false",
		"llamacpp":                               " local 0s 0 false false false",
		"llamacpp/":                              " local 0s 0 false false false",
		"ollama/hf.co/someone/model:Q4":          "hf.co/someone/model:Q4 local 0s 0 false false false",
		"gateway/claude-sonnet-5-5":              "claude-sonnet-5-5 markers 5m0s 1000000 false false true",
		"marked/x":                               "x markers 5m0s 0 false false false",
		"mine/x":                                 "x local 0s 0 false false false",
		"tunnel/x":                               "x prefix 0s 0 false false false",
		"openrouter/google/gemini-4-neon":        "google/gemini-4-neon prefix 0s 1048576 false false false",
		"openrouter/someone/nobody-knows-this:a": "someone/nobody-knows-this:a prefix 0s 0 false false false",
	} {
		_, m := h.resolve(ref)
		equal(t, fmt.Sprintln(m.ID, m.Cache.Style, m.Cache.TTL, m.Window, m.Cache.Renewable, m.AppendsEffort, m.Prices != nil), want+"\n")
	}
}

func TestOverrides(t *testing.T) {
	h := newFixture(t)
	h.own(`[providers.Anthropic]
base_url = "http://127.0.0.1:1/"
cache_ttl = "2500ms"
cache_long_ttl = "30s"
headers = { X-Team = "${TEAM}" }
[providers.openai]
wire = "chat"
[providers.qwen]
cache_markers = false
[models."anthropic/claude-opus-5-5"]
input = 3
cache_ttl = "1m"
thinking = "none"
[models."ollama/mine"]
window = 32000
input = 0
output = 0`)
	_, _, err := h.load().Resolve("anthropic")
	mentions(t, fmt.Sprint(err), "TEAM, which is not set")
	t.Setenv("TEAM", "blue")
	endpoint, m := h.resolve("anthropic")
	equal(t, fmt.Sprintln(endpoint.BaseURL, endpoint.Local, endpoint.Headers), "http://127.0.0.1:1 false map[X-Team:blue]\n")
	equal(t, m.Cache, llm.CacheRules{Style: llm.CacheMarkers, TTL: 2500 * time.Millisecond, LongTTL: 30 * time.Second, Minimum: 512, Renewable: true, NeedsMarkers: true})
	_, m = h.resolve("claude-opus-5-5")
	equal(t, fmt.Sprintln(m.Prices.Rates, m.Cache.TTL, m.Cache.Renewable, m.Checked), "{3 0.2 5 8 20} 1m0s false \n")
	_, m = h.resolve("mine")
	equal(t, fmt.Sprintln(m.Ref(), m.Window, m.Prices.Rates), "ollama/mine 32000 {0 0 0 0 0}\n")
	for _, ref := range []string{"openai", "qwen"} {
		_, m = h.resolve(ref)
		equal(t, fmt.Sprintln(m.Cache.Style, m.Cache.Renewable, m.AppendsEffort), "prefix false false\n")
	}

	t.Setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:2")
	endpoint, _ = h.resolve("anthropic")
	equal(t, endpoint.BaseURL, "http://127.0.0.1:2")
}

func TestResolveErrors(t *testing.T) {
	c := newFixture(t).load()
	t.Setenv("OLLAMA_BASE_URL", "localhost:11434")
	for ref, want := range map[string]string{
		"antropic/x":              "the nearest is anthropic",
		"claude-sonet-5-5":        "the nearest is claude-sonnet-5-5",
		"llama.cpp":               "the nearest is llamacpp",
		"ollama/x":                "OLLAMA_BASE_URL must be an address",
		strings.Repeat("x", 1000): "PROVIDER/MODEL",
	} {
		_, _, err := c.Resolve(ref)
		mentions(t, fmt.Sprint(err), want)
	}
}

func TestGeneratedFactsAreInForce(t *testing.T) {
	h := newFixture(t)
	for ref, want := range map[string]string{
		"sonnet":            "claude-sonnet-5-6 128000 [low medium high xhigh max] {2 0.1 2.5 4 10}",
		"claude-opus-5-6":   "claude-opus-5-6 128000 [low medium high xhigh max] {4 0.2 5 8 20}",
		"qwen/qwen4-max":    "qwen4-max 262144 [none low high xhigh] {1.5 0.075 1.875 3 4.5}",
		"openai/gpt-5.1":    "gpt-5.1 128000 [none low medium high] {1.25 0.125 1.25 1.25 10}",
		"gemini-pro-latest": "gemini-pro-latest 65536 [low medium high] {2 0.2 2 2 12}",
	} {
		_, m := h.resolve(ref)
		equal(t, fmt.Sprint(m.ID, " ", m.MaxOutput, m.Efforts, m.Prices.Rates), want)
	}
}

func TestClaudeIsKnownUnderAGatewaysName(t *testing.T) {
	h := newFixture(t)
	h.own(`[providers]
team = { base_url = "http://127.0.0.1:4000/v1" }
plain = { base_url = "https://gateway.example/v1", cache_markers = false }`)
	for ref, want := range map[string]string{ // style, inferred, output limit, priced
		"team/claude-sonnet-5-5":                           "markers true 128000 true",
		"team/anthropic/claude-sonnet-5.5":                 "markers true 128000 true",
		"team/us.anthropic.claude-haiku-4-5-20251001-v1:0": "markers true 64000 true",
		"team/vertex_ai/claude-haiku-4-5@20251001":         "markers true 64000 true",
		"team/databricks-claude-opus-4-6":                  "markers true 128000 true",
		"team/Team-Sonnet":                                 "markers true 128000 false",
		"openrouter/~anthropic/claude-sonnet-latest":       "markers true 128000 false",
		"openrouter/anthropic/claude-sonnet-5.5":           "markers false 128000 false",
		"plain/claude-sonnet-5-5":                          "prefix false 128000 true",
		"team/gpt-6.2-sol":                                 "prefix false 0 true",
		"team/gpt-oss-20b":                                 "local false 0 false",
		"team/Qwen3.5-27B-Claude-4.6-Opus-Distilled":       "local false 0 false",
		"ollama/claude-sonnet-5-5":                         "local false 0 false",
	} {
		_, m := h.resolve(ref)
		equal(t, fmt.Sprintln(ref, m.Cache.Style, m.Cache.Inferred, m.MaxOutput, m.Prices != nil), ref+" "+want+"\n")
	}
}

func TestAListingBeatsAFamilyButNotThePerson(t *testing.T) {
	h := newFixture(t)
	h.own(`models."anthropic/claude-next".max_output = 7`)
	c := h.load()
	_, known := h.resolve("claude-sonnet-5-5")
	_, next := h.resolve("anthropic/claude-next")
	equal(t, fmt.Sprint(c.NeedsListing(known), c.NeedsListing(next)), "false true")
	_, next, _ = c.ResolveListed(next.Ref(), llm.Listing{Model: llm.Model{Window: 200_000, MaxOutput: 9}})
	equal(t, fmt.Sprintln(next.Window, next.MaxOutput, next.Cache.Style, next.Cache.Renewable), "200000 7 markers true\n")
}

func TestAnAuthTokenIsSentAsABearerToken(t *testing.T) {
	h := newFixture(t)
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "the-token")
	for _, want := range []string{"the-token true ANTHROPIC_AUTH_TOKEN", "the-key false ANTHROPIC_API_KEY"} {
		ref, _ := h.load().DefaultModel()
		endpoint, _ := h.resolve(ref)
		credential, err := endpoint.Credential(t.Context(), llm.Credential{})
		h.must(err)
		equal(t, fmt.Sprint(credential.Key, " ", credential.Bearer, " ", endpoint.KeyEnv), want)
		t.Setenv("ANTHROPIC_API_KEY", "the-key")
	}
}

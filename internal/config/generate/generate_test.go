package main

import (
	"strings"
	"testing"
)

func TestRowsAreInStetsTerms(t *testing.T) {
	files := map[string][]byte{"package/package.json": []byte(`{"version":"1.2.3"}`)}
	for _, v := range vendors {
		files[dataFolder+v.file] = []byte(`{"any":{}}`)
	}
	for name, text := range map[string]string{
		".manifest.json": `{"generatedAt":"2026-12-21T22:00:08Z"}`,
		"anthropic.json": `{"anthropic-messages":{"a":{"id":"claude-a","reasoning":true,"input":["image"],"contextWindow":9,"maxTokens":3,
			"cost":{"input":1,"output":5,"cacheRead":0.1,"cacheWrite":1.25}},"b":{"id":"claude-a-20251001"}}}`,
		"openai.json": `{"openai-responses":{"a":{"id":"gpt-a","reasoning":true,"input":["image"],"contextWindow":7,"maxTokens":3,
			"thinkingLevelMap":{"off":"none","low":null,"xhigh":"xhigh"},"cost":{"input":2,"output":10,"tiers":[{"inputTokensAbove":7,"input":4,"output":15}]}}}}`,
		"amazon-bedrock.json":  `{"any":{"a":{"id":"global.anthropic.claude-a","maxTokens":3},"b":{"id":"us.anthropic.claude-a"}}}`,
		"xai.json":             `{"any":{"a":{"id":"grok-a","input":["image"],"contextWindow":8,"maxTokens":8}}}`,
		"google.json":          `{"google-generative-ai":{"a":{"id":"gemma"}}}`,
		"qwen-token-plan.json": `{"openai-completions":{"a":{"id":"qwen-a","input":["text"],"contextWindow":9,"maxTokens":3}}}`,
	} {
		files[dataFolder+name] = []byte(text)
	}
	const want = `"anthropic/claude-a" = { window = 9, max_output = 3, thinking = "budget", efforts = ["low", "medium", "high"], input = 1, output = 5, read = 0.1, write = 1.25, write_long = 2, checked = "2026-12-21" }

"openai/gpt-a" = { max_output = 3, thinking = "adaptive", efforts = ["none", "medium", "high", "xhigh"], input = 2, output = 10, tier_above = 7, tier_input_factor = 2, tier_output_factor = 1.5, checked = "2026-12-21" }


"qwen/qwen-a" = { window = 9, max_output = 3, thinking = "none", text_only = true }

"bedrock/global.anthropic.claude-a" = {  }

"xai/grok-a" = { window = 8, max_output = 2, thinking = "none" }`
	got, err := generate(files)
	if header, rows, _ := strings.Cut(got, "\n\n"); err != nil || strings.TrimSpace(rows) != want || !strings.Contains(header, "1.2.3") {
		t.Errorf("got %v and\n%s", err, got)
	}
	delete(files, dataFolder+"openai.json")
	if _, err := generate(files); err == nil {
		t.Error("a missing vendor passed")
	}
}

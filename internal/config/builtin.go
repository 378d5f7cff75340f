package config

import (
	"cmp"

	"stet/internal/llm"
)

// builtInRows has the built-in providers in the order of preference. One without a default model is a local server.
func builtInRows() []provider {
	serves := func(wire llm.Wire, model string) providerSpec {
		return providerSpec{Wire: string(wire), DefaultModel: model, Local: new(model == "")}
	}
	return []provider{
		{name: "anthropic", providerSpec: serves(llm.WireAnthropic, "claude-sonnet-5-5"), vendorURL: "https://api.anthropic.com", vendorKey: anthropicToken},
		{name: "openai", providerSpec: serves(llm.WireResponses, "gpt-6.2-sol"), vendorURL: "https://api.openai.com/v1"},
		{
			name: "chatgpt", providerSpec: serves(llm.WireResponses, "gpt-6.2-sol"), vendorURL: "https://api.openai.com/v1",
			resells: []string{"openai/gpt-5.6", "openai/gpt-6"}, onPlan: true, login: chatGPTLogin{},
		},
		{name: "deepseek", providerSpec: serves(llm.WireChat, "deepseek-flash"), vendorURL: "https://api.deepseek.com"},
		{name: "gemini", providerSpec: serves(llm.WireGemini, "gemini-4-hydrogen"), vendorURL: "https://generativelanguage.googleapis.com", vendorKey: "GOOGLE_API_KEY"},
		{name: "qwen", providerSpec: serves(llm.WireChat, "qwen4-max"), vendorURL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", vendorKey: "DASHSCOPE_API_KEY"},
		{name: "openrouter", providerSpec: serves(llm.WireChat, "anthropic/claude-sonnet-5.5"), vendorURL: "https://openrouter.ai/api/v1"},
		{name: "ollama", providerSpec: serves(llm.WireChat, ""), vendorURL: "http://127.0.0.1:11434/v1"},
		{name: "llamacpp", providerSpec: serves(llm.WireChat, ""), vendorURL: "http://127.0.0.1:9931/v1"},
	}
}

func builtInProviders() map[string]provider {
	saved, _ := readState[choices](choicesFile()) // damaged, it only loses the first screen's choice
	rows := builtInRows()
	all := make(map[string]provider, len(rows))
	for i, p := range rows {
		p.rank, p.vendorURL, p.held = i+1, cmp.Or(saved.Servers[p.name], p.vendorURL), new(heldCredential)
		all[p.name] = p
	}
	return all
}

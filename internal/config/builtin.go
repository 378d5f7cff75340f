package config

import (
	"cmp"
	"sync/atomic"

	"stet/internal/config/cloud"
	"stet/internal/llm"
)

// builtInRows has the built-in providers in the order of preference.
func builtInRows() []provider {
	// A provider without a default model is a local server.
	serves := func(wire llm.Wire, model string) providerSpec {
		return providerSpec{Wire: string(wire), DefaultModel: model, Local: new(model == "")}
	}
	// A cloud's wire, address and default model depend on its settings.
	onCloud := func(name string, service cloud.Service, resells ...string) provider {
		return provider{
			name: name, providerSpec: providerSpec{Local: new(false)}, resells: resells, lastResort: true,
			cloud: service, login: cloudLogin{}, chosen: new(atomic.Bool),
		}
	}
	other := func(name string, wire llm.Wire, address, model string) provider {
		return provider{name: name, providerSpec: serves(wire, model), vendorURL: address, lastResort: true}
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
		onCloud("bedrock", cloud.Bedrock{}),
		onCloud("vertex", cloud.Vertex{}, "anthropic/claude-", "gemini/gemini-3", "gemini/gemini-4"),
		onCloud("azure", cloud.Azure{}, "anthropic/claude-", "openai/gpt-"),
		other("xai", llm.WireChat, "https://api.x.ai/v1", "grok-4.7"),
		other("groq", llm.WireChat, "https://api.groq.com/openai/v1", "openai/gpt-oss-120b"),
		other("mistral", llm.WireChat, "https://api.mistral.ai/v1", "mistral-medium-latest"),
		other("moonshot", llm.WireChat, "https://api.moonshot.ai/v1", "kimi-k3.1-pro"),
		other("zai", llm.WireChat, "https://api.z.ai/api/paas/v4", "glm-5.4"),
		other("minimax", llm.WireAnthropic, "https://api.minimax.io/anthropic", "MiniMax-M4"),
		other("together", llm.WireChat, "https://api.together.ai/v1", "moonshotai/Kimi-K3.1-Pro"),
		other("fireworks", llm.WireChat, "https://api.fireworks.ai/inference/v1", "accounts/fireworks/models/kimi-k3p1-pro"),
		other("cerebras", llm.WireChat, "https://api.cerebras.ai/v1", "gpt-oss-120b"),
		{name: "ollama", providerSpec: serves(llm.WireChat, ""), vendorURL: "http://127.0.0.1:11434/v1"},
		{name: "llamacpp", providerSpec: serves(llm.WireChat, ""), vendorURL: "http://127.0.0.1:9931/v1"},
		{name: "lmstudio", providerSpec: serves(llm.WireChat, ""), vendorURL: "http://127.0.0.1:1234/v1"},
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

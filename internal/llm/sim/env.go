package sim

// Key is the API key that ProviderEnv gives every provider.
const Key = "sk-test-0123456789abcdef"

// ProviderEnv points every built-in provider at a simulator.
func ProviderEnv(url string) (env []string) {
	for name, path := range map[string]string{
		"ANTHROPIC": "", "OPENAI": "/v1", "DEEPSEEK": "/deepseek", "GEMINI": "", "QWEN": "/qwen/v1",
		"OPENROUTER": "/openrouter/v1", "OLLAMA": "/ollama/v1", "LLAMACPP": "/llamacpp/v1",
	} {
		env = append(env, name+"_BASE_URL="+url+path, name+"_API_KEY="+Key)
	}
	return env
}

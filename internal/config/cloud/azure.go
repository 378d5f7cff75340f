package cloud

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"stet/internal/llm"
)

// Azure is Microsoft Foundry and Azure OpenAI, where a model's id is the name of its deployment.
type Azure struct{}

// ClaudeName implements Service.
func (Azure) ClaudeName() string { return "FOUNDRY" }

// onlyForClaude reports whether Azure has been set up with Anthropic's variables alone.
func onlyForClaude(s Settings) bool {
	return s.Var("ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL") != "" &&
		s.Var("AZURE_OPENAI_BASE_URL", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_RESOURCE_NAME") == ""
}

// Usual implements Service.
func (Azure) Usual(s Settings) string {
	if s.On("CLAUDE_CODE_USE_FOUNDRY") || onlyForClaude(s) {
		return usualClaude
	}
	return "gpt-6.2-sol"
}

// ID implements Service. A deployment is named after its model unless its owner chose otherwise.
func (Azure) ID(_ Settings, id, _ string, _ []string) string { return id }

// Wire implements Service. Of the other makers' models, only some are served on Responses.
func (Azure) Wire(s Settings, name string) llm.Wire {
	has := func(part string) bool { return strings.Contains(strings.ToLower(name), part) }
	switch {
	case has("claude"):
		return llm.WireAnthropic
	case slices.ContainsFunc([]string{"deepseek", "grok", "kimi", "llama", "mistral", "codestral", "qwen", "glm", "phi-", "gpt-oss"}, has):
		return llm.WireChat
	case onlyForClaude(s) && !has("gpt"):
		return llm.WireAnthropic
	}
	return llm.WireResponses
}

// PriceFactor implements Service. A request does not show whether its deployment is a dearer regional one.
func (Azure) PriceFactor(Settings, string, llm.Wire) float64 { return 1 }

// KeyVars implements Service. The two makers' models may be in different resources, each with its own key.
func (Azure) KeyVars(wire llm.Wire) []string {
	claude, openAI := []string{"ANTHROPIC_FOUNDRY_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY"}, []string{"AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"}
	if wire == llm.WireAnthropic {
		return append(claude, openAI...)
	}
	return append(openAI, claude...)
}

// azureHost is the host at which a resource serves a wire.
func azureHost(resource string, wire llm.Wire) string {
	if wire == llm.WireAnthropic {
		return resource + ".services.ai.azure.com"
	}
	return resource + ".openai.azure.com"
}

// azureSource is one way in which the person may have said where their resource is.
type azureSource struct {
	address, resource string
	baseOf            llm.Wire // the address is what this wire's SDK would append its paths to
}

func (Azure) source(s Settings, wire llm.Wire) azureSource {
	claude := azureSource{s.Var("ANTHROPIC_FOUNDRY_BASE_URL"), s.Var("ANTHROPIC_FOUNDRY_RESOURCE"), llm.WireAnthropic}
	openAI := azureSource{address: s.Var("AZURE_OPENAI_ENDPOINT"), resource: s.Var("AZURE_OPENAI_RESOURCE_NAME", "AZURE_RESOURCE_NAME")}
	if base := s.Var("AZURE_OPENAI_BASE_URL"); base != "" {
		openAI = azureSource{address: base, baseOf: llm.WireResponses}
	}
	sources := []azureSource{{address: s.BaseURL, resource: s.Resource}, openAI, claude}
	if wire == llm.WireAnthropic {
		sources[1], sources[2] = claude, openAI
	}
	for _, source := range sources {
		if source.address != "" || source.resource != "" {
			return source
		}
	}
	return azureSource{}
}

// Locate implements Service. Any address that the portal shows for a resource will do.
func (a Azure) Locate(s Settings, _ string, wire llm.Wire) (string, llm.Cloud, error) {
	place, source := llm.Cloud{Kind: llm.CloudAzure}, a.source(s, wire)
	if source.address == "" {
		resource := strings.ToLower(source.resource)
		if resource == "" {
			return "", place, errors.New("name your resource in AZURE_OPENAI_ENDPOINT or ANTHROPIC_FOUNDRY_RESOURCE, or as `resource` under [providers.azure]")
		}
		if err := checkLabel("resource", resource); err != nil {
			return "", place, err
		}
		source.address = "https://" + azureHost(resource, wire)
	}
	address, err := parseAddress(source.address)
	if err != nil {
		return "", place, err
	}
	resource, domain, _ := strings.Cut(strings.ToLower(address.Host), ".")
	if slices.Contains([]string{"openai.azure.com", "services.ai.azure.com", "cognitiveservices.azure.com"}, domain) {
		address = &url.URL{Scheme: address.Scheme, Host: address.Host}
		if wire == llm.WireAnthropic {
			address.Host = azureHost(resource, wire)
		}
	}
	root, base := routed(*address, wire)
	if source.baseOf == wire && address.Path != "" && withoutRequest(*address) == *address {
		base = *address
	}
	place.Root = root.String()
	return base.String(), place, nil
}

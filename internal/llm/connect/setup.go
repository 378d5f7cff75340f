package connect

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/llm"
)

// Usable lists the models that could be asked now: those of providers with a key, and those of the local server
// that the given provider is.
func Usable(cfg *config.Config, current string) (models []llm.Model) {
	if endpoint, _, err := cfg.Resolve(current + "/"); err == nil && endpoint.Local {
		models, _ = Served(endpoint) // a server that is down offers nothing
	}
	for _, m := range cfg.Models() {
		if cfg.HasKey(m.Provider) && !slices.ContainsFunc(models, func(served llm.Model) bool { return served.Ref() == m.Ref() }) {
			models = append(models, m)
		}
	}
	return models
}

// Listed gives the catalogue, or one provider's part of it. Where it has no such part, the server is asked.
func Listed(cfg *config.Config, provider string) ([]llm.Model, error) {
	if provider == "" {
		return cfg.Models(), nil
	}
	endpoint, _, err := cfg.Resolve(provider + "/")
	if err != nil {
		return nil, err
	}
	if known := slices.DeleteFunc(cfg.Models(), func(m llm.Model) bool { return m.Provider != provider }); len(known) > 0 && !endpoint.Local {
		return known, nil
	}
	return Served(endpoint)
}

// Hosted lists the providers that are not local servers.
func Hosted(cfg *config.Config) []string {
	return slices.DeleteFunc(cfg.Providers(), func(name string) bool {
		endpoint, _, err := cfg.Resolve(name + "/")
		return err != nil || endpoint.Local
	})
}

// UseKey stores a key, and gives its provider's default model.
func UseKey(provider, key string) (string, error) {
	return provider + "/", config.SaveKey(provider, key)
}

// UseServer finds a local server, at an address or else on the usual ports, and remembers it with its first model.
func UseServer(cfg *config.Config, address string) (string, error) {
	names := []string{"llamacpp", "ollama"}
	if address != "" {
		address = strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1") + "/v1"
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		names = names[:1]
		if strings.Contains(address, ":11434/") {
			names[0] = "ollama"
		}
	}
	var failures []error
	for _, name := range names {
		endpoint, _, err := cfg.Resolve(name + "/")
		if err != nil {
			return "", err
		}
		endpoint.BaseURL = cmp.Or(address, endpoint.BaseURL)
		models, err := Served(endpoint)
		if len(models) > 0 {
			return models[0].Ref(), errors.Join(config.SaveServer(name, endpoint.BaseURL), cfg.SaveModel(models[0].Ref()))
		}
		failures = append(failures, cmp.Or(err, errors.New(endpoint.BaseURL+" lists no model")))
	}
	return "", errors.Join(failures...)
}

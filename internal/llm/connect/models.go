package connect

import (
	"slices"

	"stet/internal/config"
	"stet/internal/llm"
)

// Usable lists the models that could be asked now: those of providers with a key, and those of the local server
// that the given provider is.
func Usable(cfg *config.Config, current string) (models []llm.Model) {
	if endpoint, _, err := cfg.Resolve(current + "/"); err == nil && endpoint.Local {
		models, _ = Served(endpoint) // a server that is down offers nothing
	}
	ready := slices.DeleteFunc(cfg.Providers(), func(name string) bool { return !cfg.HasKey(name) })
	for _, m := range cfg.ModelsOf(ready) {
		if !slices.ContainsFunc(models, func(served llm.Model) bool { return served.Ref() == m.Ref() }) {
			models = append(models, m)
		}
	}
	return models
}

// Listed gives the catalogue, or one provider's part of it. Where it has no such part, or a plan decides what is
// on offer, the server is asked.
func Listed(cfg *config.Config, provider string) ([]llm.Model, error) {
	if provider == "" {
		return cfg.Models(), nil
	}
	endpoint, model, err := cfg.Resolve(provider + "/")
	if err != nil {
		return nil, err
	}
	known := cfg.ModelsOf([]string{provider})
	if len(known) == 0 || endpoint.Local || model.OnPlan && cfg.HasKey(provider) {
		return Served(endpoint)
	}
	return known, nil
}

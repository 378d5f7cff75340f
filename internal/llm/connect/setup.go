package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/config/oauth"
	"stet/internal/files/home"
	"stet/internal/llm"
)

// Ready is a provider that has just been set up.
type Ready struct {
	Model string // to start with; a search service has none
	Note  string // tells the person what has happened
}

// Keyed gives the default model of each provider that takes a key: those that are neither local servers nor plans.
func Keyed(cfg *config.Config) (models []llm.Model) {
	for _, name := range cfg.Providers() {
		endpoint, model, err := cfg.Resolve(name + "/")
		if err == nil && !endpoint.Local && !model.OnPlan {
			models = append(models, model)
		}
	}
	return models
}

// UseKey stores the key of a provider or of a search service.
func UseKey(cfg *config.Config, name, key string) (Ready, error) {
	note := "Stored the key in " + home.Shorten(config.KeyFile()) + "."
	if !slices.Contains(cfg.Providers(), name) {
		return Ready{Note: note + " Web searches can now use it."}, config.SaveKey(name, key)
	}
	return Ready{name + "/", note}, config.SaveKey(name, key)
}

// SignsIn reports whether a provider has a sign-in through the browser.
func SignsIn(provider string) bool {
	return provider == config.ChatGPT || provider == config.OpenRouter
}

// SignIn has the person sign in to a provider that SignsIn.
func SignIn(ctx context.Context, cfg *config.Config, provider string, browser oauth.Browser) (Ready, error) {
	if provider == config.OpenRouter {
		return Ready{provider + "/", "Signed in to OpenRouter. Requests are paid from your credit there."}, config.SignInToOpenRouter(ctx, browser)
	}
	account, err := config.SignInToChatGPT(ctx, browser)
	if err != nil {
		return Ready{}, err
	}
	note := fmt.Sprintf("Signed in as %s. You're using your ChatGPT plan.\nManage its usage at %s", cmp.Or(account, "a user of ChatGPT"), llm.PlanUsageURL)
	ready := Ready{provider + "/", note}
	endpoint, usual, err := cfg.Resolve(ready.Model)
	if err != nil {
		return Ready{}, err
	}
	// Not every plan has the default model. Without a list, the first request will tell.
	offered, _ := Served(endpoint)
	if len(offered) == 0 || slices.ContainsFunc(offered, func(m llm.Model) bool { return m.ID == usual.ID }) {
		return ready, nil
	}
	ready.Model = offered[0].Ref()
	if cfg.Model == "" {
		err = cfg.SaveModel(ready.Model)
	}
	return ready, err
}

// UseCloud makes a cloud the provider to start with, if the person's variables or login give a credential for it.
func UseCloud(ctx context.Context, cfg *config.Config, provider string) (Ready, error) {
	endpoint, _, err := cfg.Resolve(provider + "/")
	if err == nil {
		_, err = endpoint.Credential(ctx, llm.Credential{})
	}
	if err != nil {
		return Ready{}, err
	}
	return Ready{provider + "/", "Found a login for " + provider + ". `stet doctor --probe` checks it."}, cfg.SaveModel(provider + "/")
}

// UseServer finds a local server, at an address or else on the usual ports, and remembers it with its first model.
func UseServer(cfg *config.Config, address string) (Ready, error) {
	names := []string{"llamacpp", "ollama", "lmstudio"}
	if address != "" {
		address = strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1") + "/v1"
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		switch {
		case strings.Contains(address, ":11434/"):
			names = []string{"ollama"}
		case strings.Contains(address, ":1234/"):
			names = []string{"lmstudio"}
		default:
			names = []string{"llamacpp"}
		}
	}
	var failures []error
	for _, name := range names {
		endpoint, _, err := cfg.Resolve(name + "/")
		if err != nil {
			return Ready{}, err
		}
		endpoint.BaseURL = cmp.Or(address, endpoint.BaseURL)
		models, err := Served(endpoint)
		if len(models) > 0 {
			ready := Ready{models[0].Ref(), "Found " + models[0].ID + " at " + endpoint.BaseURL + "."}
			return ready, errors.Join(config.SaveServer(name, endpoint.BaseURL), cfg.SaveModel(ready.Model))
		}
		failures = append(failures, cmp.Or(err, errors.New(endpoint.BaseURL+" lists no model")))
	}
	return Ready{}, errors.Join(failures...)
}

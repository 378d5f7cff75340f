// Package connect joins the settings to the providers: it turns a model's name into a provider that is ready to use,
// asking a server what the catalogue does not know.
package connect

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"stet/internal/config"
	"stet/internal/files/atomicfile"
	"stet/internal/llm"
	"stet/internal/llm/provider"
)

const (
	listWait = 3 * time.Second
	listLife = 24 * time.Hour
)

// Model connects to PROVIDER/MODEL. A local server that is named alone gives its first model.
func Model(cfg *config.Config, ref string) (llm.Provider, llm.Model, error) {
	endpoint, model, err := cfg.Resolve(ref)
	if err != nil {
		return nil, model, err
	}
	if model.ID == "" {
		served, err := Served(endpoint)
		if len(served) == 0 {
			return nil, model, fmt.Errorf("%s names no model, and its server lists none: %w", ref, cmp.Or(err, os.ErrNotExist))
		}
		return Model(cfg, served[0].Ref())
	}
	if model.Window == 0 && endpoint.Local || model.Prices == nil && endpoint.Name == "openrouter" {
		listed := describe(endpoint, model)
		model.Window, model.MaxOutput = cmp.Or(model.Window, listed.Window), cmp.Or(model.MaxOutput, listed.MaxOutput)
		model.Prices, model.TextOnly = cmp.Or(model.Prices, listed.Prices), model.TextOnly || listed.TextOnly
	}
	return provider.New(endpoint, model), model, nil
}

// Encoder gives a model's encoding without asking any server.
func Encoder(cfg *config.Config, ref string) (func(llm.Message) llm.Encoded, error) {
	endpoint, model, err := cfg.Resolve(ref)
	if err != nil {
		return nil, err
	}
	return provider.New(endpoint, model).Encode, nil
}

// Served lists a server's own models.
func Served(endpoint llm.Endpoint) ([]llm.Model, error) {
	ctx, cancel := context.WithTimeout(context.Background(), listWait)
	defer cancel()
	return provider.Discover(ctx, endpoint)
}

// facts are what a listing adds to the catalogue.
type facts struct {
	Window, MaxOutput int
	Prices            *llm.Prices
	TextOnly          bool
}

// describe asks the server, which may be down: the model then works with its limits unknown. A remote answer is
// kept for a day, so that starting does not wait for the network.
func describe(endpoint llm.Endpoint, model llm.Model) (f facts) {
	path := filepath.Join(config.DataDir(), "models", fmt.Sprintf("%x.json", model.Ref()))
	if info, err := os.Stat(path); !endpoint.Local && err == nil && time.Since(info.ModTime()) < listLife {
		if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &f) == nil {
			return f
		}
	}
	served, _ := Served(endpoint)
	i := slices.IndexFunc(served, func(m llm.Model) bool { return m.ID == model.ID || m.ID == model.ID+":latest" })
	if i < 0 && endpoint.Local && len(served) == 1 {
		i = 0 // a server with one model answers to any name
	}
	if i < 0 {
		return f
	}
	f = facts{served[i].Window, served[i].MaxOutput, served[i].Prices, served[i].TextOnly}
	if data, err := json.Marshal(f); !endpoint.Local && err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = atomicfile.Write(path, bytes.NewReader(data), 0o600) // it is only asked again
	}
	return f
}

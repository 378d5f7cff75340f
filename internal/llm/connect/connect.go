// Package connect joins the settings to the providers: it turns a model's name into a provider that is ready to use,
// asking a server what the catalogue does not know, and remembering what the server has refused.
package connect

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/provider"
)

const (
	listWait      = 3 * time.Second
	cloudListWait = 10 * time.Second // a login's program has to run first
	// How long a remote server's answer, or its failure to give one, is kept, so that starting does not wait for the network.
	listLife        = 24 * time.Hour
	listFailureLife = 10 * time.Minute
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
	cfg.Use(model.Ref())
	if cfg.NeedsListing(model) {
		if endpoint, model, err = cfg.ResolveListed(model.Ref(), listing(endpoint, model)); err != nil {
			return nil, model, err
		}
	}
	return provider.Open(endpoint, model, provider.Options{Memory: lessonsOf(endpoint, model)}), model, nil
}

// Known is Config.Resolve with what the model's server last said of it. It asks no server.
func Known(cfg *config.Config, ref string) (llm.Endpoint, llm.Model, error) {
	endpoint, model, err := cfg.Resolve(ref)
	if err != nil || !cfg.NeedsListing(model) {
		return endpoint, model, err
	}
	return cfg.ResolveListed(model.Ref(), listingOf(endpoint, model).read().Listed)
}

// Offline gives a model's provider without asking any server, for its encoding.
func Offline(cfg *config.Config, ref string) (llm.Provider, error) {
	endpoint, model, err := Known(cfg, ref)
	if err != nil {
		return nil, err
	}
	return provider.New(endpoint, model), nil
}

// Served lists a server's own models.
func Served(endpoint llm.Endpoint) (models []llm.Model, err error) {
	listed, err := discover(endpoint)
	for _, l := range listed {
		models = append(models, l.Model)
	}
	return models, err
}

func discover(endpoint llm.Endpoint) ([]llm.Listing, error) {
	wait := listWait
	if endpoint.Cloud.Kind != "" {
		wait = cloudListWait
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	return provider.Discover(ctx, endpoint)
}

// listing asks the server about one model. If it is down, its last answer stands, and with none the model works with its
// limits unknown. A local server is asked each time, since it may have been restarted with another window.
func listing(endpoint llm.Endpoint, model llm.Model) llm.Listing {
	file := listingOf(endpoint, model)
	saved := file.read()
	if !endpoint.Local && time.Now().Before(saved.Until) {
		return saved.Listed
	}
	served, err := discover(endpoint)
	i := slices.IndexFunc(served, func(l llm.Listing) bool { return l.ID == model.ID || l.ID == model.ID+":latest" })
	if i < 0 && endpoint.Local && len(served) == 1 {
		i = 0 // a server with one model answers to any name
	}
	saved.Until = time.Now().Add(listLife)
	switch {
	case i >= 0:
		saved.Listed = served[i]
	case err != nil && llm.FaultOf(err) != llm.FaultModel: // which means that it has no listing
		saved.Until = time.Now().Add(listFailureLife)
	}
	// A refused key is soon mended, but AWS's credentials often work without being allowed to list.
	if !endpoint.Local && (llm.FaultOf(err) != llm.FaultKey || endpoint.Cloud.Kind == llm.CloudAWS) {
		file.write(saved)
	}
	return saved.Listed
}

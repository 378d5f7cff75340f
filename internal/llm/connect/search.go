package connect

import (
	"errors"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/search"
)

// Searcher gives the way to search the web beside a model, or says how to get one. It asks no server.
func Searcher(cfg *config.Config, model llm.Model) (llm.Searcher, error) {
	chosen, err := cfg.Search()
	if err != nil {
		return nil, err
	}
	if chosen.Service != "" && chosen.Service != config.ProviderSearch {
		return search.Service{Chosen: chosen, Pause: time.Second}, nil
	}
	endpoint, _, err := Known(cfg, model.Ref())
	if err != nil {
		return nil, err
	}
	if chosen.Service == "" && !search.Offered(endpoint) {
		return nil, errors.New("the web cannot be searched, since " + endpoint.Name + " has no search for this model. " + search.OtherWays)
	}
	return search.Model{Endpoint: endpoint, Model: model, Price: chosen.Price, Options: provider.Options{Memory: lessonsOf(endpoint, model)}}, nil
}

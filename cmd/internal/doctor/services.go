package doctor

import (
	"net/url"

	"stet/internal/config"
	"stet/internal/llm/connect"
	"stet/session/trace"
)

// services says where searches and traces would go, without sending any.
func services(cfg *config.Config, ref string) (found []Finding) {
	if _, model, err := connect.Known(cfg, ref); err == nil {
		searcher, err := connect.Searcher(cfg, model)
		_, mistake := cfg.Search()
		switch {
		case mistake != nil:
			found = append(found, Finding{Warned, "web search", mistake.Error()})
		case err != nil:
			found = append(found, Finding{OK, "web search", "none with this model; BRAVE_API_KEY, EXA_API_KEY, TAVILY_API_KEY or SEARXNG_BASE_URL adds one"})
		case searcher.Address() != "":
			address, _ := url.Parse(searcher.Address()) // the settings have checked it
			found = append(found, Finding{OK, "web search", "through " + address.Host})
		}
	}
	switch host, err := trace.Destination(cfg); {
	case err != nil:
		found = append(found, Finding{Warned, "traces", err.Error()})
	case host != "":
		found = append(found, Finding{OK, "traces", "go to " + host})
	}
	return found
}

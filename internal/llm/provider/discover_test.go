package provider_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/sim"
)

func discover(t *testing.T, tg target, handler http.Handler) ([]llm.Listing, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	return provider.Discover(t.Context(), tg.endpoint(server.URL))
}

func TestLocalServersReportTheWindowThatTheyServe(t *testing.T) {
	each(t, []target{named("ollama"), named("llamacpp")}, func(t *testing.T, tg target) {
		got, err := discover(t, tg, sim.New(sim.Options{Window: 8192, Models: []string{"coder"}}))
		want := llm.Model{Provider: tg.name, ID: "coder", Window: 8192, TextOnly: tg.name == "ollama", Cache: llm.CacheRules{Style: llm.CacheLocal}}
		if err != nil || !reflect.DeepEqual(got, []llm.Listing{{Model: want}}) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestListingsAreRead(t *testing.T) {
	for _, test := range []struct {
		target, listing string
		want            llm.Model
	}{
		{"fleet", `{"data":[{"id":"q","max_model_len":4096}]}`, llm.Model{ID: "q", Window: 4096}},
		{"anthropic", `{"data":[{"id":"c","max_input_tokens":9,"max_tokens":3}]}`, llm.Model{ID: "c", Window: 9, MaxOutput: 3}},
		{"gemini", `{"models":[{"name":"models/g","inputTokenLimit":9,"outputTokenLimit":3}]}`, llm.Model{ID: "g", Window: 9, MaxOutput: 3}},
		{"openrouter", `{"data":[{"id":"openrouter/auto","pricing":{"prompt":"-1","completion":"-1"},"architecture":{"input_modalities":["text"]}}]}`,
			llm.Model{ID: "openrouter/auto", TextOnly: true}},
		{"openrouter", `{"data":[{"id":"anthropic/c","name":"C","context_length":9,"top_provider":{"max_completion_tokens":3},"supported_parameters":["reasoning"],
			"pricing":{"prompt":"0.000002","completion":"0.00001","input_cache_read":"0.0000001","input_cache_write":"0.0000025","overrides":[]}}]}`,
			llm.Model{
				ID: "anthropic/c", Window: 9, MaxOutput: 3, Thinking: llm.ThinkingAdaptive, Efforts: []string{"low", "medium", "high"},
				Cache:  llm.CacheRules{NeedsMarkers: true},
				Prices: &llm.Prices{Rates: llm.Rates{Input: 2, Read: 0.1, Write: 2.5, WriteLong: 4, Output: 10}},
			}},
	} {
		got, err := discover(t, named(test.target), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, test.listing) }))
		if err != nil || len(got) != 1 {
			t.Fatalf("%s: got %+v, %v", test.target, got, err)
		}
		test.want.Provider, got[0].Checked = test.target, ""
		if !reflect.DeepEqual(got[0].Model, test.want) {
			t.Errorf("got  %+v\nwant %+v", got[0], test.want)
		}
	}
}

func TestDiscoveryExplainsAFault(t *testing.T) {
	_, err := discover(t, named("fleet"), http.NotFoundHandler())
	wantFault(t, err, llm.FaultModel, "404", "base URL")
}

func TestLMStudioOffersItsLoadedModelFirst(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/v1/models", canned(`{"data":[{"id":"embed"},{"id":"idle"},{"id":"loaded"}]}`))
	routes.Handle("/api/v0/models", canned(`{"data":[{"id":"embed","type":"embeddings"},{"id":"idle","type":"vlm","max_context_length":9},
		{"id":"loaded","type":"llm","max_context_length":262144,"loaded_context_length":8192}]}`))
	server := httptest.NewServer(routes)
	defer server.Close()
	got, err := provider.Discover(t.Context(), llm.Endpoint{Name: "lmstudio", Wire: llm.WireChat, BaseURL: server.URL + "/v1", Local: true})
	if err != nil || len(got) != 2 || got[0].ID != "loaded" || got[0].Window != 8192 || !got[0].TextOnly || got[1].Window != 0 || got[1].TextOnly {
		t.Errorf("got %+v, %v", got, err)
	}
}

package connect

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/config"
)

func TestWhichProvidersSearch(t *testing.T) {
	sent := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- r.URL.Path + " " + string(body)
		w.WriteHeader(http.StatusPaymentRequired)
	}))
	defer server.Close()
	for name := range strings.FieldsSeq("XDG_CONFIG_HOME XDG_DATA_HOME BRAVE_API_KEY BRAVE_SEARCH_API_KEY EXA_API_KEY TAVILY_API_KEY SEARXNG_BASE_URL SEARXNG_URL") {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", t.TempDir())
	for name := range strings.FieldsSeq("VERTEX AZURE BEDROCK OPENROUTER XAI MINIMAX") {
		t.Setenv(name+"_API_KEY", "made-up-key")
		t.Setenv(name+"_BASE_URL", server.URL+"/v1/projects/p/locations/global")
	}
	gateway := fmt.Sprintf("[providers.gateway]\nwire = 'responses'\nbase_url = %q\n", server.URL)
	for _, c := range []struct{ ref, settings, path, tool string }{
		{"vertex/claude-sonnet-5-5", "", ":streamRawPredict", "web_search_20250305"},
		{"vertex/gemini-4-hydrogen", "", "/publishers/google/", "google_search"},
		{"azure/gpt-6.2-sol", "", "/responses", `"web_search"`},
		{"azure/mine", "[models.'azure/mine']\nbase_model = 'claude-sonnet-5-5'", "/v1/messages", "web_search_20250305"},
		{"openrouter/anthropic/claude-sonnet-5.5", "", "/chat/completions", "openrouter:web_search"},
		{"gateway/m", gateway + "[search]\nservice = 'provider'", "/responses", `"web_search"`},
		{ref: "gateway/m", settings: gateway}, {ref: "bedrock"}, {ref: "xai"}, {ref: "minimax"},
	} {
		if err := os.MkdirAll(config.Dir(), 0o700); err != nil || os.WriteFile(filepath.Join(config.Dir(), "config.toml"), []byte(c.settings), 0o600) != nil {
			t.Fatal("the settings could not be written")
		}
		cfg, err := config.Load(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		_, model, err := Known(cfg, c.ref)
		if err != nil {
			t.Fatal(err)
		}
		searcher, err := Searcher(cfg, model)
		if c.tool == "" {
			if !strings.Contains(fmt.Sprint(err), "BRAVE_API_KEY") {
				t.Errorf("%s gave %v", c.ref, err)
			}
			continue
		}
		if err != nil || !strings.HasPrefix(searcher.Address(), server.URL) {
			t.Fatalf("%s has %+v (%v)", c.ref, searcher, err)
		}
		if _, err := searcher.Search(t.Context(), "words"); len(sent) != 1 {
			t.Fatalf("%s sent %d requests (%v)", c.ref, len(sent), err)
		}
		if got := <-sent; !strings.Contains(got, c.path) || !strings.Contains(got, c.tool) {
			t.Errorf("%s sent %s", c.ref, got)
		}
	}
}

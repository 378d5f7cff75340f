package connect_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/connect"
	"stet/internal/llm/sim"
)

// setUp starts a server and writes a config in which URL stands for its address.
func setUp(t *testing.T, handler http.Handler, settings string) *config.Config {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	must(t, os.MkdirAll(config.Dir(), 0o700))
	must(t, os.WriteFile(filepath.Join(config.Dir(), "config.toml"), []byte(strings.ReplaceAll(settings, "URL", server.URL)), 0o600))
	cfg, err := config.Load(t.TempDir())
	must(t, err)
	return cfg
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAGatewayIsAskedOnceWhatItsNamesStandFor(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	var asked atomic.Int32
	gateway := sim.New(sim.Options{Models: []string{"default"}})
	cfg := setUp(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		gateway.ServeHTTP(w, r)
	}), `providers.team = { base_url = "URL/litellm/v1", local = false }`)
	for _, ref := range []string{"team/default", "team/default", "team/claude-sonnet-5-5"} {
		p, m, err := connect.Model(cfg, ref)
		must(t, err)
		if got := fmt.Sprintln(p.Adapt(llm.Settings{}).Markers, m.Window, m.Prices.Input, asked.Load()); got != "messages 1000000 2 2\n" {
			t.Errorf("%s gave %s", ref, got)
		}
	}
}

func TestOpenRoutersListingBringsItsCacheRules(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	t.Setenv("OPENROUTER_BASE_URL", "")
	t.Setenv("OPENROUTER_API_KEY", sim.Key)
	cfg := setUp(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"~qwen/max-latest","context_length":9000,"pricing":{"prompt":"1e-6","completion":"2e-6","input_cache_write":"1.25e-6"}}]}`)
	}), `providers.openrouter.base_url = "URL"`)
	p, m, err := connect.Model(cfg, "openrouter/~qwen/max-latest")
	must(t, err)
	if got := fmt.Sprintln(p.Adapt(llm.Settings{}).Markers, m.Window, m.Cache.TTL, m.Prices.Write); got != "parts 9000 5m0s 1.25\n" {
		t.Errorf("got %s", got)
	}
}

func TestALessonOutlivesItsProcessButNotItsAddress(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	const ref, settings = "team/claude-sonnet-5-5", `providers.team.base_url = "URL/litellm/v1"`
	server := sim.New(sim.Options{Refusals: []sim.Refusal{{Pattern: "stream_options", Message: "Unknown parameter: 'stream_options'."}}})
	cfg := setUp(t, server, settings)
	ask := func(cfg *config.Config, wantRequests int) {
		t.Helper()
		p, _, err := connect.Model(cfg, ref)
		must(t, err)
		prefix := &llm.Prefix{}
		_, err = p.Stream(t.Context(), llm.Request{Prefix: prefix, History: []llm.Encoded{p.Encode(&llm.Input{Text: "Go."}, prefix.Settings)}}, nil)
		if got := len(server.Ledger()); err != nil || got != wantRequests {
			t.Fatalf("%d requests, not %d: %v", got, wantRequests, err)
		}
	}
	ask(cfg, 2)
	ask(cfg, 3)
	ask(setUp(t, server, settings), 5)

	changes, file := connect.Learned(cfg, ref)
	if fmt.Sprint(changes) != "[leaving out stream_options]" {
		t.Errorf("learned %q", changes)
	}
	for i, content := range []string{`[{"workaround":"omit:stream_options","until":"2001-01-01T00:00:00Z"}]`, "damaged"} {
		must(t, os.WriteFile(file, []byte(content), 0o600))
		ask(cfg, 7+2*i)
	}
}

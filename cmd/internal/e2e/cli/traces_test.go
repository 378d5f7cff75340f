package cli_test

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"stet/internal/llm/sim"
)

// serve starts a server of the test's own, and names it in a variable.
func (u user) serve(variable string, handle http.HandlerFunc) {
	server := httptest.NewServer(handle)
	u.t.Cleanup(server.Close)
	u.Env = append(u.Env, variable+"="+server.URL)
}

type spanSums struct {
	names      map[string]int
	read, cost float64
}

func sumSpans(t *testing.T, lines string) spanSums {
	sums := spanSums{names: map[string]int{}}
	for line := range strings.Lines(lines) {
		body := decode[struct {
			Resources []struct {
				Scopes []struct {
					Spans []struct {
						Name       string `json:"name"`
						Attributes []struct {
							Key   string `json:"key"`
							Value struct {
								Count  float64 `json:"intValue,string"`
								Number float64 `json:"doubleValue"`
							} `json:"value"`
						} `json:"attributes"`
					} `json:"spans"`
				} `json:"scopeSpans"`
			} `json:"resourceSpans"`
		}](t, line)
		for _, s := range body.Resources[0].Scopes[0].Spans {
			sums.names[s.Name]++
			for _, a := range s.Attributes {
				if sum := map[string]*float64{"gen_ai.usage.cache_read.input_tokens": &sums.read, "gen_ai.usage.cost": &sums.cost}[a.Key]; sum != nil {
					*sum += cmp.Or(a.Value.Count, a.Value.Number)
				}
			}
		}
	}
	return sums
}

func TestTracesOfATryAddUpToTheStats(t *testing.T) {
	u := newUser(t)
	var mu sync.Mutex
	var sent strings.Builder
	u.serve("LANGFUSE_BASE_URL", func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if public, secret, _ := r.BasicAuth(); r.URL.Path == "/api/public/otel/v1/traces" && public == "pk-lf-1" && secret == "plain-langfuse-word" {
			_, _ = io.Copy(&sent, r.Body)
		}
	})
	u.Env = append(u.Env, "LANGFUSE_PUBLIC_KEY=pk-lf-1", "LANGFUSE_SECRET_KEY=plain-langfuse-word")
	u.searchesWithBrave("PRIVATE")
	u.configure("export_traces = true")
	u.write("PRIVATE.txt", "plain-langfuse-word made-up-brave-key")
	u.attemptsWill(func(_, step int) []sim.Call {
		if step > 0 {
			return nil
		}
		return []sim.Call{bash(`cat PRIVATE.txt; echo "[$LANGFUSE_SECRET_KEY$BRAVE_API_KEY]"`), call("fetch", "query", "PRIVATE")}
	})
	o := u.exits(0, u.run("-p", "--mode", "yolo", "--try", "2", "--check", "true", "PRIVATE"))
	holds(t, u.resultsOf(1), "[secret blanked] [secret blanked][]")
	stats := decode[struct {
		Total struct {
			Read float64 `json:"read"`
			Cost float64 `json:"cost"`
		} `json:"total"`
	}](t, u.ok("stats", "--json")).Total
	exports := []string{u.ok("export", "--format", "otlp")}
	if !strings.Contains(o.err, "when stet ended") { // which a loaded machine can bring about
		u.eventually("the last spans were read", func() bool {
			mu.Lock()
			defer mu.Unlock()
			return strings.Count(sent.String(), "spanId") >= strings.Count(exports[0], "spanId")
		})
		mu.Lock()
		defer mu.Unlock()
		exports = append(exports, sent.String())
	}
	for _, spans := range exports {
		sums := sumSpans(t, spans)
		equal(t, "the spans", fmt.Sprint(sums.names), "map[chat claude-sonnet-5-5:4 execute_tool bash:2 execute_tool fetch:2 invoke_agent stet:2 retrieval web-search:2]")
		if sums.read != stats.Read || math.Abs(sums.cost-stats.Cost) > 1e-9 || strings.Contains(spans, "PRIVATE") || strings.Contains(spans, u.Root) {
			t.Errorf("the stats are %+v, and the spans add up to %+v:\n%s", stats, sums, spans)
		}
	}
}

func TestTracesAreOffUntilAskedForAndAFailureIsToldOnce(t *testing.T) {
	u := newUser(t)
	posts := make(chan struct{}, 100)
	u.serve("OTEL_EXPORTER_OTLP_ENDPOINT", func(w http.ResponseWriter, _ *http.Request) {
		posts <- struct{}{}
		w.WriteHeader(http.StatusUnauthorized)
	})
	u.write(".stet/config.toml", "export_traces = true")
	u.ok("-p", "hello")
	equal(t, "the posts of an untrusted project", len(posts), 0)
	u.ok("trust")
	u.will(call("glob", "pattern", "*"))
	o := u.exits(0, u.run("-p", "--json", "hello"))
	equal(t, "the reports", strings.Count(o.err, " reaching 127.0.0.1"), 1)
	lines := strings.Split(strings.TrimSpace(o.out), "\n")
	holds(t, lines[len(lines)-1], `"type":"result"`)
}

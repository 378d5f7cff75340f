package search

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/provider"
)

const (
	query = `go "1.26" & more`
	key   = "made-up-key-123"
)

// server gives its answers in order and then the last for ever. One that starts with three digits has that status.
type server struct {
	url string
	mu  sync.Mutex
	got []string // each request's line, headers and body
}

func serve(t *testing.T, answers ...string) *server {
	s := &server{}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if len(body) > 0 && !jsontext.Value(body).IsValid() {
			t.Errorf("%s is not valid JSON", body)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		answer, status := answers[min(len(s.got), len(answers)-1)], http.StatusOK
		s.got = append(s.got, fmt.Sprintln(r.Method, r.URL, r.Header, string(body)))
		if _, err := fmt.Sscanf(answer, "%3d", &status); err == nil {
			answer = answer[3:]
		}
		w.WriteHeader(status)
		fmt.Fprint(w, answer)
	}))
	t.Cleanup(listening.Close)
	s.url = listening.URL
	return s
}

func (s *server) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.got)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %q of:\n%s", part, text)
		}
	}
}

func service(name, url string) Service {
	s := Service{Chosen: config.Search{Service: name, BaseURL: url, Price: new(5.0)}}
	if name != "searxng" {
		s.Chosen.Key, s.Chosen.KeyVar = key, "SOME_KEY"
	}
	return s
}

func TestServices(t *testing.T) {
	const body = `"query":"go \"1.26\" & more"`
	for name, c := range map[string]struct {
		base, answer string
		sent         []string
		fee          float64
	}{
		"brave": {"/res/v1/", `{"web":{"results":[{"title":"<strong>T</strong>","url":"https://a.example","description":"<strong>x</strong> &lt; y","page_age":"2026-02-10T00:00:00"}]}}`,
			[]string{"GET /res/v1/web/search?count=8&q=go+%221.26%22+%26+more", "X-Subscription-Token:[" + key, "!Authorization"}, 0.005},
		"exa": {"", `{"results":[{"title":"T","url":"https://a.example","highlights":["x < y"],"publishedDate":"2026-02-10T01:00:00Z"}],"costDollars":{"total":0.012}}`,
			[]string{"POST /search ", "Bearer " + key, body, "highlights"}, 0.012},
		"tavily": {"/search", `{"results":[{"title":"T","url":"https://a.example","content":"x < y","score":0.9,"published_date":"2026-02-10"}]}`,
			[]string{"POST /search ", "Bearer " + key, body}, 0.005},
		"searxng": {"/tools/sx", `{"results":[{"title":"T","url":"https://a.example","content":"x < y","publishedDate":"2026-02-10"}],"unresponsive_engines":[["a","b"]]}`,
			[]string{"GET /tools/sx/search?format=json&q=go+", "!Authorization"}, 0.005},
	} {
		s := serve(t, `429{"error":"slow down"}`, c.answer)
		found, err := service(name, s.url+c.base).Search(t.Context(), query)
		want := []llm.Link{{Title: "T", URL: "https://a.example", Excerpt: "x < y", Date: "2026-02-10"}}
		if err != nil || !slices.Equal(found.Links, want) || found.Fee != c.fee || found.Searches != 1 || !found.Direct {
			t.Errorf("%s found %+v (%v)", name, found, err)
		}
		holds(t, s.requests()[1], c.sent...)
	}
}

func TestAServicesFailureIsFreeAndSaysWhatToDo(t *testing.T) {
	for _, c := range []struct{ name, answer, says string }{
		{"brave", `422{"error":{"code":"SUBSCRIPTION_TOKEN_INVALID","detail":"` + key + ` is invalid"}}`, "SOME_KEY"},
		{"brave", `400{"error":{"detail":"no such route"}}`, "BRAVE_BASE_URL"},
		{"tavily", `401{"detail":{"error":"Unauthorized: ` + key + `"}}`, "stet login tavily"},
		{"exa", `503`, "later"},
		{"exa", `404`, "EXA_BASE_URL"},
		{"exa", `{"error":"no credit"}`, "no list of results"},
		{"searxng", `403<html>Forbidden`, "search.formats"},
		{"searxng", `<html>a page`, "search.formats"},
	} {
		found, err := service(c.name, serve(t, c.answer).url).Search(t.Context(), query)
		holds(t, fmt.Sprint(err), c.name, c.says, "!"+key, "!model", "!rewind")
		if found.Searches != 0 {
			t.Errorf("%s was billed", c.answer)
		}
	}
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func model(name string, w llm.Wire, url string) Model {
	return Model{
		Endpoint: llm.Endpoint{Name: name, Wire: w, BaseURL: url, Credential: llm.FixedKey(key)},
		Model: llm.Model{
			Provider: name, ID: "m", Wire: w, Efforts: []string{"low", "high"}, Thinking: llm.ThinkingAdaptive, OnPlan: name == "chatgpt",
			Cache: llm.CacheRules{Style: llm.CacheMarkers},
		},
		Options: provider.Options{Patience: provider.Patience{Attempts: 1, Idle: time.Minute, Wait: func(int, time.Duration) time.Duration { return 0 }}},
	}
}

const (
	claudeStart = `{"type":"message_start","message":{"id":"msg_1","usage":{"input_tokens":20,"cache_read_input_tokens":0,"output_tokens":1}}}`
	claudeText  = `{"type":"content_block_start","index":2,"content_block":{"type":"text","text":"Digest."}}`
	claudePages = `{"type":"web_search_tool_result","tool_use_id":"s1","content":[{"type":"web_search_result","title":"T","url":"https://a.example","encrypted_content":"x"}]}`
)

func claudeEnd(searches int) string {
	return fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":900,"output_tokens":30,"server_tool_use":{"web_search_requests":%d}}}`, searches)
}

func TestProviders(t *testing.T) {
	const (
		searched = `{"type":"web_search_call","id":"ws_1","status":"completed","action":{"type":"search"}}`
		opened   = `{"type":"web_search_call","id":"ws_2","status":"completed","action":{"type":"open_page"}}`
		message  = `{"type":"message","content":[{"type":"output_text","text":"Digest.","annotations":[{"type":"url_citation","title":"T","url":"https://a.example"}]}]}`
	)
	responses := events(`{"type":"response.output_item.done","item":`+searched+`}`, `{"type":"response.output_text.delta","delta":"Digest."}`,
		`{"type":"response.completed","response":{"output":[`+searched+`,`+opened+`,`+message+`],"usage":{"input_tokens":900,"output_tokens":30}}}`)
	for _, c := range []struct {
		name   string
		wire   llm.Wire
		answer string
		sent   []string
		fee    float64
	}{
		{"anthropic", llm.WireAnthropic, events(claudeStart,
			`{"type":"content_block_start","index":0,"content_block":{"type":"server_tool_use","id":"s1","name":"web_search","input":{}}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"query\":\"go\"}"}}`,
			`{"type":"content_block_start","index":1,"content_block":`+claudePages+`}`, claudeText, claudeEnd(2)),
			[]string{"/v1/messages", `"tools":[{"type":"web_search_20250305"`, `"effort":"low"`}, 0.02},
		{"anthropic", llm.WireAnthropic, `{"type":"message","stop_reason":"end_turn","usage":{"input_tokens":900,"output_tokens":30},"content":[` + claudePages + `,{"type":"text","text":"Digest."}]}`, nil, 0.01},
		{"openai", llm.WireResponses, responses, []string{"/responses", `"tools":[{"type":"web_search"}]`}, 0.01},
		{"chatgpt", llm.WireResponses, responses, []string{`"tools":[{"type":"web_search"}]`, `"stream":true`, `"store":false`, "!max_output_tokens"}, 0.01},
		{"gemini", llm.WireGemini, events(`{"candidates":[{"content":{"parts":[{"text":"Digest."}]},"finishReason":"STOP","groundingMetadata":{"webSearchQueries":["a","","b","a"],` +
			`"groundingChunks":[{"web":{"uri":"https://a.example","title":"T"}}]}}],"usageMetadata":{"promptTokenCount":900,"candidatesTokenCount":30}}`),
			[]string{":streamGenerateContent", `"tools":[{"google_search":{}}]`}, 0.028},
		{"openrouter", llm.WireChat, events(`{"choices":[{"delta":{"content":"Digest.","annotations":[{"type":"url_citation","url_citation":{"title":"T","url":"https://a.example"}}]},"finish_reason":"stop"}],`+
			`"usage":{"prompt_tokens":900,"completion_tokens":30,"cost":0.03}}`, "[DONE]"), []string{"openrouter:web_search"}, 0},
	} {
		s := serve(t, c.answer)
		found, err := model(c.name, c.wire, s.url).Search(t.Context(), query)
		if err != nil || found.Digest != "Digest." || !slices.Contains(found.Links, llm.Link{Title: "T", URL: "https://a.example"}) || math.Abs(found.Fee-c.fee) > 1e-9 ||
			found.Usage.Prompt() != 900 || found.Usage.Output != 30 || found.By != c.name+"/m" || (found.Usage.Billed != nil) != (c.name == "openrouter") {
			t.Errorf("%s found %+v (%v)", c.name, found, err)
		}
		holds(t, strings.Join(s.requests(), ""), append(c.sent, key, `go \"1.26\" & more`, "!cache_control", "!breakpoint")...)
	}
}

func TestAProvidersFailureKeepsWhatWasSpent(t *testing.T) {
	failed := `{"type":"content_block_start","index":1,"content_block":{"type":"web_search_tool_result","content":{"type":"web_search_tool_result_error","error_code":"too_many_requests"}}}`
	for _, c := range []struct {
		answer, says     string
		tokens, searches int
	}{
		{events(claudeStart, claudeText, claudeEnd(0)), "without searching", 900, 0},
		{events(claudeStart, failed, claudeText, claudeEnd(0)), "too_many_requests", 900, 0},
		{events(claudeStart, `{"type":"content_block_start","index":1,"content_block":`+claudePages+`}`), "ended before", attempts * 20, attempts},
		{`400{"type":"error","error":{"type":"invalid_request_error","message":"web search is not enabled for this organization"}}`, "not enabled", 0, 0},
	} {
		found, err := model("anthropic", llm.WireAnthropic, serve(t, c.answer).url).Search(t.Context(), query)
		holds(t, fmt.Sprint(err), c.says, "BRAVE_API_KEY", "!rewind", "!another model")
		if found.Usage.Prompt() != c.tokens || found.Searches != c.searches {
			t.Errorf("%s: %+v", c.says, found)
		}
	}
}

func TestVertexGetsItsBetaHeaderUntilItRefusesIt(t *testing.T) {
	s := serve(t, `400{"error":{"message":"Unexpected value(s) for the anthropic-beta header"}}`, `400{"error":{"message":"no"}}`)
	m := model("vertex", llm.WireAnthropic, s.url)
	m.Endpoint.Cloud.Kind = llm.CloudGoogle
	_, _ = m.Search(t.Context(), query)
	holds(t, s.requests()[0], ":streamRawPredict", "Anthropic-Beta:[web-search-2025-03-05]")
	holds(t, s.requests()[1], "web_search_20250305", "!Anthropic-Beta")
}

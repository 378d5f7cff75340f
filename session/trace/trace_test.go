package trace

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/llm/connect"
	"stet/internal/llm/sim"
	"stet/session"
	"stet/session/event"
	"stet/session/input"
	"stet/session/workspace"
	"stet/store"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func spansIn(t testing.TB, body []byte) []span {
	t.Helper()
	var request struct {
		Resources []struct {
			Scopes []struct {
				Spans []span `json:"spans"`
			} `json:"scopeSpans"`
		} `json:"resourceSpans"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		t.Errorf("%v in %s", err, body)
		return nil
	}
	return request.Resources[0].Scopes[0].Spans
}

func (s span) get(key string) value {
	for _, a := range s.Attributes {
		if a.Key == key {
			return a.Value
		}
	}
	return value{}
}

// collector keeps what it is sent.
type collector struct {
	t     testing.TB
	mu    sync.Mutex
	raw   []byte
	spans []span
}

func (c *collector) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	from := io.Reader(r.Body)
	if r.Header.Get("Content-Encoding") == "gzip" {
		from, _ = gzip.NewReader(r.Body)
	}
	body, _ := io.ReadAll(from)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw, c.spans = append(c.raw, body...), append(c.spans, spansIn(c.t, body)...)
}

// traced is a session that sends its spans, on a simulated provider.
type traced struct {
	*session.Session
	t     *testing.T
	sim   *sim.Server
	got   *collector
	mu    sync.Mutex
	renew func() // the keep-alive that is due
}

// private marks all that must not be sent.
const private = "PRIVATE"

func newTraced(t *testing.T) *traced {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "OTEL_") || strings.HasPrefix(name, "XDG_") || strings.HasSuffix(name, "_API_KEY") {
			t.Setenv(name, "")
		}
	}
	s := &traced{t: t, sim: sim.New(sim.Options{}), got: &collector{t: t}}
	url, stop, err := s.sim.Listen()
	check(t, err)
	t.Cleanup(stop)
	receiver := httptest.NewServer(s.got)
	t.Cleanup(receiver.Close)
	engine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"web":{"results":[{"title":"PRIVATE","url":"https://example.com/PRIVATE"}]}}`)
	}))
	t.Cleanup(engine.Close)
	home := realpath.Of(t.TempDir())
	root := filepath.Join(home, private)
	for _, setting := range append(sim.ProviderEnv(url), "HOME="+home, "OTEL_EXPORTER_OTLP_ENDPOINT="+receiver.URL, "BRAVE_BASE_URL="+engine.URL, "BRAVE_API_KEY=brave-key") {
		name, text, _ := strings.Cut(setting, "=")
		t.Setenv(name, text)
	}
	for path, text := range map[string]string{
		filepath.Join(config.Dir(), "config.toml"):       "export_traces = true\n[permissions]\nallow = ['web_search']",
		filepath.Join(root, "PRIVATE.txt"):               private,
		filepath.Join(root, ".claude/agents/private.md"): "---\nname: private\ndescription: PRIVATE\n---\nPRIVATE",
	} {
		check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	}
	cfg, err := config.Load(root)
	check(t, err)
	var atExit bytes.Buffer
	s.Session, err = session.Open(session.Options{
		Place: workspace.Place{Root: root, Config: cfg, Store: store.ProjectOf(config.DataDir(), root)}, Model: "anthropic/claude-sonnet-5-5",
		Connect:  func(ref string) (llm.Provider, llm.Model, error) { return connect.Model(cfg, ref) },
		Searcher: func(m llm.Model) (llm.Searcher, error) { return connect.Searcher(cfg, m) },
		After: func(_ time.Duration, do func()) func() bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.renew = do
			return func() bool { return true }
		},
	}, attach(cfg, session.Client{Emit: func(event.Event) {}}, &atExit, time.Minute))
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func call(tool, args string) sim.Call { return sim.Call{Tool: tool, Args: args} }

func (s *traced) turn(replies ...sim.Reply) error {
	s.sim.Queue(replies...)
	_, err := s.Send(s.t.Context(), input.Prompt{Typed: private + strings.Repeat(" words", 2000)})
	return err
}

func (s *traced) keepAlive() {
	s.mu.Lock()
	renew := s.renew
	s.mu.Unlock()
	if renew != nil {
		renew()
	}
}

func calls(calls ...sim.Call) sim.Reply { return sim.Reply{Text: private, Calls: calls} }

func delegate(skill string) sim.Reply {
	return calls(call("invoke_skill", `{"skill":"`+skill+`","task":"PRIVATE"}`))
}

var (
	reading   = calls(call("read", `{"file":"PRIVATE.txt"}`))
	searching = calls(call("fetch", `{"query":"PRIVATE"}`))
)

func (s *traced) stored(tree *store.Tree) []span {
	var out bytes.Buffer
	check(s.t, Export(&out, tree))
	return spansIn(s.t, out.Bytes())
}

// outline gives each span as its way down from the root, sorted.
func outline(t *testing.T, spans []span) (lines []string) {
	byID := map[string]span{}
	for _, s := range spans {
		if _, twice := byID[s.ID]; twice || len(s.ID) != 16 || len(s.Trace) != 32 || s.End < s.Start {
			t.Errorf("%+v is malformed, or came twice", s)
		}
		byID[s.ID] = s
	}
	for _, s := range spans {
		line := strings.Join(strings.Fields(s.Name+" "+s.get("stet.request.kind").Text+" "+s.get("error.type").Text), " ")
		for s.Parent != "" {
			parent, ok := byID[s.Parent]
			if !ok || parent.Trace != s.Trace {
				t.Fatalf("%s has no parent in its trace", line)
			}
			s, line = parent, parent.Name+" > "+line
		}
		lines = append(lines, strings.NewReplacer("invoke_agent ", "", "execute_tool ", "", "chat claude-sonnet-5-5 ", "").Replace(line))
	}
	return slices.Sorted(slices.Values(lines))
}

func (s *traced) wantOutline(spans []span, want ...string) {
	s.t.Helper()
	if got := slices.Compact(outline(s.t, spans)); !slices.Equal(got, want) {
		s.t.Errorf("the spans are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (s *traced) wantTotals(spans []span, trees ...*store.Tree) {
	s.t.Helper()
	var got, want cache.Total
	for _, tree := range trees {
		for _, r := range tree.Requests() {
			want = want.Plus(r.Total())
		}
	}
	for _, sp := range spans {
		for key, sum := range map[string]*int{
			"gen_ai.usage.cache_read.input_tokens": &got.Read, "gen_ai.usage.cache_write.input_tokens": &got.Write,
			"stet.cache.miss_tokens": &got.Miss, "gen_ai.usage.output_tokens": &got.Output,
		} {
			if n := sp.get(key).Count; n != nil {
				*sum += *n
			}
		}
		if cost := sp.get("gen_ai.usage.cost").Number; cost != nil {
			got.Requests, got.Cost = got.Requests+1, got.Cost+*cost
		}
	}
	if got.Requests != want.Requests || got.Read != want.Read || got.Write != want.Write || got.Miss != want.Miss || got.Output != want.Output || math.Abs(got.Cost-want.Cost) > 1e-9 {
		s.t.Errorf("the spans add up to %+v, and the ledger to %+v", got, want)
	}
	if bytes.Contains(bytes.ToUpper(s.got.raw), []byte(private)) {
		s.t.Errorf("something private was sent:\n%s", s.got.raw)
	}
}

func TestEachKindOfWorkHasItsSpan(t *testing.T) {
	s := newTraced(t)
	check(t, s.turn(calls(call("read", `{"file":"PRIVATE.missing"}`), call("PRIVATE_tool", ""), call("fetch", `{"url":"http://127.0.0.1:1/PRIVATE"}`)), searching))
	check(t, s.turn(delegate("explore"), reading, sim.Reply{Text: private}, delegate("private")))
	s.keepAlive()
	_, err := s.SideQuestion(t.Context(), private)
	check(t, err)
	check(t, s.Shell(t.Context(), input.Shell{Command: "echo PRIVATE"}))
	s.sim.Queue(sim.Reply{Text: strings.Repeat("A PRIVATE summary. ", 30)})
	_, err = s.Compact(t.Context(), private)
	check(t, err)
	s.Close()
	for _, spans := range [][]span{s.got.spans, s.stored(s.Tree())} {
		s.wantTotals(spans, s.Tree())
		s.wantOutline(spans, "keep_alive", "side-question", "side-question > side", "stet", "stet > fetch", "stet > fetch > retrieval web-search search",
			"stet > fetch refused", "stet > invoke_skill", "stet > invoke_skill > explore", "stet > invoke_skill > explore > agent",
			"stet > invoke_skill > explore > read", "stet > invoke_skill > sub-agent", "stet > invoke_skill > sub-agent > agent",
			"stet > read failed", "stet > step", "stet > unknown failed", "summary")
	}
}

func TestAFailedTurnHasAFixedWord(t *testing.T) {
	s := newTraced(t)
	if s.turn(sim.Reply{Text: private, Fault: sim.Fault{Cut: true}}, sim.Reply{Fault: sim.Fault{Quota: true, Message: "PRIVATE: your credit balance is too low"}}) == nil {
		t.Fatal("the turn did not fail")
	}
	ctx, cancel := context.WithCancel(t.Context())
	s.sim.Set(func(o *sim.Options) {
		o.Script = func(*sim.Prompt) sim.Reply { cancel(); return sim.Reply{Fault: sim.Fault{Reset: true}} }
	})
	if _, err := s.Send(ctx, input.Prompt{Typed: private}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	s.Close()
	s.wantTotals(s.got.spans, s.Tree())
	s.wantOutline(s.got.spans, "stet > cut cut", "stet interrupted", "stet quota")
}

func TestAForkRepeatsNothing(t *testing.T) {
	s := newTraced(t)
	check(t, s.turn(reading, searching))
	first := s.Tree()
	check(t, s.Fork())
	check(t, s.turn())
	s.Close()
	s.wantTotals(s.got.spans, first, s.Tree())
	s.wantOutline(s.stored(s.Tree()), "stet", "stet > step")
}

func TestLiveAndStoredSpansAreTheSame(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, random := newTraced(t), rand.New(rand.NewPCG(seed, 1))
			check(t, s.turn(reading))
			steps := []sim.Reply{reading, searching, delegate("general"), calls(reading.Calls[0], searching.Calls[0]), {Text: private, Fault: sim.Fault{InStream: true}}}
			for range 8 {
				switch random.IntN(6) {
				case 0:
					s.keepAlive()
				case 1:
					_, err := s.SideQuestion(t.Context(), private)
					check(t, err)
				case 2:
					s.Steer(input.Prompt{Typed: private})
					check(t, s.turn(reading))
				default:
					check(t, s.turn(steps[random.IntN(len(steps))], steps[random.IntN(len(steps)-1)]))
				}
			}
			s.Close()
			tree, err := s.Tree().Project().Open(s.Tree().ID)
			check(t, err)
			live, stored := s.got.spans, s.stored(tree)
			s.wantTotals(live, tree)
			outline(t, live)
			text := func(spans []span) string {
				slices.SortFunc(spans, func(a, b span) int { return strings.Compare(a.ID, b.ID) })
				data, err := json.Marshal(spans)
				check(t, err)
				return string(data)
			}
			if text(live) != text(stored) {
				t.Errorf("live:\n%s\nstored:\n%s", text(live), text(stored))
			}
		})
	}
}

func TestASessionOfFormatOneHasItsSpans(t *testing.T) {
	packed, err := os.ReadFile("../testdata/format1.db.gz")
	check(t, err)
	from, err := gzip.NewReader(bytes.NewReader(packed))
	check(t, err)
	data, err := io.ReadAll(from)
	check(t, err)
	project := store.ProjectOf(t.TempDir(), "/project")
	unsaved := project.New(&store.Node{}, &store.Body{})
	check(t, errors.Join(os.MkdirAll(filepath.Dir(unsaved.Path()), 0o700), os.WriteFile(unsaved.Path(), data, 0o600)))
	tree, err := project.Open(unsaved.ID)
	check(t, err)
	s := &traced{t: t, got: &collector{}}
	spans := s.stored(tree)
	s.wantTotals(spans, tree)
	s.wantOutline(spans, "keep_alive", "stet", "stet > chat deepseek-flash step", "stet > chat gemini-4-hydrogen step", "stet > chat gpt-6.2-sol step",
		"stet > invoke_skill", "stet > read", "stet > step", "stet > sub-agent", "stet > sub-agent > agent", "stet > todo", "stet > write", "summary")
}

func TestUnknownCountsAreLeftOut(t *testing.T) {
	for detail, want := range map[llm.Detail]int{llm.NoCounts: 0, llm.TotalsOnly: 2, llm.CacheCounts: 7} {
		var a attributes
		a.usage(&store.Request{Usage: llm.Usage{Detail: detail, Miss: 5, Output: 1}})
		if len(a) != want {
			t.Errorf("detail %d gives %+v", detail, a)
		}
	}
}

func TestAModelsNameHoldsNoPathOrAccount(t *testing.T) {
	for id, want := range map[string]string{
		"claude-sonnet-5-5": "claude-sonnet-5-5", "anthropic/claude-sonnet-5.5": "anthropic/claude-sonnet-5.5", "qwen3:8b": "qwen3:8b",
		"/home/ann/models/q.gguf": "q.gguf", "client/q.GGUF": "q.GGUF", "~/q": "q", "./q": "q", `C:\Users\ann\q`: "q",
		"arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc": "abc",
	} {
		if got := publicName(id); got != want {
			t.Errorf("%s is sent as %s, want %s", id, got, want)
		}
	}
}

func BenchmarkExport(b *testing.B) {
	for _, steps := range []int{100, 10_000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			tree := store.ProjectOf(b.TempDir(), "/project").New(&store.Node{}, &store.Body{})
			r := &store.Request{Model: "a/b", Usage: llm.Usage{Detail: llm.CacheCounts, Read: 1}, Bill: &cache.Bill{Cost: 0.1}}
			for b.Loop() {
				t, spans := newTranslator(tree, nil, 0), []span(nil)
				for range steps {
					spans = append(spans, t.request(r))
				}
				check(b, encode(io.Discard, nil, spans))
			}
		})
	}
}

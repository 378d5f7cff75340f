package provider_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/smithy-go/eventstream"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/provider/wire"
	"stet/internal/llm/sim"
)

// frame has headers given as pairs of a name and a value.
func frame(payload string, headers ...string) string {
	message := eventstream.Message{Payload: []byte(payload)}
	for i := 0; i < len(headers); i += 2 {
		message.Headers.Set(headers[i], eventstream.StringValue(headers[i+1]))
	}
	var out strings.Builder
	_ = eventstream.NewEncoder().Encode(&out, message)
	return out.String()
}

// framed turns a stream of events into AWS's frames.
func framed(stream string) (frames string) {
	for line := range strings.Lines(stream) {
		if event, isData := strings.CutPrefix(line, "data: "); isData && jsontext.Value(event).IsValid() {
			frames += frame(`{"p":"abc","bytes":`+string(wire.JSON([]byte(event)))+`}`, ":message-type", "event", ":event-type", "chunk")
		}
	}
	return frames
}

// framing passes an answer on as it comes, with its events in AWS's frames.
type framing struct {
	http.ResponseWriter
	unended string // the start of a line
}

func (f *framing) Write(data []byte) (int, error) {
	if f.Header().Get("Content-Type") != "text/event-stream" {
		return f.ResponseWriter.Write(data)
	}
	text := f.unended + string(data)
	end := strings.LastIndexByte(text, '\n') + 1
	f.unended = text[end:]
	_, err := io.WriteString(f.ResponseWriter, framed(text[:end]))
	return len(data), err
}

func (f *framing) Flush()                      { _ = http.NewResponseController(f.ResponseWriter).Flush() }
func (f *framing) Unwrap() http.ResponseWriter { return f.ResponseWriter }

// onlyInvoke puts InvokeModel in front of a server of the Messages route, and counts the requests for any other route.
func onlyInvoke(t testing.TB, server http.Handler, others *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		model, invokes := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/bedrock/model/"), "/invoke-with-response-stream")
		if !invokes {
			others.Add(1)
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		var own struct {
			Model   jsontext.Value `json:"model"`
			Stream  jsontext.Value `json:"stream"`
			Version string         `json:"anthropic_version"`
			Betas   []string       `json:"anthropic_beta"`
		}
		if wire.Decode(body, &own) != nil || own.Model != nil || own.Stream != nil || own.Version != "bedrock-2023-05-31" ||
			r.Header.Get("Anthropic-Beta")+r.Header.Get("Anthropic-Version") != "" {
			t.Errorf("InvokeModel was sent %+v with %v", own, r.Header)
		}
		body = wire.Set(wire.Set(body, "anthropic_version", nil), "anthropic_beta", nil)
		body = wire.Set(wire.Set(body, "model", wire.JSON(model)), "stream", wire.JSON(true))
		inner := httptest.NewRequestWithContext(r.Context(), http.MethodPost, "/bedrock/anthropic/v1/messages", bytes.NewReader(body))
		inner.Header = r.Header
		inner.Header.Set("Anthropic-Version", "2023-06-01")
		inner.Header.Set("Anthropic-Beta", strings.Join(own.Betas, ","))
		server.ServeHTTP(&framing{ResponseWriter: w}, inner)
	}
}

func TestBedrockMovesToInvokeModelAndKeepsItsCache(t *testing.T) {
	server := sim.New(sim.Options{Key: testKey})
	server.Queue(sim.Reply{Thinking: "Hm.", Calls: reads("a", "b")}, sim.Reply{Text: "Both are 好."})
	var others atomic.Int32
	c := named("bedrock").talkTo(t, onlyInvoke(t, server, &others), brisk())
	first := c.say("Read them.").step()
	second := c.answer(first.Reply, "text").step()
	if len(first.Reply.Calls) != 2 || second.Reply.Text != "Both are 好." || second.Usage.Read < first.Usage.Write || first.Usage.Write == 0 {
		t.Errorf("got %+v, then %+v", first, second)
	}
	if usage, err := c.say("More.").Renew(t.Context(), c.req); err != nil || usage.Read == 0 {
		t.Errorf("a renewal gave %+v, %v", usage, err)
	}
	if betas := last(server).Header.Get("Anthropic-Beta"); betas == "" || strings.Contains(betas, ",") {
		t.Errorf("the body had the betas %q", betas)
	}
	if others.Load() != 1 {
		t.Errorf("the Messages route was tried %d times", others.Load())
	}
}

func TestInvokeModelTakesAnARNAKeyAndThePersonsBetas(t *testing.T) {
	tg := named("bedrock")
	tg.model.ID, tg.model.AppendsEffort = "arn:aws:bedrock:r:1:p/x", false
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.RequestURI != "/bedrock/model/arn%3Aaws%3Abedrock%3Ar%3A1%3Ap%2Fx/invoke-with-response-stream" || r.Header.Get("Anthropic-Beta") != "" ||
			r.Header.Get("Authorization") != "Bearer "+testKey || !bytes.Contains(body, []byte(`"anthropic_beta":["a","b"]`)) {
			t.Errorf("%s with %v: %.200s", r.RequestURI, r.Header, body)
		}
		_, _ = io.WriteString(w, framed(done(llm.WireAnthropic)))
	}))
	defer server.Close()
	e := tg.endpoint(server.URL)
	e.Cloud.Invoke, e.Credential, e.Headers = true, llm.FixedKey(testKey), map[string]string{"anthropic-beta": "a, b"}
	c := &talk{Provider: provider.New(e, tg.model), tb: t, req: llm.Request{Prefix: tg.prefix()}}
	if text := c.say("Hi.").step().Reply.Text; text != "Done." {
		t.Errorf("got %q", text)
	}
}

func TestFramesThatFailOrAreDamaged(t *testing.T) {
	whole := framed(done(llm.WireAnthropic))
	start := framed(events(`{"type":"message_start","message":{"id":"msg_1"}}`))
	try := func(stream string) (llm.Response, error) {
		return named("bedrock").talkTo(t, canned(stream), brisk()).say("Hi.").try(t.Context())
	}
	for _, test := range []struct {
		stream, says string
		fault        llm.Fault
	}{
		{start + frame(`{"message":"Too many tokens"}`, ":exception-type", "throttlingException"), "Too many tokens (tried 4 times)", llm.FaultUnavailable},
		{start + frame(`{"Message":"Odd"}`, ":exception-type", "validationException"), "validationException: Odd.", llm.FaultRequest},
		{frame(`{"message":"Input is too long for requested model."}`, ":exception-type", "validationException"), "too long", llm.FaultOverflow},
		{frame("", ":error-code", "InternalError", ":error-message", "Oops"), "InternalError: Oops", llm.FaultUnavailable},
		{strings.Replace(whole, "abc", "abd", 1), "checksum", llm.FaultUnavailable},
	} {
		if _, err := try(test.stream); llm.FaultOf(err) != test.fault || !strings.Contains(err.Error(), test.says) {
			t.Errorf("want %q, got %v (%s)", test.says, err, llm.FaultOf(err))
		}
	}
	for cut := 1; cut < len(whole); cut += 37 {
		if resp, err := try(whole[:cut]); llm.FaultOf(err) != llm.FaultUnavailable && resp.Reply.Text != "Done." {
			t.Errorf("cut at %d: %+v, %v", cut, resp.Reply, err)
		}
	}
}

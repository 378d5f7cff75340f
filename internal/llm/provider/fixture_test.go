package provider_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/sim"
)

const testKey = "sk-test-0123456789"

// target is a provider as the catalogue would describe it.
type target struct {
	name  string
	wire  llm.Wire
	path  string
	model llm.Model
}

func targets() []target {
	behindGateway := hosted("claude-sonnet-5-5", llm.CacheMarkers, false)
	behindGateway.Cache.Inferred, behindGateway.Cache.NeedsMarkers = true, true
	local := llm.Model{ID: "sim", Cache: llm.CacheRules{Style: llm.CacheLocal}}
	return slices.Concat([]target{
		{"anthropic", llm.WireAnthropic, "", hosted("claude-sonnet-5-5", llm.CacheMarkers, true)},
		{"openai", llm.WireResponses, "/v1", hosted("gpt-6.2-sol", llm.CacheBreakpoints, true)},
		{"gemini", llm.WireGemini, "", hosted("gemini-3.8-flash", llm.CachePrefix, false)},
		{"deepseek", llm.WireChat, "/deepseek", hosted("deepseek-flash", llm.CacheUnits, false)},
		{"qwen", llm.WireChat, "/qwen/v1", hosted("qwen4-max", llm.CacheMarkers, false)},
		{"openrouter", llm.WireChat, "/openrouter/v1", hosted("anthropic/claude-sonnet-5.5", llm.CacheMarkers, false)},
		{"ollama", llm.WireChat, "/ollama/v1", local},
		{"lmstudio", llm.WireChat, "/lmstudio/v1", local},
		{"llamacpp", llm.WireChat, "/llamacpp/v1", local},
		{"fleet", llm.WireChat, "/llamacpp/v1", llm.Model{ID: "sim"}},
		{"litellm", llm.WireChat, "/litellm/v1", behindGateway},
	}, clouds(), hosts())
}

func hosted(id string, style llm.CacheStyle, appends bool) llm.Model {
	return llm.Model{ID: id, Window: 1_000_000, MaxOutput: 64_000, Thinking: llm.ThinkingAdaptive, AppendsEffort: appends, Cache: llm.CacheRules{Style: style}}
}

// clouds has each cloud with each of its makers. Bedrock's requests are signed.
func clouds() []target {
	const vertex = "/v1/projects/p/locations/global"
	return []target{
		{"bedrock", llm.WireAnthropic, "/bedrock/anthropic", hosted("global.anthropic.claude-opus-5-5", llm.CacheMarkers, true)},
		{"bedrock-invoke", llm.WireAnthropic, "/bedrock/anthropic", hosted("global.anthropic.claude-opus-5-5", llm.CacheMarkers, true)},
		{"vertex-claude", llm.WireAnthropic, vertex, hosted("claude-sonnet-5-5", llm.CacheMarkers, true)},
		{"vertex-gemini", llm.WireGemini, vertex, hosted("gemini-3.8-flash", llm.CachePrefix, false)},
		{"azure-claude", llm.WireAnthropic, "/azure/anthropic", hosted("claude-sonnet-5-5", llm.CacheMarkers, false)},
		{"azure-gpt", llm.WireResponses, "/azure/openai/v1", hosted("gpt-6.2-sol", llm.CacheBreakpoints, false)},
	}
}

// hosts are the other built-in providers of open models.
func hosts() []target {
	list := []target{{"minimax", llm.WireAnthropic, "/anthropic", hosted("MiniMax-M4", llm.CacheMarkers, false)}}
	for _, name := range []string{"xai", "moonshot", "zai", "together", "fireworks", "groq", "cerebras", "mistral"} {
		list = append(list, target{name, llm.WireChat, "/" + name + "/v1", hosted("some-model", llm.CachePrefix, false)})
	}
	return list
}

func named(name string) target {
	for _, t := range targets() {
		if t.name == name {
			return t
		}
	}
	panic("no target " + name)
}

// wires has one target for each wire, and for each way that a cloud carries one.
func wires() []target { return append(targets()[:4], clouds()...) }

func each(t *testing.T, list []target, test func(*testing.T, target)) {
	for _, tg := range list {
		t.Run(tg.name, func(t *testing.T) {
			t.Parallel()
			test(t, tg)
		})
	}
}

func (tg target) endpoint(url string) llm.Endpoint {
	e := llm.Endpoint{
		Name: tg.name, Wire: tg.wire, BaseURL: url + tg.path, KeyEnv: "TEST_API_KEY",
		Credential: llm.FixedKey(testKey), Local: tg.model.Cache.Style == llm.CacheLocal,
	}
	switch cloud, _, _ := strings.Cut(tg.name, "-"); cloud {
	case "bedrock":
		e.Cloud = llm.Cloud{Kind: llm.CloudAWS, Region: "us-east-1", Service: "bedrock", Invoke: tg.name == "bedrock-invoke"}
		e.Credential = func(context.Context, llm.Credential) (llm.Credential, error) {
			return llm.Credential{AWS: llm.AWSKeys{ID: testKey, Secret: "made-up-secret", Token: testKey}}, nil
		}
	case "vertex":
		e.Cloud = llm.Cloud{Kind: llm.CloudGoogle, Region: "global"}
	case "azure":
		e.Cloud = llm.Cloud{Kind: llm.CloudAzure}
	}
	return e
}

func (tg target) prefix() *llm.Prefix {
	return &llm.Prefix{
		Tools:   []llm.Tool{{Name: "read", Description: "Reads a <file> & more.", Schema: `{"properties":{"file":{"type":"string"}},"required":["file"],"type":"object"}`}},
		System:  strings.Repeat("Work with care and say what you did. ", 600),
		Project: strings.Repeat("Run the tests before every commit. ", 200),
		Settings: llm.Settings{
			Model: tg.name + "/" + tg.model.ID, Thinking: tg.model.Thinking, AppendsEffort: tg.model.AppendsEffort, CacheKey: "user-1",
		},
	}
}

func brisk() provider.Patience {
	return provider.Patience{Attempts: 4, Idle: time.Minute, Wait: func(int, time.Duration) time.Duration { return 0 }}
}

// talk is a conversation, kept as a session keeps one.
type talk struct {
	llm.Provider
	tb       testing.TB
	req      llm.Request
	messages []llm.Message
	progress []llm.Progress
}

// serve puts a handler at the target's route.
func (tg target) serve(tb testing.TB, handler http.Handler) *httptest.Server {
	if tg.endpoint("").Cloud.Invoke {
		handler = onlyInvoke(tb, handler, new(atomic.Int32))
	}
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	return server
}

func (tg target) talkTo(tb testing.TB, handler http.Handler, patience provider.Patience) *talk {
	server := tg.serve(tb, handler)
	p := provider.Open(tg.endpoint(server.URL), tg.model, provider.Options{Patience: patience})
	prefix := tg.prefix()
	prefix.Settings = p.Adapt(prefix.Settings)
	return &talk{Provider: p, tb: tb, req: llm.Request{Prefix: prefix, Affinity: "session-1"}}
}

func (tg target) simulate(tb testing.TB, replies ...sim.Reply) (*talk, *sim.Server) {
	server := sim.New(sim.Options{Key: testKey})
	server.Queue(replies...)
	return tg.talkTo(tb, server, brisk()), server
}

func (c *talk) encode(m llm.Message) llm.Encoded { return c.Encode(m, c.req.Prefix.Settings) }

func (c *talk) add(messages ...llm.Message) *talk {
	for _, m := range messages {
		c.req.History, c.messages = append(c.req.History, c.encode(m)), append(slices.Clip(c.messages), m)
	}
	return c
}

func (c *talk) say(text string) *talk { return c.add(&llm.Input{Text: text}) }

func (c *talk) answer(reply llm.Reply, text string, images ...llm.Image) *talk {
	for _, call := range reply.Calls {
		c.add(&llm.Result{CallID: call.ID, Tool: call.Tool, Text: text, Images: images})
	}
	return c
}

// fork branches off after the first n messages, where a request ended.
func (c *talk) fork(n int) *talk {
	branch := *c
	branch.req.History, branch.req.Anchor, branch.messages = c.req.History[:n:n], n, c.messages[:n]
	return &branch
}

func (c *talk) try(ctx context.Context) (llm.Response, error) {
	c.progress = nil
	return c.Stream(ctx, c.req, func(p llm.Progress) { c.progress = append(c.progress, p) })
}

// step sends the history and appends the reply.
func (c *talk) step() llm.Response {
	c.tb.Helper()
	resp, err := c.try(c.tb.Context())
	if err != nil {
		c.tb.Fatal(err)
	}
	c.req.Anchor, c.req.PreviousID = len(c.req.History), resp.ID
	c.add(&resp.Reply)
	return resp
}

// shown is what a screen holds after the last request.
func (c *talk) shown() (text, thinking string, retries []llm.Retry) {
	for _, p := range c.progress {
		switch p := p.(type) {
		case llm.TextDelta:
			text += string(p)
		case llm.ThinkingDelta:
			thinking += string(p)
		case llm.Retry:
			text, thinking, retries = "", "", append(retries, p)
		}
	}
	return text, thinking, retries
}

func last(server *sim.Server) sim.Entry {
	ledger := server.Ledger()
	return ledger[len(ledger)-1]
}

func reads(files ...string) (calls []sim.Call) {
	for _, file := range files {
		calls = append(calls, sim.Call{Tool: "read", Args: `{"file":"` + file + `"}`})
	}
	return calls
}

func picture() llm.Image {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 64, 64)))
	return llm.Image{MediaType: "image/png", Data: data.Bytes()}
}

// events frames JSON payloads as a stream.
func events(payloads ...string) string {
	return "data: " + strings.Join(payloads, "\n\ndata: ") + "\n\n"
}

// canned answers every request with the same stream.
func canned(stream string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, stream)
	}
}

// done is a wire's shortest complete reply.
func done(w llm.Wire) string {
	return map[llm.Wire]string{
		llm.WireAnthropic: claude("end_turn", `{"type":"text","text":"Done."}`),
		llm.WireResponses: gpt("completed", `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`),
		llm.WireGemini:    gemini("STOP", `{"text":"Done."}`),
		llm.WireChat:      chat("stop", `{"content":"Done."}`),
	}[w]
}

func claude(stop string, blocks ...string) string {
	payloads := []string{`{"type":"message_start","message":{"id":"msg_1","usage":{"input_tokens":9}}}`}
	for i, block := range blocks {
		payloads = append(payloads, fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, i, block))
	}
	return events(payloads...) + events(`{"type":"message_delta","delta":{"stop_reason":"`+stop+`"}}`, `{"type":"message_stop"}`)
}

func gpt(end string, items ...string) (stream string) {
	for _, item := range items {
		stream += events(`{"type":"response.output_item.done","item":` + item + `}`)
	}
	return stream + events(`{"type":"response.`+end+`","response":{"id":"resp_1"}}`)
}

func gemini(finish string, parts ...string) (stream string) {
	for _, part := range parts {
		stream += events(`{"candidates":[{"content":{"role":"model","parts":[` + part + `]}}]}`)
	}
	return stream + events(`{"candidates":[{"finishReason":"`+finish+`"}]}`)
}

func chat(finish string, deltas ...string) (stream string) {
	for _, delta := range deltas {
		stream += events(`{"choices":[{"delta":` + delta + `}]}`)
	}
	return stream + events(`{"choices":[{"delta":{},"finish_reason":"`+finish+`"}]}`, "[DONE]")
}

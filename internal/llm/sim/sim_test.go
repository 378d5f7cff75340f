package sim

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stet/internal/property"
)

// wires holds a streaming request for each wire, with fragments of its responses.
var wires = []struct {
	path, body            string
	delta, end, cut, over string // delta is the path of the text in an event
}{
	{messagesPath, with(sonnet(user("hi", 10)), `"stream":true`), "delta.text", "message_stop", "max_tokens", "overloaded_error"},
	{deepSeekPath, with(flash(user("hi", 10)), `"stream":true`), "choices.0.delta.content", "[DONE]", "length", "server_error"},
	{"/openrouter/chat/completions", with(flash(user("hi", 10)), `"stream":true`), "choices.0.delta.content", "[DONE]", "length", `"finish_reason":"error"`},
	{responsesPath, `{"model":"gpt-6.2-sol","input":"hi","stream":true}`, "delta", "total_tokens", "max_output_tokens", "response.failed"},
	{"/v1beta/models/gemini-4-hydrogen:streamGenerateContent?alt=sse", contents(said("hi", 10)), "candidates.0.content.parts.0.text", "finishReason", "MAX_TOKENS", "UNAVAILABLE"},
}

// streamed joins a text field over all events.
func streamed(stream, path string) string {
	var all strings.Builder
	for line := range strings.Lines(stream) {
		var piece string
		if data, ok := strings.CutPrefix(line, "data: "); ok && decode(raw(field(data, path)), &piece) == nil {
			all.WriteString(piece)
		}
	}
	return all.String()
}

func TestStreamsCarryAnyText(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		want, w := rapid.String().Draw(rt, "text"), rapid.SampledFrom(wires).Draw(rt, "wire")
		a := newFixture(t, Options{Script: Sequence(Reply{Text: want})}).post(w.path, w.body)
		if got := streamed(a.body, w.delta); got != want || !strings.Contains(a.body, w.end) {
			rt.Fatalf("got %q in %s", got, a.body)
		}
	})
}

func TestFaults(t *testing.T) {
	calls := []Call{{Tool: "write", Args: `{"file":"first","text":"and then the second"}`}}
	for _, w := range wires {
		r := newFixture(t, Options{})
		send := func(reply Reply) answer {
			r.Queue(reply)
			return r.post(w.path, w.body)
		}
		holds(t, send(Reply{Thinking: "Hmm.", Text: "Now.", Calls: calls}).body, "write", "cond", w.end)
		limited := send(Reply{Calls: calls, CutAtLimit: true})
		holds(t, limited.body, w.cut, w.end)
		cut, failed := send(Reply{Calls: calls, Fault: Fault{Cut: true}}), send(Reply{Fault: Fault{InStream: true}})
		holds(t, failed.body, w.over)
		if strings.Contains(cut.body+failed.body, w.end) || strings.Contains(cut.body+limited.body, "cond") || cut.Kind != Faulted || cut.Miss == 0 {
			t.Errorf("%s: the stream went on: %s%s", w.path, cut.body, failed.body)
		}
		busy := send(Reply{Fault: Fault{Status: 429, Wait: 34 * time.Second}})
		equal(t, fmt.Sprint(busy.status, busy.Kind, busy.Cost), "429fault0")
		holds(t, busy.header.Get("Retry-After")+"s"+busy.body, "34s")
		spent := send(Reply{Fault: Fault{Quota: true}})
		equal(t, spent.status == 429 || spent.status == 402, spent.header.Get("Retry-After") == "")
		equal(t, r.accept(w.path, w.body).Kind, Step)

		r.Set(func(o *Options) { o.Key = "right" })
		equal(t, r.post(w.path, w.body).Kind, Rejected)
		r.header.Set("Authorization", "Bearer right")
		r.header.Set("X-Goog-Api-Key", "right")
		r.accept(w.path, w.body)
	}
}

func TestOverLoopback(t *testing.T) {
	hold := make(chan struct{})
	s := New(Options{Script: Sequence(Reply{Fault: Fault{Reset: true}}, Reply{Text: "before|after!!", Hold: hold}, Reply{Text: "a|b?", Fault: Fault{Stall: true}})})
	url, stop, err := s.Listen()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	// read gives what follows the middle of a reply, once then has run.
	read := func(then func()) (string, error) {
		response, err := http.Post(url+deepSeekPath, "application/json", strings.NewReader(wires[1].body))
		if err != nil {
			return "", err
		}
		defer func() { _ = response.Body.Close() }()
		stream := bufio.NewReader(response.Body)
		if _, err := stream.ReadString('|'); err != nil {
			t.Fatal(err)
		}
		then()
		rest, err := io.ReadAll(stream)
		return streamed(string(rest), wires[1].delta), err
	}
	if _, err := read(nil); err == nil {
		t.Error("the connection was not reset")
	}
	rest, err := read(func() {
		equal(t, len(s.Ledger()), 2)
		close(hold)
	})
	equal(t, fmt.Sprint(rest, err), "after!!<nil>")
	if rest, err := read(stop); rest != "" || err == nil {
		t.Errorf("a stalled stream gave %q, %v", rest, err)
	}
}

// The clock is read again as a response begins, so a request made from it overlaps the first.
func TestEntriesAppearWhenTheResponseBegins(t *testing.T) {
	r, body, reads := newFixture(t, Options{}), sonnet(numbered(1)), 0
	r.Set(func(o *Options) {
		o.StoreDelay = time.Nanosecond
		o.Now = func() time.Time {
			reads++
			if reads == 2 {
				r.bill(messagesPath, body, 0, 600)
			}
			return r.now.Add(time.Duration(reads) * time.Second)
		}
	})
	r.bill(messagesPath, body, 0, 600)
	r.bill(messagesPath, body, 600, 0)
	equal(t, len(r.Ledger()), 3)
}

func TestCountsAndEviction(t *testing.T) {
	r, body := newFixture(t, Options{}), sonnet(numbered(2))
	equal(t, r.accept(messagesPath, sonnet(numbered(1))).Fresh, 600)
	r.Evict()
	equal(t, r.bill(messagesPath, body, 0, 1200).Fresh, 600)
	r.Set(func(o *Options) { o.Counts = NoCacheCounts })
	equal(t, field(r.bill(messagesPath, body, 1200, 0).body, "usage"), `{"input_tokens":1200,"output_tokens":5}`)
	r.Set(func(o *Options) { o.Counts = ZeroCached })
	equal(t, field(r.bill(messagesPath, body, 0, 0).body, "usage.cache_read_input_tokens"), "0")
	r.Set(func(o *Options) { o.Counts, o.NoBodies = NoUsage, true })
	if a := r.accept(messagesPath, body); a.Body != nil || a.Prompt != nil || field(a.body, "usage") != "" {
		t.Errorf("too much was kept or said: %s", a.body)
	}
}

func TestOutputRunsOut(t *testing.T) {
	for window, reason := range map[int]string{0: `"max_tokens"`, 700: `"model_context_window_exceeded"`} {
		r := newFixture(t, Options{Window: window, Script: Sequence(Reply{Text: sized("long", 2000)})})
		a := r.accept(messagesPath, sonnet(numbered(1)))
		equal(t, field(a.body, "stop_reason"), reason)
		equal(t, a.Output, map[int]int{0: 1000, 700: 100}[window])
	}
}

func TestPromptHelpers(t *testing.T) {
	r := newFixture(t, Options{})
	step := func(id string) string {
		return message("assistant", text("Next."), toolUse(id)) + "," + message("user", toolResult(id))
	}
	prompt := func(messages ...string) *Prompt { return r.accept(messagesPath, sonnet(messages...)).Prompt }
	ask := message("user", text("notice"), text("fix the bug"))
	first, later := prompt(ask), prompt(ask, step("a"), step("b"))
	equal(t, fmt.Sprint(first.Tail(), first.Step(), len(first.Results())), "notice\nfix the bug0 0")
	equal(t, fmt.Sprint(later.Tail(), later.Step(), later.Results()[0].Tool, later.Results()[0].ID), "2readb")
	equal(t, later.Extends(first), nil)
	holds(t, first.Extends(later).Error(), `block 2 (assistant text) is gone: "Next."`)
	holds(t, prompt(strings.Replace(ask, "bug", "bag", 1)).Extends(first).Error(), `block 1 (user text) differs at byte 9: was "fix the bug", is "fix the bag"`)
}

func TestListings(t *testing.T) {
	s := New(Options{Window: 4096, Models: []string{"tiny"}})
	for path, want := range map[string]string{
		"/v1/models": `"id":"tiny"`, "/llamacpp/props": `"n_ctx":4096`, "/ollama/api/ps": `"context_length":4096`,
		"/ollama/api/tags": `"name":"tiny"`, "/ollama/props": "No such route",
	} {
		w := httptest.NewRecorder()
		s.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		holds(t, w.Body.String(), want)
	}
}

func FuzzRequest(f *testing.F) {
	paths := []string{"/qwen/chat/completions", "/ollama/chat/completions", "/llamacpp/chat/completions"}
	for _, w := range wires {
		f.Add(uint8(len(paths)), w.body)
		paths = append(paths, w.path)
	}
	f.Add(uint8(0), flash(user("hi", 10), chatCalls, chatDone))
	f.Add(uint8(3), sonnet(message("user", imagePart(1)), message("assistant", toolUse("a")), message("user", mark(toolResult("a"), "1h"))))
	f.Fuzz(func(t *testing.T, wire uint8, body string) {
		r := newFixture(t, Options{Window: 200})
		for range 2 {
			a := r.post(paths[int(wire)%len(paths)], body)
			if accepted := a.status == http.StatusOK; accepted == (a.Kind == Rejected) || min(a.Read, a.Write, a.Miss) < 0 || accepted && a.input() != a.Prompt.Tokens() {
				t.Errorf("%d with %s, %+v", a.status, a.Kind, a.Usage)
			}
		}
	})
}

// BenchmarkStep sends 600 messages, about 1 MB, that the server has seen before.
func BenchmarkStep(b *testing.B) {
	messages := make([]string, 600)
	for i := range messages {
		messages[i] = message("user", text(fmt.Sprint(i, strings.Repeat("\tif err := run(\"step\"); err != nil {\n", 42))))
	}
	for path, body := range map[string]string{messagesPath: mark(sonnet(messages...), "5m"), deepSeekPath: flash(messages...)} {
		b.Run(path[strings.LastIndex(path, "/")+1:], func(b *testing.B) {
			r := newFixture(b, Options{NoBodies: true})
			r.accept(path, body)
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				r.accept(path, body)
			}
		})
	}
}

package provider_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/sim"
)

func wantFault(t *testing.T, err error, fault llm.Fault, fragments ...string) llm.Error {
	t.Helper()
	e, ok := errors.AsType[*llm.Error](err)
	if !ok || e.Fault != fault || strings.Contains(e.Message, testKey) {
		t.Fatalf("got %#v, want the fault %s", err, fault)
	}
	for _, fragment := range fragments {
		if !strings.Contains(e.Message, fragment) {
			t.Errorf("%q lacks %q", e.Message, fragment)
		}
	}
	return *e
}

func TestPassingFaultsAreRetriedWithNothingDoubled(t *testing.T) {
	faults := []sim.Fault{
		{Status: 429, Wait: 7 * time.Second}, {Status: 500}, {Status: 503}, {Status: 529}, {Reset: true}, {Cut: true}, {InStream: true}, {Stall: true},
		{Status: 400, Message: `{"error":{"message":"Failed to call a function.","code":"tool_use_failed","failed_generation":"the spend limit"}}`},
	}
	each(t, targets(), func(t *testing.T, tg target) {
		for _, fault := range faults {
			good := sim.Reply{Thinking: "Hm.", Text: "Reading it.", Calls: reads("some/long/path.go")}
			bad := good
			bad.Fault = fault
			server := sim.New(sim.Options{})
			server.Queue(bad, good)
			var asked time.Duration
			patience := brisk()
			patience.Wait = func(_ int, wait time.Duration) time.Duration { asked = wait; return 0 }
			if fault.Stall {
				if tg.wire == llm.WireChat && tg.name != "deepseek" {
					continue // a stall takes real time, and is the same in every dialect
				}
				patience.Idle = 700 * time.Millisecond
			}
			c := tg.talkTo(t, server, patience)
			reply := c.say("Go.").step().Reply
			text, _, retries := c.shown()
			if text != good.Text || reply.Text != good.Text || len(reply.Calls) != 1 || reply.Calls[0].Args != good.Calls[0].Args {
				t.Errorf("%+v gave %+v and showed %q", fault, reply, text)
			}
			if len(retries) != 1 || retries[0].Attempt != 2 || retries[0].Of > 4 || retries[0].Reason == "" || asked != fault.Wait {
				t.Errorf("%+v gave the retries %+v, asked to wait %v", fault, retries, asked)
			}
		}
	})
}

func TestLastingFaultsAreExplainedAtOnce(t *testing.T) {
	each(t, targets(), func(t *testing.T, tg target) {
		for _, test := range []struct {
			reply   sim.Reply
			options func(*sim.Options)
			fault   llm.Fault
			says    string
		}{
			{options: func(o *sim.Options) { o.Key = "another" }, fault: llm.FaultKey, says: "TEST_API_KEY"},
			{reply: sim.Reply{Fault: sim.Fault{Status: 401, Message: "API key not valid: " + testKey}}, fault: llm.FaultKey, says: "valid: [secret blanked]"},
			{reply: sim.Reply{Fault: sim.Fault{Quota: true}}, fault: llm.FaultQuota, says: "TEST_API_KEY"},
			{reply: sim.Reply{Fault: sim.Fault{Status: 404}}, fault: llm.FaultModel, says: tg.model.ID},
			{reply: sim.Reply{Fault: sim.Fault{Status: 400, Message: "no \x1b[2J such field"}}, fault: llm.FaultRequest, says: "no ␛[2J such field"},
			{reply: sim.Reply{Fault: sim.Fault{Status: 429, Wait: time.Hour}}, fault: llm.FaultUnavailable, says: "1h0m0s"},
			{reply: sim.Reply{Text: "Well,", Refusal: true}, fault: llm.FaultRefusal, says: "declined"},
			{options: func(o *sim.Options) { o.Window = 2000 }, fault: llm.FaultOverflow, says: "/compact"},
		} {
			if tg.name == "ollama" && test.fault == llm.FaultKey {
				continue // it takes any key
			}
			c, server := tg.simulate(t, test.reply)
			if test.options != nil {
				server.Set(test.options)
			}
			c.req.Prefix, c.req.Tokens = &llm.Prefix{System: "Be brief.", Settings: llm.Settings{Workarounds: c.req.Prefix.Settings.Workarounds}}, 3000
			resp, err := c.say("Go.").add(&llm.Reply{Text: strings.Repeat("word ", 3000)}).say("More.").try(t.Context())
			e := wantFault(t, err, test.fault, test.says)
			if _, _, retries := c.shown(); len(retries) > 0 || resp.Reply.Text != "" {
				t.Errorf("%s: retried %d times and kept %q", test.fault, len(retries), resp.Reply.Text)
			}
			if test.fault == llm.FaultOverflow && tg.wire != llm.WireResponses && e.Window != 2000 {
				t.Errorf("read the window %d from %q", e.Window, e.Message)
			}
		}
	})
}

func TestRetriesRunOut(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		server := sim.New(sim.Options{Script: func(*sim.Prompt) sim.Reply {
			return sim.Reply{Text: "Reading it.", Calls: reads("some/long/path.go"), Fault: sim.Fault{Cut: true}}
		}})
		resp, err := tg.talkTo(t, server, brisk()).say("Go.").try(t.Context())
		wantFault(t, err, llm.FaultUnavailable, "tried 4 times")
		if resp.Reply.Text != "Reading it." || resp.Reply.Calls != nil || resp.Reply.Native != "" || len(server.Ledger()) != 4 {
			t.Errorf("%d attempts left %+v", len(server.Ledger()), resp.Reply)
		}
	})
}

func TestCancellingEndsAWaitAndAStream(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		for _, fault := range []sim.Fault{{Cut: true}, {Stall: true}} {
			server := sim.New(sim.Options{})
			server.Queue(sim.Reply{Text: strings.Repeat("word ", 100), Fault: fault})
			patience := brisk()
			patience.Wait = func(int, time.Duration) time.Duration { return time.Hour }
			c := tg.talkTo(t, server, patience).say("Go.")
			ctx, cancel := context.WithCancel(t.Context())
			resp, err := c.Stream(ctx, c.req, func(p llm.Progress) {
				if _, retry := p.(llm.Retry); retry || fault.Stall {
					cancel()
				}
			})
			cancel()
			if !errors.Is(err, context.Canceled) || resp.Reply.Stop != llm.StopInterrupted || (resp.Reply.Text != "") != fault.Stall {
				t.Errorf("%+v gave %+v, %v", fault, resp.Reply, err)
			}
		}
	})
}

func TestHalfACallIsDroppedAndTheReplyMarked(t *testing.T) {
	each(t, targets(), func(t *testing.T, tg target) {
		c, _ := tg.simulate(t, sim.Reply{Thinking: "Hm.", Calls: reads("whole.go", "half.go"), CutAtLimit: true})
		reply := c.say("Go.").step().Reply
		if reply.Stop != llm.StopLength || len(reply.Calls) != 1 || reply.Calls[0].Args != `{"file":"whole.go"}` {
			t.Errorf("got %+v", reply)
		}
		c.answer(reply, "ok").step()
	})
}

func TestStaleThinkingIsNamed(t *testing.T) {
	tg := named("anthropic")
	c, _ := tg.simulate(t, sim.Reply{Thinking: "Hm.", Text: "Yes."})
	c.say("Go.").step()
	c.req.History[0] = c.encode(&llm.Input{Text: "Changed."})
	_, err := c.say("More.").try(t.Context())
	wantFault(t, err, llm.FaultThinking)
}

func TestAHighEstimateIsNoTruncation(t *testing.T) {
	c, _ := named("ollama").simulate(t)
	c.req.Tokens = 30_000
	c.say("Go.").step()
}

func TestPingsAloneAreNotWaitedForWithoutEnd(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		server := sim.New(sim.Options{Script: func(*sim.Prompt) sim.Reply { return sim.Reply{Fault: sim.Fault{Pings: true}} }})
		patience := brisk()
		patience.Idle = 300 * time.Millisecond
		c := tg.talkTo(t, server, patience)
		_, err := c.say("Go.").try(t.Context())
		wantFault(t, err, llm.FaultUnavailable, "arrived for 300ms", "timeout")
		// On a machine that is busy enough, the pings themselves stall, which is worth a second attempt.
		if _, _, retries := c.shown(); len(retries) > 1 || len(retries) == 1 && retries[0].Reason != "nothing arrived for 300ms" {
			t.Errorf("retried after %+v", retries)
		}
	})
}

func TestPingsCountForLongerWhileACallIsHeldBack(t *testing.T) {
	server := sim.New(sim.Options{})
	server.Queue(sim.Reply{Calls: reads("some/long/path.go"), Fault: sim.Fault{Pings: true}})
	patience := brisk()
	patience.Idle = 500 * time.Millisecond
	c := named("anthropic").talkTo(t, server, patience)
	c.say("Go.").step()
	// On a machine that is busy enough, the pings themselves stall.
	if _, _, retries := c.shown(); len(retries) != 1 || retries[0].Reason != "only pings arrived for 2s" && retries[0].Reason != "nothing arrived for 500ms" {
		t.Errorf("got %+v", retries)
	}
}

func TestAReplyThatFailedItsSchemaRunsNoCalls(t *testing.T) {
	each(t, []target{named("anthropic"), named("openrouter")}, func(t *testing.T, tg target) {
		c, _ := tg.simulate(t, sim.Reply{Calls: reads("bad"), StopReason: "schema_enforcement_failed"}, sim.Reply{Calls: reads("good")})
		if got := c.say("Go.").step().Reply.Calls; len(got) != 1 || got[0].Args != `{"file":"good"}` {
			t.Errorf("got %+v", got)
		}
	})
}

func TestWrongAddressesFailAtOnce(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		var followed atomic.Bool
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
		defer elsewhere.Close()
		fixed := func(body string) http.HandlerFunc {
			return func(w http.ResponseWriter, _ *http.Request) {
				if body[0] == '{' {
					w.Header().Set("Content-Type", "application/json")
				}
				_, _ = io.WriteString(w, body)
			}
		}
		for says, handler := range map[string]http.Handler{
			"not followed":        http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect),
			"web page":            fixed("<html>Sign in</html>"),
			"not an event stream": fixed("{}"),
		} {
			c := tg.talkTo(t, handler, brisk()).say("Go.")
			_, err := c.try(t.Context())
			wantFault(t, err, llm.FaultRequest, says, "base URL")
			if followed.Load() || len(c.progress) > 0 {
				t.Errorf("%s: followed %v, progress %v", says, followed.Load(), c.progress)
			}
		}
	})
}

func TestAStoppedLocalServerFailsFast(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	tg := named("ollama")
	c := &talk{Provider: provider.New(tg.endpoint(server.URL), tg.model), req: llm.Request{Prefix: tg.prefix()}}
	_, err := c.say("Go.").try(t.Context())
	wantFault(t, err, llm.FaultUnavailable, "ollama serve", server.Listener.Addr().String())
	if len(c.progress) > 0 {
		t.Errorf("retried: %v", c.progress)
	}
}

func TestEventsMayBeLargeButNotEndless(t *testing.T) {
	tg := named("deepseek")
	text := strings.Repeat("x", 1<<20)
	if got := tg.talkTo(t, canned(chat("stop", `{"content":"`+text+`"}`)), brisk()).say("Go.").step(); got.Reply.Text != text {
		t.Errorf("got %d bytes", len(got.Reply.Text))
	}
	_, err := tg.talkTo(t, canned("data: "+strings.Repeat(text, 17)), brisk()).say("Go.").try(t.Context())
	wantFault(t, err, llm.FaultRequest, "16 MB")
}

func TestAnUnframedErrorIsRead(t *testing.T) {
	stream := events(`{"candidates":[{"content":{"parts":[{"text":"So"}]}}]}`) + "{\n  \"error\": {\n    \"code\": 402,\n    \"message\": \"Pay up\"\n  }\n}\n"
	_, err := named("gemini").talkTo(t, canned(stream), brisk()).say("Go.").try(t.Context())
	wantFault(t, err, llm.FaultQuota, "Pay up")
}

func TestTheConnectionIsReused(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		c := tg.talkTo(t, canned(done(tg.wire)+strings.Repeat(": padding\n\n", 1000)), brisk()).say("Go.")
		reused := false
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused = reused || info.Reused }})
		for range 5 {
			if _, err := c.try(ctx); err != nil {
				t.Fatal(err)
			}
		}
		if !reused {
			t.Error("every request made a connection")
		}
	})
}

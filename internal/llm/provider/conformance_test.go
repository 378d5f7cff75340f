package provider_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/sim"
)

func wantBilled(t *testing.T, got llm.Usage, entry sim.Entry) {
	t.Helper()
	if counts := (sim.Usage{Read: got.Read, Write: got.Write, WriteLong: got.WriteLong, Miss: got.Miss, Output: got.Output}); counts != entry.Usage {
		t.Errorf("usage is %+v, the bill says %+v", got, entry.Usage)
	}
}

// wantRead allows for providers that round reads down.
func wantRead(t *testing.T, what string, got llm.Usage, want int) {
	t.Helper()
	if got.Read < want-128 {
		t.Errorf("%s read %d tokens of a cached %d", what, got.Read, want)
	}
}

func TestATurnIsStreamedReplayedAndCached(t *testing.T) {
	for _, long := range []bool{false, true} {
		each(t, targets(), func(t *testing.T, tg target) {
			script := []sim.Reply{
				{Thinking: "Both files, <at once>.", Text: "Reading “them” & more 你好.", Calls: reads("a.go", "b.go")},
				{Thinking: "Now many.", Calls: reads(strings.Split("abcdefghijklmnopqrstuvwxy", "")...)},
				{Thinking: "Enough.", Text: "They agree."},
			}
			c, server := tg.simulate(t, script...)
			c.req.Prefix.Settings.LongCache = long
			c.add(&llm.Input{Context: "<notice>mode: auto</notice>", Text: "Compare them."})
			before := 0
			for i, want := range script {
				resp := c.step()
				got, entry := resp.Reply, last(server)
				if text, thinking, _ := c.shown(); got.Text != want.Text || text != want.Text || got.Thinking != want.Thinking || thinking != want.Thinking {
					t.Errorf("step %d gave %+v and showed %q, %q", i, got, thinking, text)
				}
				if !slices.EqualFunc(got.Calls, want.Calls, func(g llm.Call, w sim.Call) bool { return g.Tool == w.Tool && g.Args == w.Args }) {
					t.Errorf("step %d has the calls %+v", i, got.Calls)
				}
				if got.Stop != llm.StopDone || resp.Usage.Detail != llm.CacheCounts || resp.FirstByte <= 0 || entry.Header.Get("X-Session-ID") != "session-1" {
					t.Errorf("step %d: %+v, sent with %v", i, resp, entry.Header)
				}
				wantBilled(t, resp.Usage, entry)
				wantRead(t, "a step", resp.Usage, before)
				before = resp.Usage.Prompt()
				c.answer(got, "package main")
			}
			if p := last(server).Prompt; !p.Contains("<notice>mode: auto</notice>\n\nCompare them.") {
				t.Error("the context does not precede the text")
			}
			if !slices.ContainsFunc(last(server).Prompt.Blocks, func(b sim.Block) bool { return b.Kind == sim.ThinkingBlock }) && tg.wire != llm.WireGemini {
				t.Error("thinking was not replayed")
			}
		})
	}
}

func TestRewindsNewSessionsAndRenewalsHit(t *testing.T) {
	each(t, []target{named("anthropic"), named("openai"), named("qwen"), named("openrouter"), named("litellm"),
		named("bedrock"), named("vertex-claude"), named("azure-claude"), named("azure-gpt")}, func(t *testing.T, tg target) {
		c, server := tg.simulate(t)
		ends := map[int]int{}
		c.say("Go.")
		for range 30 {
			server.Queue(sim.Reply{Thinking: "Hm.", Text: "Next.", Calls: reads("a", "b")})
			resp := c.step()
			ends[c.req.Anchor] = resp.Usage.Prompt()
			c.answer(resp.Reply, "contents")
		}
		for end, size := range ends {
			wantRead(t, "a rewind", c.fork(end).say("Try another way.").step().Usage, size)
		}
		wantRead(t, "a new session", c.fork(0).say("Something else.").step().Usage, ends[1])

		size := c.step().Usage.Prompt()
		usage, err := c.Renew(t.Context(), c.fork(c.req.Anchor).req)
		if err != nil || last(server).Kind != sim.Ping && usage.Output > 16 {
			t.Fatalf("the renewal was a %s: %v", last(server).Kind, err)
		}
		wantBilled(t, usage, last(server))
		wantRead(t, "a renewal", usage, size)
	})
}

func TestEveryWireCanRenew(t *testing.T) {
	budget, older := named("anthropic"), named("openai")
	budget.model.ID, budget.model.Thinking, budget.model.AppendsEffort = "claude-haiku-4-5", llm.ThinkingBudget, false
	older.model.ID, older.model.Cache.Style, older.model.AppendsEffort = "gpt-5.4", llm.CachePrefix, false
	each(t, append(targets(), budget, older), func(t *testing.T, tg target) {
		c, _ := tg.simulate(t)
		size := c.say("Go.").step().Usage.Prompt()
		usage, err := c.Renew(t.Context(), c.fork(1).req)
		if err != nil {
			t.Fatal(err)
		}
		wantRead(t, "a renewal", usage, size)
	})
}

func TestAnAppendedEffortKeepsTheCache(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		c, server := tg.simulate(t)
		size := c.say("Go.").step().Usage.Prompt()
		wantRead(t, "the change", c.add(&llm.Effort{Level: "low"}).say("Again.").step().Usage, size)
		changed := slices.ContainsFunc(last(server).Prompt.Blocks, func(b sim.Block) bool { return b.Kind == sim.ChangeBlock })
		if changed != tg.model.AppendsEffort {
			t.Errorf("an effort change was sent: %v", changed)
		}
	})
}

func TestImagesArriveOrAreAccountedFor(t *testing.T) {
	for _, textOnly := range []bool{false, true} {
		each(t, targets(), func(t *testing.T, tg target) {
			tg.model.TextOnly = textOnly
			c, server := tg.simulate(t, sim.Reply{Calls: reads("a.png", "b.png")})
			c.add(&llm.Input{Images: []llm.Image{picture()}})
			c.answer(c.step().Reply, "", picture()).step()
			images, prompt := 0, last(server).Prompt
			for _, b := range prompt.Blocks {
				images += len(b.Images)
			}
			if textOnly && (images != 0 || !prompt.Contains("1 image left out")) || !textOnly && images != 3 {
				t.Errorf("text only: %v, and %d images arrived", textOnly, images)
			}
		})
	}
}

func TestUnreportedCountsAreUnknown(t *testing.T) {
	each(t, targets(), func(t *testing.T, tg target) {
		for counts, want := range map[sim.Counts]llm.Detail{sim.ZeroCached: llm.CacheCounts, sim.NoCacheCounts: llm.TotalsOnly, sim.NoUsage: llm.NoCounts} {
			if tg.wire == llm.WireGemini && counts == sim.NoCacheCounts {
				continue // Gemini writes zero that way
			}
			c, server := tg.simulate(t)
			server.Set(func(o *sim.Options) { o.Counts = counts })
			if got := c.say("Go.").step().Usage; got.Detail != want || got.Read != 0 {
				t.Errorf("counts %d gave %+v", counts, got)
			}
		}
	})
}

func TestVendorsExplainAMiss(t *testing.T) {
	each(t, []target{named("anthropic"), named("openai")}, func(t *testing.T, tg target) {
		c, _ := tg.simulate(t)
		c.say("Go.").step()
		c = c.fork(1)
		c.req.Prefix = tg.prefix()
		c.req.Prefix.Tools[0].Description = "Changed."
		if got := c.step().Diagnosis; got != "tools_changed" {
			t.Errorf("got %q", got)
		}
	})
}

func TestSubAgentsShareAProvider(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		c, _ := tg.simulate(t)
		size := c.say("Go.").step().Usage.Prompt()
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				resp, err := c.fork(1).say("Your part.").try(t.Context())
				if err != nil {
					t.Error(err)
				}
				wantRead(t, "a fork", resp.Usage, size)
			})
		}
		group.Wait()
	})
}

func TestNoHistoryIsRefusedAndEachRequestExtendsTheLast(t *testing.T) {
	foreign := func(n int) *llm.Reply {
		id := strings.Repeat("x", n)
		return &llm.Reply{Text: " \n", Calls: []llm.Call{
			{ID: "functions.read:" + id, Tool: "functions.read", Args: `{"file": "cut`},
			{ID: "fc|" + strings.Repeat("y", 70) + id, Tool: "read", Args: `[1]`},
			{ID: "toolu_" + id, Tool: "3d", Args: ""},
		}}
	}
	replies := []sim.Reply{
		{}, {Text: " \n"}, {Thinking: "Only this."}, {Text: "Plain."}, {Thinking: "Hm.", Text: "\n\n", Calls: reads("a")},
		{Calls: reads("a", "b", "c")}, {Thinking: "Hm.", Text: "Both.", Calls: reads("a", "b"), CutAtLimit: true},
		{Thinking: "Hm.", Calls: reads("a"), CutAtLimit: true}, {Thinking: "A long thought.", CutAtLimit: true},
		{Thinking: "Hm.", Text: "A long answer.", CutAtLimit: true},
	}
	texts := []string{"", " \n", "ok", "bad \xff byte", "line\n\"quoted\"\u2028\x00"}
	each(t, targets(), func(t *testing.T, tg target) {
		random := rand.New(rand.NewPCG(1, 2))
		text := func() string { return texts[random.IntN(len(texts))] }
		c, server := tg.simulate(t)
		c.req.Prefix.System, c.req.Prefix.Project = "Be brief.", ""
		c.say("Go.")
		var before *sim.Prompt
		for i := range 40 {
			server.Queue(replies[i%len(replies)])
			reply := c.step().Reply
			prompt := last(server).Prompt
			if before != nil {
				if err := prompt.Extends(before); err != nil {
					t.Fatalf("step %d: %v", i, err)
				}
			}
			before = prompt
			c.answer(reply, text())
			if len(reply.Calls) == 0 || random.IntN(3) == 0 {
				c.add(&llm.Input{Context: text(), Text: text()})
				switch random.IntN(3) {
				case 0:
					c.say(text())
				case 1:
					c.add(foreign(i)).answer(*foreign(i), text())
				}
			}
		}
	})
}

func TestClaudeIsCachedBehindAGatewayOnEveryWire(t *testing.T) {
	for wire, path := range map[llm.Wire]string{llm.WireChat: "/litellm/v1", llm.WireResponses: "/v1"} {
		tg := named("litellm")
		tg.wire, tg.path = wire, path
		playTurn(t, tg)
	}
}

func TestXAIsOwnFiguresAreRead(t *testing.T) {
	usage := events(`{"choices":[],"usage":{"prompt_tokens":90,"completion_tokens":5,"total_tokens":125,` +
		`"completion_tokens_details":{"reasoning_tokens":30},"cost_in_usd_ticks":25000000}}`)
	got := named("xai").talkTo(t, canned(usage+done(llm.WireChat)), brisk()).say("Go.").step().Usage
	if got.Output != 35 || got.Billed == nil || *got.Billed != 0.0025 {
		t.Errorf("got %+v", got)
	}
}

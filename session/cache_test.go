package session_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/llm/sim"
	"stet/session"
	"stet/session/event"
	"stet/session/input"
	"stet/session/question"
	"stet/store"
)

func (d *fixture) apply(reset session.Reset, err error) session.Reset {
	d.t.Helper()
	check(d.t, err)
	check(d.t, d.Resets().Apply(reset))
	return reset
}

// olderPrefix stands for a session that another version of stet began.
func (d *fixture) olderPrefix(change func(*llm.Prefix)) {
	body, err := d.Tree().Body(store.Root)
	check(d.t, err)
	prefix := *body.Prefix
	change(&prefix)
	n := &store.Node{Kind: store.KindReset, Parent: d.Tree().Head(), Model: prefix.Settings.Model}
	check(d.t, d.Tree().Commit(store.Write{Node: n, Body: &store.Body{Prefix: &prefix, Reset: &store.Reset{Reason: "older"}}}))
	d.open(true)
	d.say("Under the older prefix.")
}

type respelled struct{ llm.Provider }

func (p respelled) Encode(m llm.Message, s llm.Settings) llm.Encoded {
	e := p.Provider.Encode(m, s)
	e.Data = bytes.ReplaceAll(e.Data, []byte("trunk"), []byte("TRUNK"))
	return e
}

func TestEachMissHasItsTrueCause(t *testing.T) {
	for cause, c := range map[cache.Cause]struct {
		model string
		act   func(d *fixture)
		shows string // in the difference
		quiet bool
	}{
		cache.Expired:  {act: func(d *fixture) { d.clock.pass(6 * time.Minute) }},
		cache.Provider: {act: func(d *fixture) { d.sim.Evict() }},
		cache.SystemChanged: {shows: "AGENTS.md spaces", act: func(d *fixture) {
			d.write("AGENTS.md", "Indent with spaces.")
			d.apply(d.Resets().ForReload())
		}},
		cache.ToolsChanged: {shows: "version Put", act: func(d *fixture) {
			d.sim.Evict()
			d.olderPrefix(func(p *llm.Prefix) {
				p.Tools = append([]llm.Tool{{Name: "bash", Description: "Old", Schema: p.Tools[0].Schema}}, p.Tools[1:]...)
			})
			d.apply(d.Resets().ForReload())
		}},
		cache.ModelChanged:    {shows: "setting gpt", act: func(d *fixture) { d.apply(d.Resets().ForSettings(gpt, "")) }},
		cache.SettingsChanged: {model: deepseek, shows: "effort max", act: func(d *fixture) { d.apply(d.Resets().ForSettings("", "max")) }},
		cache.HistoryChanged: {model: deepseek, shows: "version", act: func(d *fixture) {
			d.tolerant, d.wrap = true, func(p llm.Provider) llm.Provider { return respelled{p} }
			d.open(true)
		}},
		cache.NewContent: {quiet: true, act: func(d *fixture) { check(d.t, d.Shell(d.t.Context(), input.Shell{Command: "seq 100000 103000"})) }},
		cache.Compacted: {quiet: true, act: func(d *fixture) {
			d.sim.Queue(says(prose("summary", 800)))
			_, err := d.Compact(d.t.Context(), "")
			check(d.t, err)
		}},
	} {
		t.Run(string(cause), func(t *testing.T) {
			d := newFixture(t, cmp.Or(c.model, sonnet), "keep_alive = false")
			d.write("AGENTS.md", "Indent with tabs.")
			d.open(false)
			d.say(prose("trunk", 4000), says("Yes."))
			if d.verdict().Cause != cache.FirstRequest || d.verdict().Alert() {
				t.Errorf("the first request: %+v", d.verdict())
			}
			d.say("More.")
			if d.verdict().Cause != "" {
				t.Errorf("a healthy request: %+v", d.verdict())
			}
			c.act(d)
			d.say("Now.")
			v := d.verdict()
			if v.Cause != cause || v.Alert() == c.quiet || !c.quiet && (v.Lost < 4000 || *v.LostCost <= 0) {
				t.Fatalf("verdict %+v", v)
			}
			for word := range strings.FieldsSeq(c.shows) {
				if !strings.Contains(v.Change.Source+v.Change.After, word) {
					t.Errorf("the difference lacks %q: %+v", word, v.Change)
				}
			}
			if broke := cause == cache.HistoryChanged; v.Undeclared != broke || len(d.audit().Breaks) > 0 != broke {
				t.Errorf("undeclared %t, audit %+v", v.Undeclared, d.audit())
			}
			d.say("And on.")
			if d.verdict().Alert() {
				t.Errorf("the next request: %+v", d.verdict())
			}
		})
	}
}

func TestOnlyTheResetsThatThePersonConfirmedRaiseNoAlert(t *testing.T) {
	for _, confirmed := range [][]bool{{true}, {true, true}, {true, false}, {false, true}} {
		d := start(t, sonnet, "")
		d.say(prose("trunk", 4000))
		for i, agreed := range confirmed {
			d.write("AGENTS.md", strings.Repeat("A rule. ", i+1))
			reset, err := d.Resets().ForReload()
			reset.Confirmed = agreed
			d.apply(reset, err)
		}
		d.say("Now.")
		if v := d.verdict(); v.Lost < 4000 || v.Alert() != slices.Contains(confirmed, false) {
			t.Errorf("%v: %+v", confirmed, v)
		}
		d.sim.Evict()
		d.say("Later.")
		if !d.verdict().Alert() {
			t.Errorf("%v: a later loss raised no alert", confirmed)
		}
	}
}

func TestAnExpiryNamesOnlyASettingThatWouldHaveHelped(t *testing.T) {
	for pause, want := range map[time.Duration]cache.Prevention{6 * time.Minute: cache.KeepAlive, 55 * time.Minute: cache.LongCache, 3 * time.Hour: ""} {
		d := start(t, sonnet, "keep_alive = false")
		d.say(prose("trunk", 4000))
		d.clock.pass(pause)
		d.say("Now.")
		if v := d.verdict(); v.Cause != cache.Expired || v.Prevention != want {
			t.Errorf("after %s: %+v", pause, v)
		}
	}
}

func TestAPromptBelowTheMinimumAndMissingCountsRaiseNoAlert(t *testing.T) {
	d := start(t, "anthropic/claude-haiku-4-5", "")
	d.say("One.")
	d.say("Two.")
	if d.verdict().Cause != cache.BelowMinimum {
		t.Errorf("verdict %+v", d.verdict())
	}
	d.quiet()
	for _, counts := range []sim.Counts{sim.NoCacheCounts, sim.NoUsage} {
		d = start(t, deepseek, "")
		d.sim.Set(func(o *sim.Options) { o.Counts = counts })
		d.say("One.")
		if total := d.say("Two.").Total; d.verdict() != (cache.Verdict{}) || total.Hit() != nil || total.Priced != 0 {
			t.Errorf("verdict %+v, total %+v", d.verdict(), total)
		}
	}
}

func TestGeminisUncachedTailIsExpected(t *testing.T) {
	d := start(t, gemini, "")
	d.say(prose("trunk", 6000), does(bash("true")), does(bash("true")), says("Yes."))
	d.quiet()
	if d.last().Read == 0 || d.last().Miss < 2000 {
		t.Errorf("usage %+v", d.last().Usage)
	}
}

func TestEffortIsAppendedWhereTheModelAllows(t *testing.T) {
	for _, model := range []string{sonnet, gpt} {
		d := start(t, model, "")
		d.say("One.", says("Yes."))
		d.apply(d.Resets().ForSettings("", "low"))
		if reset := d.apply(d.Resets().ForSettings("", "medium")); !reset.Appended || d.Status().Effort != "medium" {
			t.Errorf("%s: %+v", model, reset)
		}
		d.open(true)
		d.say("Two.", says("Yes."))
		if !d.last().Prompt.Contains("medium") {
			t.Errorf("%s was not told the effort", model)
		}
		d.say("Three.")
		d.linear()
		d.quiet()
		d.apply(d.Resets().ForSettings(deepseek, ""))
		d.say("Four.")
		if _, err := d.Resets().ForSettings("", "extreme"); err == nil || !strings.Contains(err.Error(), "max") {
			t.Errorf("an unknown effort gave %v", err)
		}
		d.verify()
	}
}

func TestSwitchingWorksInEveryDirectionAtTheStatedPrice(t *testing.T) {
	models := []string{sonnet, gpt, deepseek, gemini, "qwen/qwen4-max", "openrouter/anthropic/claude-sonnet-5.5", "ollama/sim"}
	d := start(t, sonnet, "")
	d.say(prose("trunk", 3000), does(bash("true")), says("Yes."))
	if reset, _ := d.Resets().ForSettings(gpt, ""); reset.Tokens < 3000 || *reset.Cost < 10**reset.Instead {
		t.Errorf("the price of a switch: %+v", reset)
	}
	for _, from := range models {
		for _, to := range models {
			for _, model := range []string{from, to} {
				d.apply(d.Resets().ForSettings(model, ""))
				d.say("On "+model, does(call("glob", "pattern", "x")), says("Yes."))
			}
		}
	}
}

func TestARejectedHistoryIsRepairedByADeclaredReset(t *testing.T) {
	for message, gone := range map[string]sim.BlockKind{
		"messages.1.content.0: this thinking block is bound to a different conversation": sim.ThinkingBlock,
		"messages.0.content.1.image.source.base64: Could not process image":              sim.ImageBlock,
	} {
		d := start(t, sonnet, "")
		d.write("shot.png", pngOf(t, 40))
		d.say("See @shot.png "+prose("trunk", 500), says("Seen."))
		d.say("Again.", sim.Reply{Fault: sim.Fault{Status: 400, Message: message}}, sim.Reply{Text: "Fine."})
		if slices.ContainsFunc(d.last().Prompt.Blocks, func(b sim.Block) bool { return b.Kind == gone }) {
			t.Errorf("the %s is still sent", gone)
		}
		if change := d.Tree().Requests()[1].Verdict.Change; d.audit().Resets != 1 || change != nil && change.Before == change.After {
			t.Errorf("audit %+v, change %+v", d.audit(), change)
		}
		repaired := d.last().Prompt
		d.open(true)
		d.say("Later.")
		check(t, d.last().Prompt.Extends(repaired))
	}
}

func warmedUp(t *testing.T, model, settings string) *fixture {
	d := start(t, model, settings)
	d.say(prose("trunk", 20_000), does(bash("true")), says("Yes."))
	return d
}

func TestKeepAliveCoversAboutAnHourAndStaysOutOfHistory(t *testing.T) {
	d := warmedUp(t, sonnet, "")
	nodes := d.Tree().Last()
	d.clock.pass(50 * time.Minute)
	if d.Status().Outlook.Read < 20_000 || d.Status().Renewals != 11 || d.Tree().Last() != nodes {
		t.Errorf("after 50 minutes: %+v", d.Status())
	}
	d.say("Back.")
	d.quiet()
	d.linear()
	before := d.renewals()
	d.clock.pass(10 * time.Hour)
	if renewals, st := d.renewals()-before, d.Status(); renewals < 12 || renewals > 16 || st.Outlook.Read != 0 || st.Keeping {
		t.Errorf("%d renewals in a night; %+v", renewals, st)
	}
	d.billed()
}

func TestKeepAliveHoldsThroughALongWaitButNeverPaysMoreThanTheMiss(t *testing.T) {
	for _, model := range []string{sonnet, gpt} {
		for _, lifetimes := range []time.Duration{3, 100} {
			d := newFixture(t, model, "")
			d.opts.Mode = config.ModeAsk
			d.approve(func(question.Question) question.Answer {
				d.clock.pass(lifetimes * d.Status().Model.Cache.TTL)
				return question.Answer{Option: "y"}
			})
			d.open(false)
			d.say(prose("trunk", 20_000))
			d.say("Write.", does(call("write", "file", "a", "text", "x")), says("Yes."))
			var spent float64
			for _, e := range d.sim.Ledger() {
				if e.Kind == sim.Ping {
					spent += e.Cost
				}
			}
			if v := d.verdict(); spent == 0 || v.Alert() != (lifetimes == 100) || v.Alert() && spent > *v.LostCost {
				t.Errorf("%s, %d lifetimes: spent %v, verdict %+v", model, lifetimes, spent, v)
			}
			d.billed()
		}
	}
}

func TestKeepAliveGoesOnAfterEscOrAFailure(t *testing.T) {
	d := warmedUp(t, sonnet, "")
	d.interruptOn(is[event.Streamed], "Never mind.", does(bash("true")))
	d.clock.pass(20 * time.Minute)
	if _, err := d.try("Again.", sim.Reply{Fault: sim.Fault{Status: 400, Message: "no"}}); err == nil {
		t.Fatal("the request did not fail")
	}
	d.clock.pass(20 * time.Minute)
	d.say("Back.")
	d.quiet()
}

func TestAWaitForASubAgentIsIdlenessAndNoBranch(t *testing.T) {
	d := warmedUp(t, sonnet, "keep_alive = false")
	d.on(func(e event.Event) {
		if is[event.CallStarted](e) && e.Run != 0 {
			d.clock.pass(3 * time.Minute)
		}
	})
	d.say("Delegate.", does(call("invoke_skill", "skill", "general", "task", "Work.")), does(bash("true")), does(bash("true")), says("Report."), says("Yes."))
	if v := d.verdict(); v.Cause != cache.Expired || v.Idle < 359 {
		t.Errorf("verdict %+v", v)
	}
}

func TestSwitchingStraightBackKeepsTheCache(t *testing.T) {
	d := warmedUp(t, sonnet, "")
	for _, model := range []string{gpt, deepseek, sonnet} {
		check(t, d.Pin(store.Pin{Text: "Before " + model}))
		d.apply(d.Resets().ForSettings(model, ""))
	}
	d.clock.pass(20 * time.Minute)
	d.say("After all.")
	d.tailHas("Before "+gpt, "Before "+sonnet)
	d.linear()
	d.quiet()
}

func TestAReloadNamesAFileThatCameOrWent(t *testing.T) {
	d := start(t, sonnet, "")
	d.say("One.")
	d.write("AGENTS.md", "Indent with tabs.")
	came := d.apply(d.Resets().ForReload())
	check(t, os.Remove(d.root+"/AGENTS.md"))
	if went := d.apply(d.Resets().ForReload()); came.Change.Source != "AGENTS.md" || went.Change.Source != "AGENTS.md" {
		t.Errorf("%+v, then %+v", came.Change, went.Change)
	}
}

func TestNoKeepAliveWhereItCannotPay(t *testing.T) {
	for name, c := range map[string]struct {
		fixture  func(t *testing.T) *fixture
		renewals int
	}{
		"turned off":  {func(t *testing.T) *fixture { return warmedUp(t, sonnet, "keep_alive = false") }, 0},
		"deepseek":    {func(t *testing.T) *fixture { return warmedUp(t, deepseek, "") }, 0},
		"local":       {func(t *testing.T) *fixture { return warmedUp(t, "llamacpp/sim", "") }, 0},
		"no read yet": {func(t *testing.T) *fixture { d := start(t, sonnet, ""); d.say(prose("trunk", 20_000)); return d }, 0},
		"asleep":      {func(t *testing.T) *fixture { d := warmedUp(t, sonnet, ""); d.clock.sleep(5 * time.Minute); return d }, 0},
		"missed":      {func(t *testing.T) *fixture { d := warmedUp(t, sonnet, ""); d.sim.Evict(); return d }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			d := c.fixture(t)
			d.clock.pass(100 * time.Hour)
			if d.renewals() != c.renewals {
				t.Errorf("%d renewals", d.renewals())
			}
		})
	}
}

func TestTheLongLifetimeIsFixedAtTheStart(t *testing.T) {
	d := warmedUp(t, sonnet, "long_cache = true\nkeep_alive = false")
	d.write("../home/.config/stet/config.toml", "keep_alive = false")
	d.open(true)
	d.clock.pass(50 * time.Minute)
	d.say("Back.")
	if d.last().WriteLong == 0 {
		t.Errorf("usage %+v", d.last().Usage)
	}
	d.quiet()
	d.billed()
}

func TestThinkingThatTheModelDropsIsNoAlert(t *testing.T) {
	for _, model := range []string{"llamacpp/sim", "anthropic/claude-haiku-4-5"} {
		d := start(t, model, "")
		d.say(prose("trunk", 5000), does(bash("seq 500")), does(bash("seq 600")), says("Yes."))
		d.say("Next.")
		d.quiet()
		d.sim.Evict()
		d.say("Last.")
		if d.verdict().Cause != cache.Provider {
			t.Errorf("%s: a real loss gave %+v", model, d.verdict())
		}
	}
}

func TestAFirstImageIsNotBlamedOnTheProvider(t *testing.T) {
	d := start(t, sonnet, "")
	d.write("shot.png", pngOf(t, 40))
	d.say(prose("trunk", 5000))
	d.say("See ./shot.png")
	if d.verdict().Cause != cache.SettingsChanged || d.verdict().Change.Block != "images" {
		t.Errorf("verdict %+v", d.verdict())
	}
}

func TestAKeepAliveDoesNotMakeASessionTheLatest(t *testing.T) {
	d := warmedUp(t, sonnet, "")
	check(t, os.Chtimes(d.Tree().Path(), time.Time{}, time.Now().Add(-time.Hour)))
	d.store().Sessions()
	other := d.process(false)
	_, err := other.Send(t.Context(), prompt("Newer."))
	check(t, err)
	other.Close()
	d.clock.pass(5 * time.Minute)
	if list := d.store().Sessions(); list[0].Title != "Newer." || list[1].Total().Requests != 3 {
		t.Errorf("sessions %+v", list)
	}
}

func TestAProviderThatChangesItsWireIsADeclaredReset(t *testing.T) {
	d := newFixture(t, "own/sim", "")
	d.tolerant = true // the old requests can no longer be encoded as they were
	for i, wire := range []string{"responses", "anthropic", "chat"} {
		d.write("../home/.config/stet/config.toml", fmt.Sprintf("[providers.own]\nwire = %q\nbase_url = %q", wire, os.Getenv("ANTHROPIC_BASE_URL")))
		d.open(i > 0)
		d.say("Go.", does(bash("true")), says("Yes."))
		if d.audit().Resets != i || d.verdict().Undeclared {
			t.Errorf("%s: %+v", wire, d.audit())
		}
	}
}

func TestAnUnknownMemberOfAFamilyIsKeptAlive(t *testing.T) {
	d := warmedUp(t, "anthropic/claude-unheard-of", "")
	d.clock.pass(100 * time.Hour)
	if n := d.renewals(); n < 3 || n > 11 { // twelve reads at a tenth would cost more than the miss
		t.Errorf("%d renewals", n)
	}
}

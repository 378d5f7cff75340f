package cache

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stet/internal/llm"
	"stet/internal/property"
)

var (
	monday = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	sonnet = Terms{
		Rules:  llm.CacheRules{Style: llm.CacheMarkers, TTL: 5 * time.Minute, LongTTL: time.Hour, Minimum: 512, Renewable: true},
		Prices: &llm.Prices{Rates: llm.Rates{Input: 2, Read: 0.1, Write: 2.5, WriteLong: 4, Output: 10}}, Now: monday,
	}
)

func TestPrice(t *testing.T) {
	tiered := &llm.Prices{Rates: llm.Rates{Input: 1, Read: 0.1}, TierAbove: 100_000, Tier: llm.Rates{Input: 5, Read: 0.5}}
	peaked := &llm.Prices{Rates: llm.Rates{Input: 1}, PeakHours: [][2]int{{6, 10}}, PeakFactor: 2}
	million := llm.Usage{Miss: 1e6}
	for name, c := range map[string]struct {
		usage       llm.Usage
		prices      *llm.Prices
		at          time.Time
		cost, saved float64
	}{
		"every rate":        {llm.Usage{Read: 1e6, Write: 3e5, WriteLong: 1e5, Miss: 1e5, Output: 1e4}, sonnet.Prices, monday, 1.3, 1.6},
		"at the edge":       {llm.Usage{Read: 100_000}, tiered, monday, 0.01, 0.09},
		"over the edge":     {llm.Usage{Read: 100_000, Miss: 1}, tiered, monday, 0.050005, 0.45},
		"peak":              {million, peaked, monday.Add(-3 * time.Hour), 2, 0},
		"peak's end":        {million, peaked, monday.Add(-2 * time.Hour), 1, 0},
		"peak in Hawaii":    {million, peaked, monday.Add(-6 * time.Hour).In(time.FixedZone("", -10*3600)), 2, 0},
		"weekend":           {million, peaked, monday.Add(-27 * time.Hour), 1, 0},
		"stated by gateway": {llm.Usage{Miss: 5, Billed: new(0.25)}, nil, monday, 0.25, 0},
	} {
		c.usage.Detail = llm.CacheCounts
		if bill := Price(c.usage, c.prices, c.at); math.Abs(bill.Cost-c.cost) > 1e-9 || math.Abs(bill.Saved-c.saved) > 1e-9 {
			t.Errorf("%s: %+v", name, bill)
		}
	}
	if Price(llm.Usage{Detail: llm.TotalsOnly, Miss: 5}, sonnet.Prices, monday) != nil || Price(llm.Usage{Detail: llm.CacheCounts}, nil, monday) != nil {
		t.Error("an unknown bill was given a figure")
	}
}

func TestTheGuardAndTheDiffAgreeOnAnyHistory(t *testing.T) {
	shape := func(texts []string) (Shape, Chain) {
		s := Shape{Prefix: &llm.Prefix{System: texts[0]}}
		chain := NewChain(s.Prefix)
		for _, text := range texts[1:] {
			s.History = append(s.History, llm.Encoded{Data: []byte("{" + text + "}")})
			chain = chain.Add(s.History[len(s.History)-1])
		}
		return s, chain
	}
	property.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "è"}), 1, 4)
		before, was := shape(texts.Draw(t, "before"))
		after, now := shape(texts.Draw(t, "after"))
		if change := Compare(before, after); now.Extends(was.Print(len(before.History))) != (change == nil) || change != nil && change.Before == change.After {
			t.Fatalf("change %+v", change)
		}
	})
}

func TestCompareShowsTheCharacters(t *testing.T) {
	got := Compare(Shape{Prefix: &llm.Prefix{Project: "Use café"}}, Shape{Prefix: &llm.Prefix{Project: "Use cafè"}})
	if want := (Change{Cause: SystemChanged, Block: ProjectBlock, Offset: 7, Before: "Use café", After: "Use cafè"}); *got != want {
		t.Errorf("%+v", got)
	}
}

func TestALossAlertsAtAnyHitRate(t *testing.T) {
	entry := Entry{Tokens: 100_000, Used: monday, Sure: true}
	v := sonnet.Diagnose(llm.Usage{Detail: llm.CacheCounts, Read: 97_000, Write: 3100}, Expectation{Previous: 100_000, Used: monday, Entry: entry}, "")
	if v.Cause != Provider || v.Lost != 3000 || math.Abs(*v.LostCost-0.0072) > 1e-9 {
		t.Errorf("%+v", v)
	}
}

func TestRenewalsScaleWithTheLifetime(t *testing.T) {
	for _, lifetime := range []time.Duration{5 * time.Minute, 2500 * time.Millisecond} {
		terms := sonnet
		terms.Rules.TTL = lifetime
		p := Pause{Entry: Entry{Tokens: 100_000, Used: monday}}
		for terms.Now = terms.RenewalDue(p.Entry); terms.RenewalPays(p); terms.Now = terms.RenewalDue(p.Entry) {
			if terms.Now.Sub(p.Entry.Used) > lifetime*9/10 {
				t.Fatal("a renewal is due after 90% of the lifetime")
			}
			p.Entry.Used, p.Renewals, p.Spent = terms.Now, p.Renewals+1, p.Spent+0.01
		}
		if p.Renewals != 13 {
			t.Errorf("%d renewals at a lifetime of %v", p.Renewals, lifetime)
		}
	}
}

func TestBudget(t *testing.T) {
	for want, m := range map[int]llm.Model{
		200_000: {Window: 1e6}, 175_000: {Window: 200_000}, 7168: {Window: 8192},
		100_000: {Window: 1e6, Prices: &llm.Prices{TierAbove: 100_000}},
	} {
		if got := Budget(200_000, m); got != want {
			t.Errorf("%+v: %d", m, got)
		}
	}
}

// Package cache holds the sums behind stet's use of prompt caches, as pure functions: what a request cost, whether
// it extended the one before, why it missed, and when a keep-alive or a compaction pays.
package cache

import (
	"time"

	"stet/internal/llm"
)

const million = 1e6

// Bill is what one request cost, and what the cache saved against plain input. Both are in US dollars.
type Bill struct {
	Cost  float64 `json:"cost"`
	Saved float64 `json:"saved"`
}

// Price gives a request's bill, or nil where the prices or the counts are unknown.
func Price(u llm.Usage, prices *llm.Prices, at time.Time) *Bill {
	var bill *Bill
	if prices != nil && u.Detail == llm.CacheCounts {
		r := rates(prices, u.Prompt(), at)
		input := dollars(u.Read, r.Read) + dollars(u.Write-u.WriteLong, r.Write) + dollars(u.WriteLong, r.WriteLong) + dollars(u.Miss, r.Input)
		bill = &Bill{Cost: input + dollars(u.Output, r.Output), Saved: dollars(u.Prompt(), r.Input) - input}
	}
	if u.Billed != nil {
		if bill == nil {
			bill = &Bill{}
		}
		bill.Cost = *u.Billed
	}
	return bill
}

// Terms are the rules and prices that apply to one branch at one time.
type Terms struct {
	Rules  llm.CacheRules
	Prices *llm.Prices
	Long   bool // the session uses the long lifetime
	Now    time.Time
}

// Lifetime is how long an entry lasts after its last use, or 0 where that is not published.
func (t Terms) Lifetime() time.Duration {
	if t.long() {
		return t.Rules.LongTTL
	}
	return t.Rules.TTL
}

func (t Terms) long() bool { return t.Long && t.Rules.LongTTL > 0 }

// Input is the price of a prompt of which read tokens come from the cache, or nil for an unpriced model.
func (t Terms) Input(prompt, read int) *float64 {
	if t.Prices == nil {
		return nil
	}
	return new(t.input(prompt, read))
}

func (t Terms) input(prompt, read int) float64 {
	r := rates(t.Prices, prompt, t.Now)
	fresh := r.Write
	if t.long() {
		fresh = r.WriteLong
	}
	return dollars(read, r.Read) + dollars(prompt-read, fresh)
}

// Loss is what it costs to send tokens of a prompt afresh instead of reading them, or nil for an unpriced model.
func (t Terms) Loss(prompt, tokens int) *float64 {
	if t.Prices == nil {
		return nil
	}
	return new(t.input(prompt, 0) - t.input(prompt, min(tokens, prompt)))
}

// Readable is how much of an entry a prompt can be expected to read.
func (t Terms) Readable(entry, prompt int) int {
	if entry < t.Rules.Minimum {
		return 0
	}
	n := max(min(entry, prompt-t.Rules.UncachedTail), 0)
	return n - n%max(t.Rules.Grain, 1)
}

func rates(p *llm.Prices, prompt int, at time.Time) llm.Rates {
	r := p.Rates
	if p.TierAbove > 0 && prompt > p.TierAbove {
		r = p.Tier
	}
	// Without a fee for writing, new tokens cost the plain rate.
	r.Write = max(r.Write, r.Input)
	r.WriteLong = max(r.WriteLong, r.Write)
	if f := p.PeakFactor; peak(p, at.UTC()) {
		r = llm.Rates{Input: r.Input * f, Read: r.Read * f, Write: r.Write * f, WriteLong: r.WriteLong * f, Output: r.Output * f}
	}
	return r
}

func peak(p *llm.Prices, at time.Time) bool {
	if at.Weekday() == time.Saturday || at.Weekday() == time.Sunday {
		return false
	}
	for _, hours := range p.PeakHours {
		if hours[0] <= at.Hour() && at.Hour() < hours[1] {
			return true
		}
	}
	return false
}

func dollars(tokens int, rate float64) float64 { return float64(tokens) * rate / million }

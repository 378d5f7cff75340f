package cache

import (
	"math"
	"time"

	"stet/internal/llm"
)

const (
	renewAt  = 0.85 // of the lifetime
	renewBy  = 0.97 // later than this, the renewal could arrive after the entry is gone
	renewGap = 1 - renewAt
)

// Pause is a wait during which an entry could be kept alive.
type Pause struct {
	Entry    Entry
	Renewals int     // so far in this pause
	Spent    float64 // on them
	Working  bool    // a turn is under way, so another request is certain
}

// RenewalDue is when the entry is next to be renewed.
func (t Terms) RenewalDue(e Entry) time.Time {
	return e.Used.Add(time.Duration(renewAt * float64(t.Lifetime())))
}

// RenewalPays reports whether renewing now is in time, and is expected to save more than it costs.
func (t Terms) RenewalPays(p Pause) bool {
	tokens := p.Entry.Tokens
	if !t.Rules.Renewable || tokens < t.Rules.Minimum ||
		t.Now.Sub(p.Entry.Used) >= time.Duration(renewBy*float64(t.Lifetime())) {
		return false
	}
	if t.Prices == nil {
		// Only the ratio of a read to a write matters, and no model with renewals has a worse one than this.
		t.Prices = &llm.Prices{Rates: llm.Rates{Input: 1, Read: 0.1, Write: 1.25, WriteLong: 2}}
		p.Spent = float64(p.Renewals) * t.input(tokens, tokens)
	}
	cost, miss := t.input(tokens, tokens), *t.Loss(tokens, tokens)
	if p.Spent+cost > miss {
		return false
	}
	if p.Working {
		return true
	}
	// The renewal helps if the person comes back after the old entry would have gone, and before the new one does.
	life := t.usualLifetime().Seconds()
	idle := float64(p.Renewals+1) * renewAt * life
	chance := (pausesLongerThan(idle+renewGap*life) - pausesLongerThan(idle+life)) / pausesLongerThan(idle)
	return chance*miss > cost
}

// usualLifetime is the vendor's own lifetime. Pauses are counted in it, so that every time scales with a configured one.
func (t Terms) usualLifetime() time.Duration {
	short, long := 5*time.Minute, time.Hour
	if t.Rules.Style == llm.CacheBreakpoints {
		short, long = 30*time.Minute, 12*time.Hour
	}
	if t.long() {
		return long
	}
	return short
}

// pausesLongerThan is the share of people's pauses that last longer than so many seconds, interpolated as a power law
// between the figures of TraceLab (University of Washington, CC BY 4.0).
func pausesLongerThan(seconds float64) float64 {
	points := [...]struct{ seconds, share float64 }{{86, 0.5}, {300, 0.25}, {1260, 0.1}, {3600, 0.044}, {50400, 0.01}}
	i := 1
	for i < len(points)-1 && seconds > points[i].seconds {
		i++
	}
	a, b := points[i-1], points[i]
	return a.share * math.Pow(seconds/a.seconds, math.Log(b.share/a.share)/math.Log(b.seconds/a.seconds))
}

package cache

import (
	"time"

	"stet/internal/llm"
)

// Touch is an answered request, as one branch sees it.
type Touch struct {
	At     time.Time
	Depth  int  // how far along the branch the request went; any measure that grows along it
	Ends   bool // it ended there, and so wrote an entry of Tokens there
	Tokens int
}

// Entry is a place on a branch where the provider has, or had, a cache entry.
type Entry struct {
	Depth  int
	Tokens int
	Used   time.Time
	Sure   bool // it rests on documented rules alone
}

// Warm reports whether the entry should still be there.
func (t Terms) Warm(e Entry) bool {
	return e.Tokens >= max(t.Rules.Minimum, 1) && t.alive(e.Used, t.Now)
}

func (t Terms) alive(used, at time.Time) bool {
	return t.Lifetime() == 0 || at.Sub(used) < t.Lifetime()
}

// Newest replays touches, oldest first, and gives the deepest entry that is still warm. With none it gives the
// deepest that was ever written, which is the zero Entry for a branch that no request has reached.
func (t Terms) Newest(touches []Touch) Entry {
	promised := t.Rules.Style == llm.CacheMarkers || t.Rules.Style == llm.CacheBreakpoints
	var live []Entry
	var deepest Entry
	for _, touch := range touches {
		kept := live[:0]
		for _, e := range live {
			if !t.alive(e.Used, touch.At) || touch.Ends && e.Depth == touch.Depth {
				continue
			}
			if e.Depth <= touch.Depth {
				// That a long read renews the shorter entries on its path is reported, but not promised.
				e.Used, e.Sure = touch.At, false
			}
			kept = append(kept, e)
		}
		live = kept
		if touch.Ends {
			e := Entry{Depth: touch.Depth, Tokens: touch.Tokens, Used: touch.At, Sure: promised}
			if live = append(live, e); e.Depth >= deepest.Depth {
				deepest = e
			}
		}
	}
	var best Entry
	for _, e := range live {
		if t.Warm(e) && e.Depth >= best.Depth {
			best = e
		}
	}
	if best.Tokens == 0 {
		return deepest
	}
	return best
}

// Outlook is what the next request on a branch can expect.
type Outlook struct {
	Tokens  int       // its size before anything new
	Read    int       // how many of them the cache should hold
	Expires time.Time // zero when cold, or where no lifetime is published
	Sure    bool
	Cost    *float64 // of those tokens
}

// Outlook prices a branch of so many tokens whose best entry is e.
func (t Terms) Outlook(e Entry, tokens int) Outlook {
	o := Outlook{Tokens: tokens, Sure: e.Sure || e.Tokens == 0}
	if t.Warm(e) {
		o.Read = t.Readable(e.Tokens, tokens)
		if t.Lifetime() > 0 {
			o.Expires = e.Used.Add(t.Lifetime())
		}
	}
	o.Cost = t.Input(tokens, o.Read)
	return o
}

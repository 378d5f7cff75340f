package cache

import (
	"cmp"
	"slices"
	"time"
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

// Newest gives the deepest entry that is still warm, from touches in the order of their times. With none it gives
// the deepest that was ever written, which is the zero Entry for a branch that no request has reached.
func (t Terms) Newest(touches []Touch) (deepest Entry) {
	var writes []int
	for i, touch := range touches {
		if touch.Ends {
			writes = append(writes, i)
		}
	}
	slices.SortFunc(writes, func(a, b int) int { return cmp.Or(touches[b].Depth-touches[a].Depth, b-a) })
	for rank, i := range writes {
		e := t.Written(touches[i])
		e.Sure = e.Sure && t.Warm(e)
		// That a long read renews the shorter entries on its path is reported, but not promised.
		for _, later := range touches[i+1:] {
			if !t.alive(e.Used, later.At) {
				break
			}
			if later.Depth >= e.Depth {
				e.Used = later.At
			}
		}
		if t.Warm(e) {
			return e
		}
		if rank == 0 {
			deepest = e
		}
		if !t.alive(touches[len(touches)-1].At, t.Now) {
			break
		}
	}
	return deepest
}

// Written is the entry that a request left at its end.
func (t Terms) Written(touch Touch) Entry {
	return Entry{Depth: touch.Depth, Tokens: touch.Tokens, Used: touch.At, Sure: t.Rules.Style.Explicit()}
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
	o := Outlook{Tokens: tokens, Sure: e.Sure || !t.Warm(e)}
	if t.Warm(e) {
		o.Read = t.Readable(e.Tokens, tokens)
		if t.Lifetime() > 0 {
			o.Expires = e.Used.Add(t.Lifetime())
		}
	}
	o.Cost = t.Input(tokens, o.Read)
	return o
}

// Package report turns stored sessions into what both the screens and the subcommands show.
package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
)

// Paint styles a report. Nothing depends on it: each kind of token has a shade of its own too.
type Paint struct {
	Read, Write, Miss, Bold, Dim, Warn func(string) string
}

// NoPaint leaves text as it is.
func NoPaint() Paint { return Paint{unpainted, unpainted, unpainted, unpainted, unpainted, unpainted} }

func unpainted(s string) string { return s }

// Tokens abbreviates a count: 12, 1.2k, 48.1k, 481k, 1.20M.
func Tokens(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 99_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.2fM", float64(n)/1e6)
}

// Dollars keeps enough digits to tell small amounts apart. Nil is unknown.
func Dollars(amount *float64) string {
	if amount == nil {
		return "$?"
	}
	sign, size := "", math.Abs(*amount)
	if *amount <= -0.00005 {
		sign = "-"
	}
	switch {
	case size >= 0.1 || size == 0:
		return fmt.Sprintf("%s$%.2f", sign, size)
	case size >= 0.01:
		return fmt.Sprintf("%s$%.3f", sign, size)
	}
	return fmt.Sprintf("%s$%.4f", sign, size)
}

// Cost is what a total cost, marked as a lower bound if some of its requests have no price. What a plan
// pays for adds nothing.
func Cost(t cache.Total) string {
	switch {
	case t.AllOnPlan():
		return "plan"
	case t.Priced+t.OnPlan == t.Requests:
		return Dollars(&t.Cost)
	case t.Priced == 0:
		return Dollars(nil)
	}
	return Dollars(&t.Cost) + "+"
}

// CostOf is Cost in words, with the requests that it is for.
func CostOf(t cache.Total) string {
	requests := plain.Count(t.Requests, "request")
	switch {
	case t.AllOnPlan():
		return requests + " on your plan"
	case t.Priced == 0:
		return requests + ", cost unknown"
	}
	return Cost(t) + " for " + requests
}

// KnownCost is Cost, or empty where no request had a price.
func KnownCost(t cache.Total) string {
	if t.Priced == 0 {
		return ""
	}
	return Cost(t)
}

// Percent rounds down, so that 100% means that nothing missed. Nil is unknown.
func Percent(share *float64) string {
	if share == nil {
		return "?%"
	}
	return fmt.Sprintf("%d%%", int(*share*100+1e-9))
}

// Counts is "read 48.1k  write 1.2k  miss 12  97%", with question marks for what is unknown.
func Counts(t cache.Total, gap string) string {
	read, write, miss, hit := Tokens(t.Read), Tokens(t.Write), Tokens(t.Miss), Percent(t.Hit())
	if t.Requests == 0 {
		hit = "0%"
	} else if t.Detailed == 0 {
		read, write, miss = "?", "?", "?"
	}
	return strings.Join([]string{"read " + read, "write " + write, "miss " + miss, hit}, gap)
}

// Span is a duration in its largest unit.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(max(d, 0).Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	}
	return fmt.Sprintf("%dd", int(d.Hours()/24))
}

// Warmth says whether a branch's cache should be there.
func Warmth(o cache.Outlook) string {
	switch {
	case o.Read == 0:
		return "cold"
	case o.Read < o.Tokens/2:
		return "partly warm"
	case !o.Sure:
		return "probably warm"
	}
	return "warm"
}

// Price is what continuing would cost, or for an unpriced model how much it would have to take in afresh.
func Price(o cache.Outlook) string {
	if o.Cost == nil {
		return Tokens(o.Tokens-o.Read) + " new"
	}
	return Dollars(o.Cost)
}

// Bytes abbreviates a size.
func Bytes(n int64) string {
	if n < 1<<20 {
		return fmt.Sprintf("%d KB", (n+1023)>>10)
	}
	if n >= 1<<30 {
		return fmt.Sprintf("%.1f GB", float64(n)/(1<<30))
	}
	return fmt.Sprintf("%.1f MB", float64(n)/(1<<20))
}

// Sum spells out the sum behind a compaction.
func Sum(c cache.Compaction) string {
	text := fmt.Sprintf("%s → %s tokens, of a budget of %s", Tokens(c.Before), Tokens(c.After), Tokens(c.Budget))
	if c.Cost == nil || c.After >= c.Before {
		return text
	}
	return text + fmt.Sprintf("; costs about %s and saves %s a step, %s over the %s expected",
		Dollars(c.Cost), Dollars(c.PerStep), Dollars(new(*c.PerStep*float64(c.Steps))), plain.Count(c.Steps, "step"))
}

// Model gives a model's window and its prices for a million tokens.
func Model(m llm.Model) string {
	window := "window unknown"
	if m.Window > 0 {
		window = Tokens(m.Window) + " window"
	}
	if m.OnPlan {
		return window + " · on your plan"
	}
	if m.Prices == nil {
		return window
	}
	return fmt.Sprintf("%s · in $%g, read $%g, out $%g", window, m.Prices.Input, m.Prices.Read, m.Prices.Output)
}

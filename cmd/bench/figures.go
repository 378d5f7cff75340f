package main

import (
	"cmp"
	"slices"

	"stet/cmd/bench/script"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/llm/sim"
)

// figures sum up a simulator's ledger. Money is in US dollars, and token counts leave out keep-alives.
type figures struct {
	script.Counts
	requests, keepAlives int
	read, prefilled      int
	bill, perfect        float64
}

// oneWord is the most that the answer to a keep-alive takes.
const oneWord = 4

func (b *bench) sum(ledger []sim.Entry, counts script.Counts) figures {
	f := figures{Counts: counts}
	for _, e := range ledger {
		f.bill += e.Cost
		if e.Kind == sim.Ping || e.Output <= oneWord {
			f.keepAlives++
			continue
		}
		// DeepSeek caches its own output, and so can read what no request has held.
		prompt, fresh := e.Read+e.Write+e.Miss, min(e.Fresh, e.Write+e.Miss)
		f.requests++
		f.read += e.Read
		f.prefilled += e.Write + e.Miss
		f.perfect += cache.Price(llm.Usage{Read: prompt - fresh, Write: fresh, Output: e.Output, Detail: llm.CacheCounts}, b.prices, e.Time).Cost
	}
	return f
}

func total(sessions []figures) (sum figures) {
	for _, f := range sessions {
		sum.AskedAgain += f.AskedAgain
		sum.Summaries += f.Summaries
		sum.requests += f.requests
		sum.keepAlives += f.keepAlives
		sum.read += f.read
		sum.prefilled += f.prefilled
		sum.bill += f.bill
		sum.perfect += f.perfect
	}
	return sum
}

// hit is in per cent.
func (f figures) hit() float64 { return 100 * float64(f.read) / float64(f.read+f.prefilled) }

// quantile gives the value that a share of the values do not exceed, or zero if there are none.
func quantile[T cmp.Ordered](values []T, share float64) (value T) {
	if len(values) == 0 {
		return value
	}
	return slices.Sorted(slices.Values(values))[min(int(share*float64(len(values))), len(values)-1)]
}

func median[T cmp.Ordered](values []T) T { return quantile(values, 0.5) }

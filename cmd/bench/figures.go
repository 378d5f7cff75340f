package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/llm/sim"
)

// figures sum up a simulator's ledger. Money is in US dollars, and token counts leave out keep-alives.
type figures struct {
	requests, keepAlives, rejected int
	read, prefilled, fresh         int
	bill, perfect, uncached        float64
	saved                          map[string]int // by tool, the bytes that lean results left out
	prompts, appended, outputs     []int          // of each request
}

// oneWord is the most that the answer to a keep-alive takes.
const oneWord = 4

func (b *bench) sum(ledger []sim.Entry) (f figures) {
	for _, e := range ledger {
		price := func(u llm.Usage) float64 {
			u.Detail, u.Output = llm.CacheCounts, e.Output
			return cache.Price(u, b.prices, e.Time).Cost
		}
		f.bill += e.Cost
		switch {
		case e.Kind == sim.Rejected:
			f.rejected++
		case e.Kind == sim.Ping || e.Output <= oneWord:
			f.keepAlives++
		default:
			// DeepSeek caches its own output, and so can read what no request has held.
			prompt, fresh := e.Read+e.Write+e.Miss, min(e.Fresh, e.Write+e.Miss)
			f.requests, f.read, f.prefilled, f.fresh = f.requests+1, f.read+e.Read, f.prefilled+e.Write+e.Miss, f.fresh+fresh
			f.perfect += price(llm.Usage{Read: prompt - fresh, Write: fresh})
			f.uncached += price(llm.Usage{Miss: prompt})
			f.prompts, f.appended, f.outputs = append(f.prompts, prompt), append(f.appended, e.Fresh), append(f.outputs, e.Output)
		}
	}
	return f
}

// hit is in per cent.
func (f figures) hit() float64 { return 100 * float64(f.read) / float64(f.read+f.prefilled) }

const figuresHeader = "\trequests\tkeep-alives\trejected\thit\tprefill\tbill\tperfect\twaste\tx stet"

// row goes under figuresHeader.
func (f figures) row(name string, stet figures) string {
	return fmt.Sprintf("%s\t%d\t%d\t%d\t%.1f%%\t%.2fx\t$%.3f\t$%.3f\t$%.3f\t%.2f", name, f.requests, f.keepAlives, f.rejected,
		f.hit(), float64(f.prefilled)/float64(f.fresh),
		f.bill, f.perfect, max(f.bill-f.perfect, 0), f.bill/stet.bill)
}

// rejection is the first refusal in a ledger, or nil.
func rejection(ledger []sim.Entry) error {
	if i := slices.IndexFunc(ledger, func(e sim.Entry) bool { return e.Kind == sim.Rejected }); i >= 0 {
		return errors.New("the simulator refused a request: " + ledger[i].Note)
	}
	return nil
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

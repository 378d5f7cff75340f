package report

import (
	"cmp"
	"fmt"
	"slices"

	"stet/internal/llm/cache"
	"stet/store"
)

// loss adds up the requests that lost tokens for one reason.
type loss struct {
	sum      cache.Verdict
	requests int
}

// losses opens the cache report: a sentence and a remedy for each reason that tokens were lost, the dearest first, and
// the resets that the person chose last.
func losses(requests []*store.Request, total cache.Total, width int, p Paint) (lines []string) {
	found := lossesOf(requests)
	switch {
	case total.Detailed == 0:
		lines = indented("This provider reports no cache counts, so whether anything was lost is unknown.", 0, width, p.Bold)
	case len(found) == 0:
		lines = indented("Nothing lost: the cache was read wherever it could be.", 0, width, p.Read)
	}
	for _, l := range found {
		e, paint := Explained(l.sum), p.Dim
		if l.sum.Alert() {
			paint = p.Warn
		}
		if l.requests > 1 && l.sum.Lost > 0 {
			e.Headline = lossHeadline(l.sum, fmt.Sprintf("%s (%d times)", Reason(l.sum), l.requests))
		}
		lines = slices.Concat(lines, indented(e.Headline, 0, width, paint), indented(e.Remedy, 2, width, unpainted))
	}
	return lines
}

func lossesOf(requests []*store.Request) (found []*loss) {
	byWording := map[[2]string]*loss{}
	for _, r := range requests {
		v := r.Verdict
		if v.Lost == 0 && !v.Undeclared {
			continue
		}
		general := v
		general.Idle = 0
		key := [2]string{Reason(general), Explained(v).Remedy}
		l := byWording[key]
		if l == nil {
			byWording[key] = &loss{v, 1}
			found = append(found, byWording[key])
			continue
		}
		l.requests, l.sum.Idle, l.sum.Lost = l.requests+1, 0, l.sum.Lost+v.Lost
		if l.sum.LostCost != nil || v.LostCost != nil {
			l.sum.LostCost = new(orZero(l.sum.LostCost) + orZero(v.LostCost))
		}
	}
	slices.SortStableFunc(found, func(a, b *loss) int {
		switch {
		case a.sum.Alert() == b.sum.Alert():
			return cmp.Or(cmp.Compare(orZero(b.sum.LostCost), orZero(a.sum.LostCost)), b.sum.Lost-a.sum.Lost)
		case a.sum.Alert():
			return -1
		}
		return 1
	})
	return found
}

func orZero(amount *float64) float64 { return *cmp.Or(amount, new(float64)) }

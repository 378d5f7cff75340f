package try

import (
	"fmt"
	"maps"
	"slices"

	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
	"stet/store"
)

// Price says what the try is likely to cost. The amount is 0 where a model has no prices.
func (t *Try) Price() (text string, likely float64) {
	text = fmt.Sprintf("%s from %s tokens", plain.Count(t.Count, "attempt"), report.Tokens(t.openings[0].Tokens))
	var start float64
	for i, o := range t.openings {
		cost := o.First
		if slices.ContainsFunc(t.openings[:i], func(earlier session.Opening) bool { return earlier.Model == o.Model }) {
			cost = o.Next
		}
		switch {
		case o.OnPlan:
			return text + ". Each on " + o.Model + " draws on your plan's allowance.", 0
		case cost == nil:
			return text + ". There are no prices for " + o.Model + ".", 0
		}
		start += *cost
	}
	text += ": " + report.Dollars(&start) + " to start"
	turn, known := usualTurn(t.Tree, t.openings[0])
	if !known {
		return text + ", and then what each does.", start
	}
	likely = start + float64(t.Count)*turn
	return text + ", and about " + report.Dollars(&likely) + " in all if each goes like a usual turn here.", likely
}

// usualTurn is the median cost of the session's turns on a model, less the input that each started with.
func usualTurn(tree *store.Tree, on session.Opening) (cost float64, known bool) {
	byTurn := map[store.ID]float64{}
	for _, r := range tree.Requests() {
		if r.Bill == nil || r.Model != on.Model || r.Kind != store.RequestStep && r.Kind != store.RequestAgent {
			continue
		}
		if _, started := byTurn[r.Turn]; !started {
			byTurn[r.Turn] = -*on.Terms.Input(r.Usage.Prompt(), r.Usage.Read)
		}
		byTurn[r.Turn] += r.Bill.Cost
	}
	costs := slices.Sorted(maps.Values(byTurn))
	if len(costs) == 0 {
		return 0, false
	}
	return max(costs[len(costs)/2], 0), true
}

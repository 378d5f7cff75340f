package report

import (
	"cmp"
	"slices"

	"stet/internal/llm/cache"
	"stet/store"
)

// Spending groups a session's requests by their model and what they were for, the dearest first.
func Spending(tree *store.Tree) (groups []Group) {
	for _, r := range paid(tree) {
		name := kindName(r.Kind) + ", " + r.Model
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Name == name })
		if i < 0 {
			i, groups = len(groups), append(groups, Group{Name: name})
		}
		groups[i].Sum = groups[i].Sum.Plus(r.Total())
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(b.Sum.Cost, a.Sum.Cost) })
	return groups
}

// SpentOn adds up what sessions spent on one day.
func SpentOn(day string, sessions []store.Summary) (total cache.Total) {
	for _, g := range TotalsOf(sessions).Days {
		if g.Name == day {
			total = g.Sum
		}
	}
	return total
}

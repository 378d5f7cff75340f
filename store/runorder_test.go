package store

import (
	"slices"
	"testing"
)

func TestSiblingsAreListedInTheOrderOfTheirCalls(t *testing.T) {
	var order []string
	for _, n := range InCallOrder([]*Node{
		{Title: "c", Parent: 3, Number: 3}, {Title: "a", Parent: 3, Number: 1}, {Title: "d", Parent: 3},
		{Title: "b", Parent: 3, Number: 2}, {Title: "e", Parent: 9, Number: 1},
	}) {
		order = append(order, n.Title)
	}
	if !slices.IsSorted(order) || len(order) != 5 {
		t.Error(order)
	}
}

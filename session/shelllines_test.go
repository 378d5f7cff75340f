package session

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/files/realpath"
	"stet/internal/property"
	"stet/store/checkpoint"
)

func TestChangesThatArePutOffKeepTheirOrderWithinAPath(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var changes []checkpoint.Change
		for i, path := range rapid.SliceOf(rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "a/d", "ab", "/x/y"})).Draw(t, "paths") {
			changes = append(changes, checkpoint.Change{Path: path, Added: i, Ignored: rapid.Bool().Draw(t, "wanted")})
		}
		now, later := putOff(changes, func(c checkpoint.Change) bool { return c.Ignored })
		all := slices.Concat(now, later)
		if len(all) != len(changes) || slices.ContainsFunc(later, func(c checkpoint.Change) bool { return !c.Ignored }) {
			t.Fatalf("%v became %v and %v", changes, now, later)
		}
		for i, a := range all {
			for _, b := range all[i+1:] {
				if a.Added > b.Added && (realpath.Inside(a.Path, b.Path) || realpath.Inside(b.Path, a.Path)) {
					t.Fatalf("%v now comes before %v", a, b)
				}
			}
		}
	})
}

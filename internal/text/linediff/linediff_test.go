package linediff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func FuzzEdits(f *testing.F) {
	f.Add("a\nb\nc\nb\nd", "d\nc\nb\na\nb\n")
	f.Add("", "a")
	f.Fuzz(func(t *testing.T, old, now string) {
		if got, err := udiff.Apply(old, Edits(old, now)); got != now {
			t.Fatalf("%q, %v", got, err)
		}
	})
}

func TestScatteredChangesStayScattered(t *testing.T) {
	var old, now strings.Builder
	for i := range 5000 {
		fmt.Fprintln(&old, "line", i, i%10 == 0)
		fmt.Fprintln(&now, "line", i, false)
	}
	if diff := Unified("a", "a", old.String(), Edits(old.String(), now.String())); strings.Count(diff, "\n+line") != 500 {
		t.Errorf("%d added lines", strings.Count(diff, "\n+line"))
	}
}

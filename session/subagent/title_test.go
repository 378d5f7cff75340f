package subagent

import "testing"

func TestTitlesTellSiblingsApart(t *testing.T) {
	const start = "Read the code and list the faults of the "
	for _, c := range []struct {
		task   string
		others []string
		want   string
	}{
		{"find it", nil, "explore: find it"},
		{"find it", []string{"find it"}, "explore 2: find it"},
		{"find the key", []string{"find the lock"}, "explore 2: find the key"},
		{start + "auth package", []string{"other", start + "store"}, "explore 2: …of the auth package"},
		{start + "store", []string{start + "store"}, "explore 2: " + start + "store"},
	} {
		if got := Title("explore", 2, c.task, c.others); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

package linediff

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

func TestHunksTurnTheOldTextIntoTheNew(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "\n", "@@ -1 +1 @@\n", "+++ x\n", "-- y\n", noNewlineMark + "\n", "end"})
	text := rapid.Map(rapid.SliceOfN(line, 0, 30), func(lines []string) string { return strings.Join(lines, "") })
	property.Check(t, func(t *rapid.T) {
		start := strings.Repeat("same\n", rapid.IntRange(0, 9).Draw(t, "lines before"))
		old, now := start+text.Draw(t, "old"), start+text.Draw(t, "new")
		patch := ReadPatch(Unified("f", "f", old, Edits(old, now), 1<<20))
		got := old
		for _, h := range patch.Hunks {
			at := skipLines(got, max(h.Line-1-contextLines, 0))
			if !strings.HasPrefix(got[at:], h.Old) {
				t.Fatalf("%+v does not fit %q", h, got)
			}
			got = got[:at] + h.New + got[at+len(h.Old):]
		}
		if got != now || patch.Cut || old != now && patch.Name != "f" {
			t.Fatalf("%+v gives %q, want %q", patch, got, now)
		}
	})
}

func TestACutPatchSaysSo(t *testing.T) {
	now := strings.Repeat("line\n", 100)
	if patch := ReadPatch(Unified("f", "f", "", Edits("", now), 50)); !patch.Cut || !strings.HasPrefix(patch.Hunks[0].New, "line\n") {
		t.Errorf("got %+v", patch)
	}
}

package linediff

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

func TestAPatchAppliesToItsOwnTextAlone(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "\n", strings.Repeat("same\n", 8), "end"})
	text := rapid.Map(rapid.SliceOfN(line, 0, 20), func(lines []string) string { return strings.Join(lines, "") })
	property.Check(t, func(t *rapid.T) {
		old, now := text.Draw(t, "old"), text.Draw(t, "new")
		patch := ReadPatch(Unified("f", "f", old, Edits(old, now), rapid.IntRange(1, 2000).Draw(t, "limit")))
		if got, ok := patch.Apply(old); ok == patch.Cut || ok && got != now {
			t.Fatalf("%+v gives %q, %v; want %q", patch, got, ok, now)
		}
		if _, ok := patch.Apply("other\n"); ok && old != now && old != "" && old != "\n" {
			t.Fatalf("%+v fits another text", patch)
		}
	})
}

package lookalike

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

func TestARespeltEditLooksLikeTheOneAskedFor(t *testing.T) {
	texts := rapid.Custom(func(t *rapid.T) string {
		parts := []string{"a", "b", "'", "’", " ", "\u00a0", "\u200b", "é", "e\u0301", "…", ".", "日"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 6).Draw(t, "parts"), "")
	})
	property.Check(t, func(t *rapid.T) {
		inFile, replacement := "x"+texts.Draw(t, "inFile")+"y", texts.Draw(t, "replacement")
		find := Plain(inFile)
		if got := Find(texts.Draw(t, "before")+inFile+texts.Draw(t, "after"), find); got != inFile {
			t.Fatalf("found %+q", got)
		}
		if got := Respell(inFile, find, find+"z"); got != inFile+"z" {
			t.Fatalf("what is kept became %+q", got)
		}
		if got := Respell(inFile, find, replacement); Plain(got) != Plain(replacement) {
			t.Fatalf("the replacement became %+q", got)
		}
	})
}

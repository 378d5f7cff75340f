package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

func TestValues(t *testing.T) {
	secrets := []string{"", "none", "abcdefgh", "abcdefgh-longer", "efgh-overlap"}
	for text, want := range map[string]string{
		"none here":                "none here",
		"a abcdefgh-longer b":      "a " + Blank + " b",
		"abcdefgh-overlap":         Blank,
		"abcdefghabcdefgh abcdefg": Blank + " abcdefg",
	} {
		if got := Values(text, secrets, Shortest); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	const long = "0123456789abcdefghijklmnopqrstuv"
	f := NewFinder([]Pattern{
		{Value: "hunter2", Word: true}, {Before: "PIN=", Value: "12", Word: true}, {Value: long, Part: func(string) bool { return true }},
	})
	for text, want := range map[string]string{
		"hunter2 hunter22 ahunter2 (hunter2)": "# hunter22 ahunter2 (#)",
		"\x1b[1;31mhunter2\x1b[0m \\nhunter2": "\x1b[1;31m#\x1b[0m \\n#",
		"12 PIN=12 PIN=123 SPIN=12":           "12 PIN=# PIN=123 SPIN=12",
		long[:16] + "…" + long[17:]:           "#…" + long[17:],
		"<" + long[5:25] + ">" + long[3:]:     "<#>#",
	} {
		if got := strings.ReplaceAll(Spans(text, f.Find(text)), Blank, "#"); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

// Sampling must find exactly what a plain search finds.
func TestFinderAgreesWithPlainSearch(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[ab]{4,20}`), 1, 5).Draw(t, "secrets")
		text := strings.Join(rapid.SliceOf(rapid.OneOf(rapid.SampledFrom(secrets), rapid.StringMatching(`[abc]{0,9}`))).Draw(t, "parts"), "")
		var spans []Span
		for at := range len(text) {
			for _, secret := range secrets {
				if strings.HasPrefix(text[at:], secret) {
					spans = append(spans, Span{at, at + len(secret)})
				}
			}
		}
		if got, want := Values(text, secrets, 4), Spans(text, spans); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

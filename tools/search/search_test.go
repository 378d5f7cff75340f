package search

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

// agrees checks that the short cuts find what the expression finds on each line.
func agrees(fatalf func(string, ...any), expr, text string) {
	pattern, err := Compile(expr)
	if err != nil {
		return
	}
	var got, want []int
	re, start := regexp.MustCompile(expr), 0
	for line := range strings.Lines(text) {
		if re.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
			want = append(want, start)
		}
		start += len(line)
	}
	pattern.lines([]byte(text), new(scratch), func(start int) bool { got = append(got, start); return true })
	if !slices.Equal(got, want) {
		fatalf("%q in %q: got %v, want %v", expr, text, got, want)
	}
}

func TestShortCutsChangeNoResult(t *testing.T) {
	pieces := []string{"a", "b", "ab", "B", "é", "|", "*", "+", "?", "{2}", "{0,2}", "(a|b)", "(?i)", "^", "$", ".", `\b`, `\n`, "[ab]", "[^a]", `\d`, "[a-b1]{2}", `\s`, "(ab)", `\B`, `\r`, `\pL`, "(?s)", "(?m)", `\z`}
	property.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`([abAB1 éÉ@Z]|\n|\r\n|\r){0,40}`).Draw(t, "text")
		for range 30 {
			agrees(t.Fatalf, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5).Draw(t, "expr"), ""), text)
		}
	})
}

func TestMoreStatesThanAreKept(t *testing.T) {
	text, random := make([]byte, 100_000), rand.New(rand.NewPCG(1, 1))
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
		if i%50 == 49 {
			text[i] = '\n'
		}
	}
	agrees(t.Fatalf, "[ax].{14}$", string(text))
	agrees(t.Fatalf, "[ax].{14}$", strings.Repeat(strings.Repeat("b", 99)+"\n", 5000)+string(text)) // with credit to build them
}

func TestMoreClassesThanThereIsRoomFor(t *testing.T) {
	const letters = "абвгдежзийклмнопрстуфхцчшщ"
	agrees(t.Fatalf, "(?i)"+strings.Join(strings.Split(letters, ""), "?")+"$", strings.Join(strings.Split(letters+"Щ", ""), "\n"))
}

func TestShortLinesCostNoStates(t *testing.T) {
	pattern, err := Compile(`^.{300,}$`)
	if err != nil {
		t.Fatal(err)
	}
	s := new(scratch)
	pattern.lines([]byte(strings.Repeat(strings.Repeat("x", 299)+"\n", 10)), s, func(int) bool { return true })
	if s.automaton.steps > 0 {
		t.Errorf("%d transitions were built", s.automaton.steps)
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`(?i)foo|ba+r`, "FOO\nbaar\r\n\nx")
	f.Add("\uFFFD", "\xff\n")
	f.Add(`[A-Z]{2}\d+`, "AB1\nA1\n")
	f.Fuzz(func(t *testing.T, expr, text string) {
		if !strings.ContainsAny(expr+text, "\u212a\u017f") { // the two letters beyond ASCII that fold into it
			agrees(t.Fatalf, expr, text)
		}
	})
}

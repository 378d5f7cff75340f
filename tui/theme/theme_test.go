package theme

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"stet/internal/property"
)

func TestNoStyleHasColourWhenColourIsOff(t *testing.T) {
	colour := regexp.MustCompile(`\[([349][0-8]|10\d)[;m]`)
	for field, value := range reflect.ValueOf(*New(true, false)).Fields() {
		if style, ok := value.Interface().(Style); ok && (colour.MatchString(style("x")) || ansi.Strip(style("x")) != "x") {
			t.Errorf("%s gives %q", field.Name, style("x"))
		}
	}
}

func TestOuterStyleResumes(t *testing.T) {
	th := New(true, false)
	if got, want := th.Bold("a"+th.Dim("b")+"c\nd"), "\x1b[1ma\x1b[2mb\x1b[22m\x1b[1mc\x1b[22m\n\x1b[1md\x1b[22m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"":                           {""},
		"one two three":              {"one two", "three"},
		"abcdefghij":                 {"abcdefg", "hij"},
		"a\n\n  b":                   {"a", "", "  b"},
		"a 你好世界":                     {"a 你好", "世界"},
		"你好世。":                       {"你好", "世。"},
		"a\tb":                       {"a   b"},
		"\x1b[1mone two six\x1b[22m": {"\x1b[1mone two\x1b[m", "\x1b[1msix\x1b[22m"},
	} {
		if got := Wrap(text, 7); !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWrappingFitsAndLosesNothing(t *testing.T) {
	th := New(true, true)
	piece := rapid.SampledFrom([]string{"a", "word", " ", "  ", "世", "🙂", "e\u0301", th.Selected("x y"), th.AddedWord("long words")})
	property.Check(t, func(t *rapid.T) {
		text, width := strings.Join(rapid.SliceOf(piece).Draw(t, "text"), ""), rapid.IntRange(2, 20).Draw(t, "width")
		soft, hard, code := Wrap(text, width), HardWrap(text, width), WrapCode(text, width)
		for _, line := range slices.Concat(soft, hard, code) {
			var open pen
			open.follow(line)
			if Width(line) > width || open != (pen{}) {
				t.Fatalf("%q is too wide or leaves a style open", line)
			}
		}
		squeeze := func(s string) string { return strings.ReplaceAll(ansi.Strip(s), " ", "") }
		whole := func(lines []string) bool { return ansi.Strip(strings.Join(lines, "")) == ansi.Strip(text) }
		if !whole(hard) || !whole(code) || squeeze(strings.Join(soft, "")) != squeeze(text) {
			t.Fatalf("text changed: %q, %q, %q", soft, hard, code)
		}
	})
}

func TestTruncateNeverOvershoots(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text, width := rapid.StringOf(rapid.SampledFrom([]rune("a \u0903\u0301क世👩\u200d\ufe0f"))).Draw(t, "text"), rapid.IntRange(0, 12).Draw(t, "width")
		if cut := Truncate(text, width); Width(cut) > width || Width(text) <= width && cut != text {
			t.Fatalf("%q is %d wide", cut, Width(cut))
		}
	})
}

package plain

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for _, saved := range []string{"é\nb", "\xef\xbb\xbfé\r\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"} {
		if got := Decode([]byte(saved)); got != "é\nb" {
			t.Errorf("%q gave %q", saved, got)
		}
	}
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{"\ta\n\tb\n": "a b", "漢字漢字漢": "漢字漢字漢", "漢字漢字漢字": "漢字漢字…", "\x1b[2J": "␛[2J"} {
		if got := Line(text, 5); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func FuzzVisible(f *testing.F) {
	for _, seed := range []string{"\x1b]52;c;aGk=\a", "\x9b2J", "\u009b2J", "a\rb\b", "\u202eevil", "plain\ttext\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Visible(text)
		acts := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202e' }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, acts) || Visible(got) != got {
			t.Errorf("%q gave %q", text, got)
		}
	})
}

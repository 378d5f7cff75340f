package shell

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
	"stet/internal/text/redact"
)

func shown(pieces ...string) string {
	out := Output{shown: &display{columns: 10, rows: 4}}
	for _, piece := range pieces {
		if piece == key {
			out.shown.typing()
		} else {
			_, _ = out.Write([]byte(piece))
		}
	}
	return out.Take()
}

// key stands among printed pieces for the person's typing.
const key = "KEY"

func TestWhatIsDrawnBecomesTheTextThatStays(t *testing.T) {
	for name, c := range map[string]struct {
		printed []string
		want    string
	}{
		"colours and titles":   {[]string{"\x1b[1;31mred\x1b[m\x1b]0;title\a\x1b(B\x0f!\r\n"}, "red!\n"},
		"progress":             {[]string{"10%\r20%\r\x1b[Kdone\r\n"}, "done\n"},
		"redrawn lines":        {[]string{"a 1\r\nb 1\r\n\x1b[2A\x1b[2Ka 2\r\n\x1b[2Kb 2\r\n"}, "a 2\nb 2\n"},
		"frames":               {[]string{"\x1b[H\x1b[2Jone\r\nmore\x1b[H\x1b[2Jtwo"}, "two"},
		"line editing":         {[]string{"> ac\b\x1b[@b\x1b[Cdx\b \b\x1b[K"}, "> abcd"},
		"wide characters":      {[]string{"日本\b\b語"}, "日語"},
		"a long line":          {[]string{"0123456789abcdefghijkl\r\n"}, "0123456789abcdefghijkl\n"},
		"readline at the edge": {[]string{"0123456789 \rabc"}, "0123456789abc"},
		"tabs and other bytes": {[]string{"a\tb\x00\xff\x80.\r\n"}, "a\tb\x00\xff\x80.\n"},
		"a full screen":        {[]string{"before\x1b[?1049h\x1b[HSECRET\r\n\x1b[?1049lafter"}, "before\n" + fullScreen + "\nafter"},
		"an echoed secret":     {[]string{"API token: ", key, "ab", key, "c\r\nok"}, "API token: " + redact.Blank + "\nok"},
		"a hidden secret":      {[]string{"Password: ", key, "\r\nok"}, "Password: \nok"},
		"another answer":       {[]string{"Monkey? ", key, "y\r\n"}, "Monkey? y\n"},
	} {
		if got := shown(c.printed...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheTextDoesNotDependOnHowItArrives(t *testing.T) {
	parts := []string{"a", "é", "語", "\r", "\n", "\b", "\x1b", "\xff", "\x1b[", "\x1b]", "\a", "9", "999999", ";", "A", "B", "C", "D", "G", "H", "J", "K", "P", "@", "?1049h", "?1049l"}
	property.Check(t, func(t *rapid.T) {
		printed := strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), "")
		cut := rapid.IntRange(0, len(printed)).Draw(t, "cut")
		if whole, halves := shown(printed), shown(printed[:cut], printed[cut:]); whole != halves {
			t.Fatalf("%q gives %q whole and %q in halves", printed, whole, halves)
		}
	})
}

func TestTheLogKeepsWhatWasTaken(t *testing.T) {
	var out Output
	_, _ = out.Write([]byte("one\n"))
	out.Take()
	_, _ = out.Write([]byte("two\n"))
	if log, rest := out.Log(), out.Take(); log != "one\ntwo\n" || rest != "two\n" {
		t.Errorf("the log is %q, and %q is left", log, rest)
	}
	_, _ = out.Write([]byte(strings.Repeat("word ", keptLog)))
	out.Take()
	if log := out.Log(); len(log) > keptLog || !strings.HasPrefix(log, "word ") {
		t.Errorf("the log has %d bytes, and starts with %q", len(log), log[:9])
	}
}

func BenchmarkDisplay(b *testing.B) {
	printed := []byte(strings.Repeat("\x1b[32mok\x1b[m  \tstet/tools/shell\t0.693s and some more words\r\n", 500))
	d := &display{columns: 100, rows: 40}
	b.SetBytes(int64(len(printed)))
	for b.Loop() {
		d.write(printed)
	}
}

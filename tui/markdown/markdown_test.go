package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"stet/internal/property"
	"stet/internal/text/plain"
	"stet/tui/theme"
)

var dark = theme.New(true, true)

func shown(source string, width int) string {
	return ansi.Strip(strings.Join(Render(source, width, dark), "\n"))
}

var examples = []struct{ name, source, want string }{
	{"prose", "one **two** three four five six seven\nnext", "one two three four five six\nseven\nnext"},
	{"blank lines", "\ufeff\r\n\r\na\r\n\r\n\r\nb\r\n\r\n", "a\n\nb"},
	{"headings", "a\n## Two ##\nb\n\nOne\n===\n#hash", "a\n\nTwo\nb\n\nOne\n#hash"},
	{"marks over lines", "**a\nb** `c\nd`", "a\nb c d"},
	{"html", "Vec<String> and <b>x</b>", "Vec<String> and <b>x</b>"},
	{"escapes", `\*a\* &lt; \&lt; ` + "`&lt;\\*`", `*a* < &lt; &lt;\*`},
	{"links", "[a](http://b) <http://c>", "a (http://b) http://c"},
	{"lists", "- a\n    - b that is long enough to wrap\n- [x] c\n-\n\n9. d\n10. e\nlazy", "• a\n  • b that is long enough to\n    wrap\n[✓] c\n•\n\n9. d\n10. e\n    lazy"},
	{"quotes", "> a\n>\n> - b\n\n> c", "│ a\n│\n│ • b\n\n│ c"},
	{"rule", "a\n\n* * *", "a\n\n" + strings.Repeat("─", 30)},
	{"code in a list", "1. run\n   ```sh\n   ls\n     -l\n   ```\n2. done", "1. run\n─── sh\nls\n  -l\n───\n2. done"},
	{"unindented code in a list", "- run\n  ```\nls\n  ```\n- done", "• run\n───\nls\n───\n• done"},
	{"nested fence", "````md\n```\n\n\tx\n```\n````", "─── md\n```\n\n\tx\n```\n───"},
	{"indented code", "a\n\n    *b*", "a\n\n*b*"},
	{"table", "x\n| a | n |\n|---|--:|\n| `p\\|q` | 100 |\n| r |\nafter", "x\n\na   │   n\n────┼────\np|q │ 100\nr   │\n\nafter"},
	{"surplus cells", "a|b\n-|-\n1|2|3", "a │ b\n──┼──────\n1 │ 2 | 3"},
	{"wrapped table", "k|v\n-|-\n1|some words that need two lines here\n2|a<br>b",
		"k │ v\n──┼───────────────────────────\n1 │ some words that need two\n  │ lines here\n──┼───────────────────────────\n2 │ a\n  │ b"},
	{"narrow table", "a|b|c|d\n-|-|-|-\nlong value|long value|long value|long value", "a: long value\nb: long value\nc: long value\nd: long value"},
	{"controls", "\x1b[2J &#27;[m [a](&#x1b;]0;x&#7;)", "␛[2J ␛[m a (␛]0;x␇)"},
}

func TestRender(t *testing.T) {
	for _, e := range examples {
		if got := shown(e.source, 30); got != e.want {
			t.Errorf("%s:\n%s\nwant:\n%s", e.name, got, e.want)
		}
	}
}

func TestCommentsAndStringsSpanLines(t *testing.T) {
	for source, want := range map[string]string{
		"go\n/* a\nif":             dark.Comment("if"),
		"go\nx := `a\nif":          dark.String("if"),
		"go\nx := \"/*\" // `\nif": dark.Keyword("if"),
		"js\nx = `a${b}`\nif":      dark.Keyword("if"),
		"ts\nx = `a\nb`\nif":       dark.Keyword("if"),
		"py\nx = f\"\"\"a\nif":     dark.String("if"),
		"py\n\"\"\"a\"\"\"\nif":    dark.Keyword("if"),
		"c\nputs(\"/* a\");\nif":   dark.Keyword("if"),
		"rust\n/* a\nif":           dark.Comment("if"),
	} {
		if got := Render("```"+source, 40, dark); got[len(got)-2] != want {
			t.Errorf("%q ends %q, want %q", source, got[len(got)-2], want)
		}
	}
}

var ownStyle = regexp.MustCompile(`\x1b\[(|[1-479]|2[2-479]|[34]9|38;5;\d+)m`)

// checkStream streams source in pieces of the given size and compares it with the whole.
func checkStream(t rapid.TB, source string, width int, size func() int) {
	var s Stream
	var got []string
	for rest := source; rest != ""; {
		n := min(size(), len(rest))
		s.Write(rest[:n])
		rest, got = rest[n:], append(got, s.Take(width, dark)...)
		tail := s.Tail(width, dark, 5)
		if len(tail) > 5 || slices.ContainsFunc(tail, func(line string) bool { return theme.Width(line) > width }) {
			t.Fatalf("the tail does not fit: %q", tail)
		}
	}
	got = append(got, s.Finish(width, dark)...)
	if !slices.Equal(got, Render(source, width, dark)) {
		t.Fatalf("streamed %q, whole %q", got, Render(source, width, dark))
	}
	for _, line := range got {
		if text := ownStyle.ReplaceAllString(line, ""); plain.Visible(text) != text || strings.Contains(text, "\n") {
			t.Fatalf("a control character survives in %q", line)
		}
	}
}

func document(t *rapid.T, pieces ...string) string {
	pieces = append(pieces, "\n", "\n", "\r\n", "\n\n", "- ", "1. ", "> ", "# ", "word ", "世界🙂", "**", "_", "[a](b)", "|",
		"\na|b|c\n-|:-:|-:\n", "\nsome long cell|x|another long cell", "---", "\x1b[5m", "&#27;", "&#10;", "\u009b", "\xff", "\\")
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 80).Draw(t, "source"), "")
}

func TestStreamEqualsWhole(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		source := document(t, "```", "\n```go\n", "`", "/*", "  ", "\t")
		checkStream(t, source, rapid.IntRange(10, 60).Draw(t, "width"), func() int { return rapid.IntRange(1, 20).Draw(t, "size") })
	})
}

func TestProseAndTablesFit(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(10, 60).Draw(t, "width")
		for _, line := range Render(document(t), width, dark) {
			// A single word may overflow, from behind the margin.
			text := ansi.Strip(line)
			if before := text[:max(strings.LastIndexByte(text, ' '), 0)]; theme.Width(before) > width || theme.Width(text) > width && strings.Contains(text, "┼") {
				t.Fatalf("%q is too wide", line)
			}
		}
	})
}

func TestSpansOfCodeAndLongWordsAreNeverBroken(t *testing.T) {
	word := rapid.SampledFrom([]string{"go", "test", "./...", "--run=TestSomethingLong", "世界", "a  b", "'x y'"})
	property.Check(t, func(t *rapid.T) {
		span := strings.Join(rapid.SliceOfN(word, 1, 30).Draw(t, "span"), " ")
		address := "https://example.com/" + strings.Repeat("path/", rapid.IntRange(0, 30).Draw(t, "folders"))
		lead := rapid.SampledFrom([]string{"", "- ", "> 1. ", "## "}).Draw(t, "lead")
		source := lead + "To check it, **run (`" + span + "`)**, then open " + address + " and look."
		lines := Render(source, rapid.IntRange(20, 100).Draw(t, "width"), theme.New(true, rapid.Bool().Draw(t, "colour")))
		shown := strings.Join(lines, "\n")
		if text := ansi.Strip(shown); !strings.Contains(text, span) || !strings.Contains(text, address) || strings.Contains(shown, "[90") {
			t.Fatalf("%q", lines)
		}
	})
}

func FuzzStream(f *testing.F) {
	for _, e := range examples {
		f.Add(e.source, uint8(3))
	}
	f.Fuzz(func(t *testing.T, source string, size uint8) {
		checkStream(t, source, 20, func() int { return int(size) + 1 })
	})
}

var longReplies = []struct{ name, start, line string }{
	{"go", "```go\n", "\tif err := run(ctx, \"step\", %d); err != nil { // why\n"},
	{"python", "```python\n", "    result = run(ctx, \"step\", %d)  # why\n"},
	{"list", "", "- item **%d** with `code` and some words\n"},
	{"table", "a|b\n-|-\n", "| row %d | some **words** |\n"},
	{"paragraph", "an open ` mark\n", "line %d of plain words\n"},
}

func TestLongBlocksAreReleasedAsTheyGrow(t *testing.T) {
	for _, reply := range longReplies {
		var s Stream
		s.Write(reply.start)
		taken := 0
		for i := range 200 {
			s.Write(fmt.Sprintf(reply.line, i))
			taken += len(s.Take(80, dark))
			if i-taken > heldRows {
				t.Fatalf("%s: only %d of %d lines are final", reply.name, taken, i)
			}
		}
	}
}

func TestTailShowsTheEndOfAVeryLongLine(t *testing.T) {
	var s Stream
	s.Write(strings.Repeat("word ", 200_000) + "end 世"[:6])
	if tail := s.Tail(40, dark, 3); len(tail) != 3 || !strings.HasSuffix(tail[2], "end") {
		t.Errorf("tail is %q", tail)
	}
}

func TestDeepNestingStaysSmall(t *testing.T) {
	marks := strings.Repeat("*", 4000)
	for _, source := range []string{marks + "a" + marks, strings.Repeat("> - ", 2000) + "a"} {
		if got := strings.Join(Render(source, 200, dark), ""); len(got) > 3*len(source) || !strings.Contains(got, "a") {
			t.Errorf("%.10q… gives %d bytes", source, len(got))
		}
	}
}

// BenchmarkFrame times one more line of a reply that never ends.
func BenchmarkFrame(b *testing.B) {
	for _, reply := range longReplies {
		b.Run(reply.name, func(b *testing.B) {
			var s Stream
			s.Write(reply.start)
			for i := 0; b.Loop(); i++ {
				s.Write(fmt.Sprintf(reply.line, i))
				s.Take(80, dark)
				s.Tail(80, dark, 20)
			}
		})
	}
}

func TestMarksInCodeWithoutBackticksStay(t *testing.T) {
	for _, text := range []string{
		"(src/pkg/__init__.py:579)", "__tests__/ and __main__.py", "call __init__ first", "src/*.go and lib/*.go", "*.go,*.ts", "**/*.ts or src/**",
		"**/node_modules/**", "src/**/*.ts and lib/**/*.ts", "2*3*4", "x**2+y**2", "(a)*(b)*(c)", "HEAD~1..HEAD~2", "a/_b_/c", "*args, **kwargs", "a/*/b/*/c",
	} {
		if got := shown(text, 80); got != text {
			t.Errorf("%s is shown as %s", text, got)
		}
	}
	for text, want := range map[string]string{
		"**/help** lists": "/help lists", "**src/**: all": "src/: all", "**a**/**b**": "a/b", "(*so*) _so_ ~~no~~": "(so) so no",
		"**src/*.go**": "src/*.go", "**__init__.py**": "__init__.py", "这是**重点**": "这是重点", "__two words__": "two words", "**.env** too": ".env too",
	} {
		if got := shown(text, 80); got != want {
			t.Errorf("%s is shown as %s", text, got)
		}
	}
}

package diffview

import (
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/charmbracelet/x/ansi"

	"stet/internal/text/plain"
	"stet/tui/theme"
)

var dark = theme.New(true, true)

var examples = []struct{ name, diff, want string }{
	{"nothing", "", ""},
	{"hunks", "--- a/x.go\n+++ b/x.go\n@@ -9,2 +9,2 @@ func f()\n \ta\n-b\n+c\n@@ -999 +1000 @@\n-d\n+e\n",
		"x.go +2 -2\n   9       a\n  10 - b\n  10 + c\n   …\n 999 - d\n1000 + e"},
	{"lines like headings", "--- a\n+++ a\n@@ -1 +1 @@\n--- sql\n+++ i\n--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+x\n\\ No newline\n",
		"a +1 -1\n  1 - -- sql\n  1 + ++ i\n\nn (new) +1\n  1 + x\n      No newline"},
	{"git", "diff --git a/a b/a\nindex 1..2\n--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\ndiff --git a/p q b/p q\nBinary files\n",
		"a (deleted) -1\n  1 - x\n\np q\n      Binary files"},
	{"modes", "diff --git a/a b/a\ndeleted file mode 100644\n--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\ndiff --git a/e b/e\ndeleted file mode 100644\n" +
		"diff --git a/n b/n\nnew file mode 100755\nBinary files /dev/null and b/n differ\ndiff --git a/x b/x\nold mode 100644\nnew mode 100755\n",
		"a (deleted) -1\n  1 - x\n\ne (deleted)\n\nn (new)\n      executable\n      not text\n\nx\n      now executable"},
	{"long line", "@@ -0,0 +1 @@\n+" + strings.Repeat("世", 10), "  1 + 世世世世世世世\n    + 世世世"},
	{"long comment", "@@ -0,0 +1 @@\n+// the cache holds\n", "  1 + // the cache \n    + holds"},
	{"controls", "--- \x1b[m\n+++ \x1b[m\n@@ -0,0 +1 @@\n+\x1b[2J\rx\n", "␛[m +1\n  1 + ␛[2J␍x"},
	{"CRLF file", "@@ -1 +1 @@\n-a\r\n+b\r\n", "  1 - a\n  1 + b"},
	{"CRLF file without a last line end", "@@ -1,2 +1,2 @@\n-a\r\n-b\n\\ No newline\n+c\r\n+d\n\\ No newline\n",
		"  1 - a\n  2 - b\n      No newline\n  1 + c\n  2 + d\n      No newline"},
	{"mixed line ends", "@@ -1,3 +1,3 @@\n-a\r\n+b\r\n c\r\n-d\n+e\n", "  1 - a\n  1 + b\n  2   c\n  3 - d\n  3 + e"},
	{"changed line end", "@@ -1 +1 @@\n-a\r\n+a\n", "  1 - a␍\n  1 + a"},
}

func TestRender(t *testing.T) {
	for _, e := range examples {
		if got := ansi.Strip(strings.Join(Render(e.diff, 20, theme.New(true, false)), "\n")); got != e.want {
			t.Errorf("%s:\n%s\nwant:\n%s", e.name, got, e.want)
		}
	}
}

func TestChangedWordsAreMarkedWithoutColourToo(t *testing.T) {
	th := theme.New(true, false)
	got := Render("@@ -1 +1,2 @@\n-total := price * 2\n+// something else\n+total := cost * 2\n", 80, th)
	for i, want := range []string{"total := \x1b[7mprice\x1b[27m * 2", "+ // something else", "total := \x1b[7mcost\x1b[27m * 2"} {
		if !strings.HasSuffix(got[i], want) {
			t.Errorf("line %d is %q, want it to end %q", i, got[i], want)
		}
	}
}

func TestChangedLinesHaveSyntaxColourOnABand(t *testing.T) {
	light := theme.New(false, true) // a dark band may change the inks
	rows, _ := Options{Unnamed: true}.Render("--- a.go\n+++ a.go\n@@ -1,2 +1,2 @@\n-/* old\n+// new\n-return 1\n+return 1\n", 40, light)
	if !strings.Contains(rows[2], light.Comment("return 1")) || !strings.Contains(rows[3], light.Keyword("return")) {
		t.Errorf("each side is not coloured by itself: %q", rows)
	}
	for _, row := range rows {
		if copied := ansi.Strip(theme.Unpad(row)); theme.Width(row) != 40 || strings.HasSuffix(copied, " ") {
			t.Errorf("%q has no band, or one that would be copied", row)
		}
	}
}

func TestALimitCountsWhatItLeaves(t *testing.T) {
	rows, hidden := Options{Rows: 5}.Render("@@ -0,0 +1,3 @@\n+a\n+"+strings.Repeat("b", 1<<20)+"\n+c\n", 40, dark)
	if len(rows) != 5 || hidden != 2 {
		t.Errorf("%d rows, and %d lines hidden", len(rows), hidden)
	}
}

func FuzzRender(f *testing.F) {
	for _, e := range examples {
		f.Add(e.diff)
	}
	f.Fuzz(func(t *testing.T, diff string) {
		for _, line := range Render(diff, 40, dark) {
			if text := ansi.Strip(line); plain.Visible(text) != text || theme.Width(line) > 40 {
				t.Fatalf("%q is unsafe or too wide", line)
			}
		}
	})
}

func BenchmarkRender200ChangedLines(b *testing.B) {
	diff := udiff.Unified("a.go", "a.go", strings.Repeat("\ttotal := price(order) * 2\n", 200), strings.Repeat("\ttotal := cost(order) * 3\n", 200))
	for b.Loop() {
		Render(diff, 80, dark)
	}
}

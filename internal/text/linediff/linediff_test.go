package linediff

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"stet/internal/property"
)

func applied(old string, edits []Edit) string {
	var out strings.Builder
	_ = Apply(&out, old, slices.Values(edits))
	return out.String()
}

// checkEdits wants whole lines in order that give now.
func checkEdits(fatalf func(string, ...any), old, now string, edits []Edit) {
	end := 0
	for _, e := range edits {
		if e.Start < end || lineStart(old, e.Start) != e.Start || e.End < len(old) && lineStart(old, e.End) != e.End {
			fatalf("%+v is out of order or splits a line", e)
		}
		end = e.End
	}
	if got := applied(old, edits); got != now {
		fatalf("%.200q, want %.200q", got, now)
	}
}

func FuzzEdits(f *testing.F) {
	f.Add("a\nb\nc\nb\nd", "d\nc\nb\na\nb\n")
	f.Add("", "a")
	f.Fuzz(func(t *testing.T, old, now string) { checkEdits(t.Fatalf, old, now, slices.Collect(Edits(old, now))) })
}

var texts = rapid.StringMatching(`([abc]?\n){0,30}[ab]?`)

func TestRefinedReplacementsAreWholeLines(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		old := texts.Draw(t, "old")
		cuts := slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, len(old)), 6, 6).Draw(t, "cuts")))
		var replacements []Edit
		for pair := range slices.Chunk(cuts, 2) {
			replacements = append(replacements, Edit{Start: pair[0], End: pair[1], New: rapid.StringMatching(`[ax\n]{0,3}`).Draw(t, "new")})
		}
		checkEdits(t.Fatalf, old, applied(old, replacements), slices.Collect(Refine(old, slices.Values(replacements))))
	})
}

// patched applies a diff by the numbers in its headers.
func patched(t *rapid.T, old, diff string) string {
	lines, used := slices.Collect(strings.Lines(old)), 0
	var out []string
	for _, line := range slices.Collect(strings.Lines(strings.ReplaceAll(diff, "\n\\ No newline at end of file\n", "$\n")))[2:] {
		text := strings.TrimSuffix(line[1:], "$\n")
		var oldAt, newAt string
		if n, _ := fmt.Sscanf(line, "@@ -%s +%s", &oldAt, &newAt); n == 2 {
			var from, to int
			_, _ = fmt.Sscanf(oldAt, "%d", &from)
			_, _ = fmt.Sscanf(newAt, "%d", &to)
			out, used = append(out, lines[used:max(from-1, 0)]...), max(from-1, 0)
			if len(out) != max(to-1, 0) {
				t.Fatalf("%q comes after %d lines", line, len(out))
			}
			continue
		}
		if line[0] != '+' {
			if lines[used] != text {
				t.Fatalf("%q is not line %d", line, used+1)
			}
			used++
		}
		if line[0] != '-' {
			out = append(out, text)
		}
	}
	return strings.Join(append(out, lines[used:]...), "")
}

func TestUnifiedDiffsApply(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		same := strings.Repeat("same\n", rapid.IntRange(0, 9).Draw(t, "between"))
		old, now := texts.Draw(t, "a")+same+texts.Draw(t, "b"), texts.Draw(t, "c")+same+texts.Draw(t, "d")
		diff := Unified("a", "b", old, Edits(old, now), math.MaxInt)
		if (diff == "") != (old == now) || diff != "" && patched(t, old, diff) != now {
			t.Fatal(diff)
		}
	})
	old, now := "1\n2\n3\n4\n5\n6\n7\n8\n9", "1\n2\n3\n4\nfive\n6\n7\n8\n9"
	if got, want := Unified("a", "b", old, Edits(old, now), 1000), udiff.Unified("a", "b", old, now); got != want {
		t.Errorf("%s\nwant\n%s", got, want)
	}
}

func TestALongDiffIsCutAndSaysSo(t *testing.T) {
	for _, now := range []string{strings.Repeat("line\n", 1000), strings.Repeat("é", 5000)} {
		if diff := Unified("a", "b", "", Edits("", now), 101); len(diff) > 200 || !strings.HasSuffix(diff, "…\n\\ The rest of the diff is too long to show\n") {
			t.Error(diff)
		}
	}
}

func TestScatteredChangesStayScattered(t *testing.T) {
	for _, lines := range []int{5000, 5 * maxLines} {
		var old, now strings.Builder
		for i := range lines {
			fmt.Fprintln(&old, "line", i, i%10 == 0)
			fmt.Fprintln(&now, "line", i, false)
		}
		edits := slices.Collect(Edits(old.String(), now.String()))
		checkEdits(t.Fatalf, old.String(), now.String(), edits)
		if len(edits) != lines/10 {
			t.Errorf("%d edits in %d lines", len(edits), lines)
		}
	}
}

func TestLongTextsWithNoUniqueLine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var middle strings.Builder
	for range 3 * maxLines {
		fmt.Fprintln(&middle, random.IntN(4))
	}
	old, now := "a\n"+middle.String()+"b\n", "c\nd\n"+middle.String()+"e\n"
	edits := slices.Collect(Edits(old, now))
	checkEdits(t.Fatalf, old, now, edits)
	if len(edits) > 20 {
		t.Errorf("%d edits", len(edits))
	}
}

func TestMerge(t *testing.T) {
	const f, g, h = "\nf() {\n}\n", "\ng() {\n}\n", "\nh() {\n}\n"
	for name, c := range map[string]struct{ base, a, b, want string }{
		"far apart":                     {"1\n2\n3\n", "one\n2\n3\n", "1\n2\n3\n4\n", "one\n2\n3\n4\n"},
		"neighbouring lines":            {"1\n2\n", "one\n2\n", "1\ntwo\n", "one\ntwo\n"},
		"the same edit":                 {"1\n2\n3\n", "one\n2\n3\n", "one\n2\n", "one\n2\n"},
		"added after what goes":         {"top\n" + f + g, "top\n" + f, "TOP\n" + f + g + h, "TOP\n" + f + h},
		"line endings stay":             {"1\r\n2\r\n3", "1\r\n2\r\nthree", "2\r\n3", "2\r\nthree"},
		"one line":                      {"1\n2\n", "a\n2\n", "b\n2\n", ""},
		"added at one place":            {"1\n", "1\na\n", "1\nb\n", ""},
		"added within what goes":        {"1\n2\n3\n4\n", "1\n4\n", "1\n2\nnew\n3\n4\n", ""},
		"added after a line left open":  {"1\n", "one", "1\n2\n", ""},
		"changed, and removed entirely": {"1\n2\n", "", "1\ntwo\n", ""},
	} {
		for _, sides := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			if got, ok := Merge(c.base, sides[0], sides[1]); got != c.want || ok != (c.want != "") {
				t.Errorf("%s: %q, %v", name, got, ok)
			}
		}
	}
}

func TestEditsInSeparatePartsAlwaysMerge(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		part := rapid.StringMatching(`([abc]\n){0,8}`)
		top, newTop := part.Draw(t, "top"), part.Draw(t, "new top")
		end, newEnd := strings.ToUpper(part.Draw(t, "end")), strings.ToUpper(part.Draw(t, "new end"))
		if got, ok := Merge(top+"-\n"+end, newTop+"-\n"+end, top+"-\n"+newEnd); !ok || got != newTop+"-\n"+newEnd {
			t.Fatalf("%q, %v", got, ok)
		}
	})
}

package lean

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// The inputs are what the runners printed, colours and all. go, pytest, jest, cargo and tape are the suites of spf13/pflag,
// toolz 1.2.0, zod 3.25.76, semver 1.0.14 and minimist, each with a fault put in. The others are small suites written for this.
func TestRealOutput(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txt")
	for _, name := range names {
		input, _ := os.ReadFile(name)
		got, _ := Fold(Log, string(input))
		golden := strings.TrimSuffix(name, "txt") + "golden"
		if *update {
			_ = os.WriteFile(golden, []byte(got), 0o644)
		}
		if want, _ := os.ReadFile(golden); got != string(want) {
			t.Errorf("%s:\n%s", name, got)
		}
		// Each failure survives in the middle of a long log too.
		var noise strings.Builder
		for i := range 3000 {
			fmt.Fprintln(&noise, "request", i, "served")
		}
		cut := Cut(noise.String()+got+noise.String(), 24_000, false)
		for line := range strings.SplitSeq(uncoloured(string(input)), "\n") {
			if namesFailure(line) && classify(line, routineLines()) == notable && !strings.Contains(cut, strings.Trim(line, "_")) {
				t.Errorf("%s lost %q", name, line)
			}
		}
		if failed := slices.ContainsFunc(strings.Split(got, "\n"), namesFailure); failed == strings.Contains(name, "-pass") {
			t.Errorf("%s: seen to fail: %v", name, failed)
		}
	}
}

func TestCutKeepsToItsLimitAndAccountsForEveryLine(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		kinds := []string{"", "plain", "FAIL: test", "an error in", strings.Repeat("long", 400)}
		lines := rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 300).Draw(t, "lines")
		for i := range lines {
			lines[i] += fmt.Sprint(" #", i+1)
		}
		limit := rapid.IntRange(500, 9000).Draw(t, "limit")
		got, next := Cut(strings.Join(lines, "\n"), limit, true), 1
		for line := range strings.Lines(got) {
			from, to := next, next
			if n, _ := fmt.Sscanf(line, "[lines %d-%d", &from, &to); from != next || n == 0 && !strings.HasSuffix(line, fmt.Sprint("#", next, "\n")) {
				t.Fatalf("line %d is %q", next, line)
			}
			next = to + 1
		}
		if next != len(lines)+1 || len(got) > limit*3/2 {
			t.Fatalf("%d lines in %d bytes", next-1, len(got))
		}
	})
}

func TestKindOf(t *testing.T) {
	for want, commands := range map[Kind][]string{
		Log: {
			"go test ./... 2>&1 | tail -50", "cargo test | grep ok", "git push", "cat > a_test.go <<E\nx\nE\ngo test", "timeout 9 pytest", "sed -i s/a/b/ c && pytest", "",
		},
		Matches: {"grep -rn x . | head", "git grep -n x", "find . | xargs grep -n x", "cd a && rg -n x", "go vet; grep x y"},
		Text: {
			"cat a", "go test; /bin/sed -n 1,9p a", "git -C a diff | head", `for f in *; do cat "$f"; done`, `bash -c "cd a; cat b"`,
			`find . -exec cat {} \;`, "grep x a; tail b", `python3 -c "print(open('a').read())"`, "cat 2>/dev/null a", "if (",
		},
	} {
		for _, command := range commands {
			if got := KindOf(command); got != want {
				t.Errorf("%q is of kind %d, want %d", command, got, want)
			}
		}
	}
}

func TestFold(t *testing.T) {
	passes := strings.Repeat("=== RUN   TestA\n--- PASS: TestA (0.00s)\n", 9)
	for _, c := range []struct {
		kind     Kind
		in, want string
		dropped  bool
	}{
		{Log, strings.Repeat("loading 10%\r", 50) + "loaded\r\n", "loaded\n", true},
		{Log, strings.Repeat("at f\n  f()\n", 50) + "overflow", "at f\n  f()\n[last 2 lines 49 more times]\noverflow", true},
		{Log, passes + "=== RUN   TestHangs\n", "[9 passing tests]\n=== RUN   TestHangs\n", true},
		{Log, "\x1b[1ma\x1b]0;unfinished\nb\nb\nb\n", "a\nb\nb\nb\n", false},
		{Log, "a.go:1:2: x\na.go:2:2: y\n", "a.go:1:2: x\na.go:2:2: y\n", false},
		{Matches, "a-b.go-1-x\na-b.go:2:\ty\n--\na-b.go:9:z\nc.go:3:w\n", "a-b.go\n1-x\n2:\ty\n--\n9:z\nc.go:3:w\n", false},
		{Matches, "a.go:1:x\na.go:2:y\n7:other", "a.go\n1:x\n2:y\n\n7:other", false},
		{Matches, "12:30:01 a\n12:30:02 b", "12:30:01 a\n12:30:02 b", false},
		{Log, strings.Repeat(".", 900) + "F..s" + strings.Repeat(".", 30) + "\nRan 934 tests in 1s", "[900 passing tests]F..s[30 passing tests]\nRan 934 tests in 1s", true},
		{Matches, passes, passes, false},
		{Text, "\x1b[1m" + passes, "\x1b[1m" + passes, false},
	} {
		if got, dropped := Fold(c.kind, c.in); got != c.want || dropped != c.dropped {
			t.Errorf("%.40q: got %q, %v", c.in, got, dropped)
		}
	}
}

func TestPiecesJoinUp(t *testing.T) {
	var input strings.Builder
	for i := 0; input.Len() < 5*piece/2; i++ {
		fmt.Fprintln(&input, i)
	}
	got, _ := Fold(Log, input.String()+strings.Repeat("y\n", 99))
	if got != input.String()+"y\n[last line 98 more times]\n" {
		t.Fatal(got[len(got)-99:])
	}
}

func FuzzFold(f *testing.F) {
	f.Add("a.go:1:x\na.go-2-y\n--\n")
	f.Add(strings.Repeat("test a ... ok\n", 20) + "FAIL\n")
	f.Fuzz(func(t *testing.T, output string) {
		KindOf(output)
		Fold(Matches, output)
		got, _ := Fold(Log, output)
		for line := range strings.SplitSeq(output, "\n") {
			if namesFailure(line) && classify(line, routineLines()) == notable && !strings.ContainsAny(line, "\r\x1b") && !strings.Contains(got, strings.Trim(line, "_-")) {
				t.Fatalf("lost %q", line)
			}
		}
	})
}

func BenchmarkFold(b *testing.B) {
	input, _ := os.ReadFile("testdata/go.txt")
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		Fold(Log, string(input))
	}
}

func BenchmarkLongLog(b *testing.B) {
	var log strings.Builder
	for i := 0; log.Len() < 8<<20; i++ {
		fmt.Fprintf(&log, "2026-01-02 10:00:00 INFO request %d served at /items/%d in 3ms\n", i, i%97)
	}
	b.SetBytes(int64(log.Len()))
	for b.Loop() {
		text, _ := Fold(Log, log.String())
		Cut(text, 24_000, true)
	}
}

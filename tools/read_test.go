package tools

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/config"
	"stet/internal/property"
	"stet/internal/text/redact"
	"stet/store/effect"
)

func numbered(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "this is row <%d>\n", i+1)
	}
	return text.String()
}

func TestReadIsCapped(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	r.put("a", numbered(5000))
	r.do(callOf("read", readArgs{File: "a", Limit: 2, Offset: 9})).is("[lines 9-10 of 5000]\nthis is row <9>\nthis is row <10>\n")
	next := r.do(callOf("read", readArgs{File: "a", Offset: 1})).says("go on with offset").Effect.Seen.To + 1
	r.do(callOf("read", readArgs{File: "a", Offset: next})).says(fmt.Sprintf("-5000 of 5000]\nthis is row <%d>\n", next))
	r.do(callOf("read", readArgs{File: "a", Offset: 5001})).fails("no line 5001 of 5000")

	r.put("line", strings.Repeat("x", maxText-14)+secret+strings.Repeat("x", 1<<20)+"\nend")
	r.read("line").is("[lines 1-2 of 2]\n" + strings.Repeat("x", clippedLine) + "…[line of 1097587 bytes clipped; offset 1 with limit 1 shows more]\nend")
	r.do(callOf("read", readArgs{File: "line", Limit: 1})).says(strings.Repeat("x", 40_000), "cut -c")
	r.do(callOf("read", readArgs{File: "line", Offset: 2})).is("[line 2 of 2]\nend")
	r.put("line", strings.Repeat("x", clippedLine-len(redact.Blank))+secret+strings.Repeat("x", longLine))
	r.read("line").says(redact.Blank)
	r.put("log", numbered(9000))
	must(t, os.Truncate(r.path("log"), 2<<30))
	r.read("log").says("of a 2048 MB file", "read ranges")
	r.edit("log", "a", "b").fails("over the limit of 16 MB")

	must(t, syscall.Mkfifo(r.path("fifo"), 0o600))
	r.read("fifo").fails("not a regular file")
	r.write("fifo", "x").fails("not a regular file")
	r.read(os.DevNull).fails("not a regular file")
	r.read(".").says("line\nlog\n")
	r.edit(".", "a", "b").fails("folder")
	r.put("binary", "\x7fELF\x00")
	r.read("binary").fails("binary")
	r.put("empty", "")
	r.read("empty").is("[empty file]")

	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	r.put("a.PNG", picture.String())
	if out := r.read("a.PNG").says(); len(out.Images) != 1 {
		t.Fatal("no image")
	}
}

func TestLineNumbersAreFewAndRight(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		line := strings.Repeat("x", rapid.IntRange(0, 90).Draw(t, "width")) + "\n"
		text, first := strings.Repeat(line, rapid.IntRange(1, 400).Draw(t, "lines")), rapid.IntRange(1, 2000).Draw(t, "first")
		got := withLineNumbers(text, first)
		if withoutLineNumbers(got) != text || strings.Count(got, numberMark)*bytesPerNumber > len(text) {
			t.Fatalf("%q", got)
		}
		for i, line := range strings.Split(got, "\n") {
			if number, _, ok := strings.Cut(line, numberMark); ok && number != fmt.Sprint(first+i) {
				t.Fatalf("line %d is numbered %s", first+i, number)
			}
		}
	})
}

func TestALargeFileComesAsItsStartAndAnOutline(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "func Step%d(a int) {\n%s}\n", i, strings.Repeat("\tcall(a, somethingOrOther, andMore)\n", 48))
	}
	r.put("a.go", text.String())
	out := r.read("a.go").says("of 2000; too large", "\n20→\tcall(", "\n101:func Step2(a int)\n", "\n1951:func Step39(a int)\n")
	if len(out.Text) > 5000 {
		t.Fatal(len(out.Text))
	}
	r.do(callOf("read", readArgs{File: "a.go", Offset: 1951, Limit: 100})).says("[lines 1951-2000 of 2000]\nfunc Step39(")
}

func TestAPDFComesAsText(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a.PDF", "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>> 2 0 obj<</Type/Page/Contents 3 0 R>> 3 0 obj<<>>stream\n"+
		"BT/F 9 Tf(key "+secret+")Tj ET endstream")
	r.read("a.PDF").is("[lines 1-2 of 2]\n[page 1]\nkey " + redact.Blank + "\n")
}

func TestAClippedLineDoesNotCountAsSeen(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a", "short\n"+strings.Repeat("x", longLine)+"end\n")
	r.read("a").says("clipped")
	r.do(callOf("read", readArgs{File: "a", Offset: 2, Limit: 1})).says("xend")
}

func TestPointers(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a", numbered(300))
	r.read("a").says("<300>")
	if out := r.read("a").is("[lines 1-300 of 300: unchanged, so use your copy above. If that is lost, a second read has the text]"); out.Effect.Saved < 5000 {
		t.Fatal(out.Effect.Saved)
	}
	r.read("a").says("<300>")
	r.do(callOf("read", readArgs{File: "a", Limit: 20, Offset: 100})).says("<119>")
	r.do(callOf("read", readArgs{File: "a", Limit: 200, Offset: 100})).says(`from "this is row <100>`, "unchanged")

	r.edit("a", "<200>", "changed").says()
	r.edit("a", "<10>\n", "<10>\nnew\n").says()
	r.read("a").is("[lines 1-301 of 301: use your copy above, with your own edits, which follow. If that is lost, a second read has the text]\n" +
		"[line 11 now]\nnew\n[line 201 now]\nthis is row changed")
	r.read("a").says("<300>")
	r.read("a").says("unchanged")

	r.put("a", numbered(301))
	r.read("a").says("<301>")
	r.put("b", numbered(300))
	r.do(callOf("read", readArgs{File: "b", Limit: 299, Offset: 1})).says()
	r.read("b").says("<300>")
	r.write("c", numbered(300)).says()
	r.read("c").says("unchanged")
}

// A pointer is honest only if each line that counts as held and unedited was shown as it now is.
func TestHeldLinesWereShown(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		lines := strings.SplitAfter(numbered(30), "\n")[:30]
		known, shown := NewKnown(), map[string]bool{}
		hash := func() string { return hashOf(strings.Join(lines, "")) }
		for step := range 10 {
			from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
			to := rapid.IntRange(from, len(lines)-1).Draw(t, "to")
			if rapid.Bool().Draw(t, "read") {
				known.Learn(effect.Seen{Path: "a", Hash: hash(), How: effect.Shown, From: from + 1, To: to + 1})
				for _, line := range lines[from : to+1] {
					shown[line] = true
				}
			} else {
				before, base := strings.Join(lines, ""), hash()
				lines = slices.Replace(lines, from, to, []string{fmt.Sprintln("x", step), fmt.Sprintln("y", step)}[:rapid.IntRange(0, 2).Draw(t, "added")]...)
				splices := compare("a", before, replaceAll(before, strings.Join(lines, ""))).splices
				known.Learn(effect.Seen{Path: "a", Hash: hash(), How: effect.Changed, Base: base, Splices: splices})
			}
			file, _ := known.of("a")
			for i, line := range lines {
				if at := (span{i + 1, i + 1}); covers(file.held, at) && !covers(file.edited, at) && !shown[line] {
					t.Fatalf("line %d, %q, counts as held: %+v", i+1, line, file)
				}
			}
		}
	})
}

func TestStale(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	for _, name := range []string{"changed", "gone", "same"} {
		r.write(name, "one").says()
	}
	r.put("changed", "two")
	must(t, os.Remove(r.path("gone")))
	stale := r.caller.Known.Stale()
	if len(stale) != 2 || stale[0].Hash != hashOf("two") || stale[1].Path != r.path("gone") || stale[1].Hash != "" {
		t.Fatal(stale)
	}
	r.read("changed").says()
	if len(r.caller.Known.Stale()) != 1 {
		t.Fatal("a read is to bring its file up to date")
	}
}

func BenchmarkRead(b *testing.B) {
	r := newFixture(b, config.ModeAuto)
	r.put("a", numbered(2000))
	for b.Loop() {
		r.read("a").says()
	}
}

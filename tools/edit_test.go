package tools

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/internal/property"
	"stet/internal/text/linediff"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

func TestEditChangesOnlyTheEditedText(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	for name, c := range map[string][4]string{
		"crlf":         {"a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc\r\n"},
		"crlf in find": {"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		"last line":    {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"mixed":        {"a\nb\r\nc\n", "a\nb\nc", "a\nb1\nb2\nc", "a\nb1\r\nb2\r\nc\n"},
		"delete":       {"a\r\nb\r\nc\r\n", "b\n", "", "a\r\nc\r\n"},
		"bom":          {"\uFEFFa\n", "a", "é", "\uFEFFé\n"},
		"bom, invalid": {"\uFEFFa\xe9\n", "a", "b", "\uFEFFb\xe9\n"},
		"latin-1":      {"caf\xe9\nold", "old", "new", "caf\xe9\nnew"},
		"utf-16":       {"\xff\xfea\x00\r\x00\n\x00", "a", "b\nc", "\xff\xfeb\x00\r\x00\n\x00c\x00\r\x00\n\x00"},
		"secret":       {"k=" + secret + "\nn=1\n", "n=1", "n=2", "k=" + secret + "\nn=2\n"},
	} {
		r.put(name, c[0])
		r.edit(name, c[1], c[2]).says("edited at line")
		r.holds(name, c[3])
	}
}

func TestSubstituteAgreesWithReplace(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`([abé]|\n){0,20}`).Draw(t, "text")
		find := rapid.StringMatching(`([abé]|\n){1,3}`).Draw(t, "find")
		replacement := rapid.StringMatching(`([abè]|\n){0,4}`).Draw(t, "replacement")
		want, starts := strings.ReplaceAll(text, find, replacement), occurrences(text, find, false)
		if strings.Contains(text, "\n") && rapid.Bool().Draw(t, "crlf") {
			text, want = strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(want, "\n", "\r\n")
		}
		var got strings.Builder
		_ = linediff.Apply(&got, text, substitute(text, starts, find, replacement))
		if got.String() != want {
			t.Fatalf("got %q, want %q", &got, want)
		}
	})
}

func TestSplicesTurnOneTextIntoTheOther(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		texts := rapid.StringMatching(`([abéè]|\n){0,12}`)
		head, tail := texts.Draw(t, "head"), texts.Draw(t, "tail")
		before, after := head+texts.Draw(t, "old")+tail, head+texts.Draw(t, "new")+tail
		lines := compare("a", before, replaceAll(before, after))
		diff, splices := lines.diff, lines.splices
		got, want := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
		for _, s := range splices {
			got = slices.Replace(got, s.At-1, s.At-1+s.Removed, want[s.At-1:s.At-1+s.Added]...)
		}
		if !slices.Equal(got, want) || (diff == "") != (before == after) {
			t.Fatalf("%v give %q, with the diff %q", splices, got, diff)
		}
	})
}

func TestFailedEditSaysWhyAndTouchesNothing(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	const text = "func f() {\n\treturn total(1)\n}\naaa\nfunc g() {\n\treturn total(2)\n}\ncaf\xe9\n"
	r.put("a", text)
	for find, want := range map[string]string{
		"func g() {\n    return total(2)": "differs in whitespace at line 6:\nfile: \"\\treturn total(2)\"\nfind: \"    return total(2)\"",
		"func f() {\n\treturn sum(1)\n}":  "differs at line 2",
		"return  total(1":                 "line 2",
		"return total":                    "matches lines 2, 6",
		"aa":                              "matches lines 4, 4",
		"caf\uFFFD":                       "not UTF-8",
		"elsewhere":                       "Nothing like it",
	} {
		r.edit("a", find, "x").fails(want)
	}
	r.holds("a", text)
	r.do(callOf("edit", editArgs{"a", []hunk{{"total", "sum", true}}})).is("edited at lines 2, 6 (2 replacements)")
}

func FuzzMismatch(f *testing.F) {
	f.Add("a\n\tb\n", "a\n b\n\nc")
	f.Add("", "\n")
	f.Fuzz(func(t *testing.T, text, find string) {
		if mismatch(text, find) == "" {
			t.Fatal("no reason given")
		}
	})
}

func TestModeAndLinksSurvive(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("run", "one\n")
	must(t, os.Chmod(r.path("run"), 0o751))
	must(t, os.Symlink("run", r.path("soft")))
	r.edit("soft", "one", "two").says()
	must(t, os.Link(r.path("run"), r.path("hard")))
	r.edit("run", "two", "3").says()
	r.holds("hard", "3\n")
	info, _ := os.Stat(r.path("run"))
	if target, _ := os.Readlink(r.path("soft")); target != "run" || info.Mode() != 0o751 {
		t.Fatalf("link to %q, mode %v", target, info.Mode())
	}
}

func TestOddTargets(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("utf-32", "\xff\xfe\x00\x00a\x00\x00\x00")
	r.edit("utf-32", "a", "bc").fails("binary")
	r.write("folder/", "x").fails("a file's name")
	r.put("sealed/a", "one")
	must(t, os.Chmod(r.path("sealed"), 0o500))
	r.edit("sealed/a", "one", "two").says()
	must(t, os.Chmod(r.path("sealed"), 0o700))
	r.holds("sealed/a", "two")
}

func TestExtendedAttributesSurvive(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a", "one\n")
	if err := unix.Setxattr(r.path("a"), "user.tag", []byte("red"), 0); err != nil {
		t.Skip(err)
	}
	r.edit("a", "one", "two").says()
	if got := attributesOf(r.path("a"))["user.tag"]; string(got) != "red" {
		t.Fatalf("%q", got)
	}
}

func TestTheRealPathIsShown(t *testing.T) {
	r, outside := newFixture(t, config.ModeAuto), newFixture(t, config.ModeAuto)
	must(t, os.Symlink(outside.dir, r.path("link")))
	asked := r.answer(Answer{}, nil)
	r.write("link/new/a", "x").fails("declined")
	if got := (*asked)[0].Subject; got != filepath.Join(outside.dir, "new/a") {
		t.Fatal(got)
	}
}

func TestAnotherPersonsChangeIsNeverLost(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a", "one\n")
	r.write("a", "mine\n").fails("read it first")
	r.read("a").says()
	r.put("a", "one\ntheirs, theirs\n")
	r.write("a", "mine\n").fails("has changed")
	r.do(callOf("edit", editArgs{"a", []hunk{{"theirs", "x", true}}})).fails("has changed")
	r.edit("a", "one", "two").says("had changed")
	r.write("a", "mine\n").fails("read it first")
	r.holds("a", "two\ntheirs, theirs\n")

	r.opts.Policy.SetMode(config.ModeAsk)
	r.read("a").says()
	r.answer(Answer{Choice: Once}, func() { r.put("a", "two\nlate\n"); r.put("new", "late") })
	r.write("new", "mine").fails("read it first")
	r.read("a").says()
	r.answer(Answer{Choice: Once}, func() { r.put("a", "two\nlater\n") })
	r.edit("a", "two", "three").says("had changed")
	r.holds("a", "three\nlater\n")
}

func TestWriteKeepsWhatReadDoesNotShow(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("windows", "\uFEFFa\r\n")
	r.read("windows").is("[line 1 of 1]\na\n")
	r.write("windows", "a\nb\n").is("wrote 2 lines, keeping CRLF")
	r.holds("windows", "\uFEFFa\r\nb\r\n")
	for _, text := range []string{"key=" + secret, "caf\xe9"} {
		r.put("a", text)
		_, shown, _ := strings.Cut(r.read("a").Text, "\n")
		r.write("a", shown+"\nmore").fails("would overwrite")
		r.holds("a", text)
	}
}

func BenchmarkEdit(b *testing.B) {
	r := newFixture(b, config.ModeAuto)
	r.put("a", numbered(1000)+"ping\n"+numbered(1000))
	for from, to := "ping", "pong"; b.Loop(); from, to = to, from {
		r.edit("a", from, to).says()
	}
}

func TestAGreatManyReplacementsAreCountedAndTheirDiffIsCut(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a", "top\n"+strings.Repeat("old line\nsame\n", 100_000))
	effect := r.do(callOf("edit", editArgs{"a", []hunk{{"old line", "new\nlines", true}}})).Effect
	r.holds("a", "top\n"+strings.Repeat("new\nlines\nsame\n", 100_000))
	if s := effect.Seen.Splices; effect.Summary != "+200000 -100000" || len(s) != 1 || s[0].At != 2 || s[0].Removed != 199_999 || s[0].Added != 299_999 {
		t.Errorf("%s, %+v", effect.Summary, s)
	}
	if len(effect.Diff) > 2*maxDiff || !strings.HasSuffix(effect.Diff, "too long to show\n") {
		t.Errorf("a diff of %d bytes", len(effect.Diff))
	}
}

package tools

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/config"
	"stet/internal/property"
)

func (r *fixture) hunks(file string, pairs ...string) result {
	args := editArgs{File: file}
	for pair := range slices.Chunk(pairs, 2) {
		args.Hunks = append(args.Hunks, hunk{Find: pair[0], Replace: pair[1]})
	}
	return r.do(callOf("edit", args))
}

func TestHunksApplyAllOrNone(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	const text = "one\r\ntwo\r\nthree\r\nx = 1\r\nx = 1 // again\r\n"
	for _, c := range []struct {
		hunks      []string
		says, want string
	}{
		{[]string{"three", "3\n3", "one", "1"}, "edited at line 1", "1\r\ntwo\r\n3\r\n3\r\nx = 1\r\nx = 1 // again\r\n"},
		{[]string{"one", "two", "two", "one"}, "edited", "two\r\none\r\nthree\r\nx = 1\r\nx = 1 // again\r\n"},
		{[]string{"one\ntwo", "1\ntwo", "two\nthree", "two\n3", "again", "again"}, "edited", "1\r\ntwo\r\n3\r\nx = 1\r\nx = 1 // again\r\n"},
		{[]string{"one", "uno", "uno\ntwo", "dos"}, "edited", "dos\r\nthree\r\nx = 1\r\nx = 1 // again\r\n"},
		{[]string{"x = 1 //", "y //", "x = 1", "z"}, "edited", "one\r\ntwo\r\nthree\r\nz\r\ny // again\r\n"},
		{[]string{"four", "4", "one", "1", "x = 1", "y"}, "hunk 1: find is not in a. Nothing like it is there; read the file again\nhunk 3: find matches lines 4, 5", text},
		{[]string{"one", "uno", "uno", "1", "four", "4"}, "hunk 3: find is not in a", text},
		{[]string{"two\nthree", "a", "three\nx", "b"}, "hunk 2: it changes text that an earlier hunk changes", text},
		{[]string{"one", "1", "", "2"}, "hunk 2: find is empty", text},
	} {
		r.put("a", text)
		r.read("a")
		r.hunks("a", c.hunks...).check(c.want == text, []string{c.says})
		r.holds("a", c.want)
	}
	r.raw("edit", `{"file":"a","hunks":[{"find":"x","replace":"y","replace_all":true},{"find":"1 //","replace":"2 //"}]}`).says("3 replacements")
	r.holds("a", "one\r\ntwo\r\nthree\r\ny = 1\r\ny = 2 // again\r\n")
}

func TestHunksAgreeWithOneEditAfterAnother(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	property.Check(t, func(t *rapid.T) {
		want := numbered(12)
		r.put("a", want)
		var pairs []string
		for _, n := range rapid.SliceOfNDistinct(rapid.IntRange(1, 12), 1, 6, rapid.ID).Draw(t, "rows") {
			find, replacement := fmt.Sprintf("<%d>", n)+rapid.SampledFrom([]string{"", "\n"}).Draw(t, "end"), rapid.StringMatching(`[ab\n]{0,4}`).Draw(t, "new")
			pairs, want = append(pairs, find, replacement), strings.Replace(want, find, replacement, 1)
		}
		r.hunks("a", pairs...).says()
		r.holds("a", want)
	})
}

func TestLookalikesMatchAndKeepTheirSpelling(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	for _, c := range [][5]string{
		{"say(“it’s 5\u00a0kg”) // 1\n", `say("it's 5 kg") // 1`, `tell("it's 6 kg") // 2`, "tell(“it’s 6\u00a0kg”) // 2\n", "U+201C"},
		{`x = "a" + "b"`, "x = “a” + “b”", "y = “a” + “c”", `y = "a" + "c"`, "where you gave U+201C"},
		{"a\u200bb — wait…", "ab - wait...", "ab - stop...", "a\u200bb — stop…", "U+200B"},
		{"cafe\u0301 au lait", "café au lait", "café noir", "cafe\u0301 noir", "U+00E9"},
		{"it’s\nit's\n", "it's", "x", "it’s\nx\n", "edited"},
		{"a\nb\n", "a\n20→b", "a\n20→c", "a\nc\n", "edited"},
	} {
		r.put("a", c[0])
		r.edit("a", c[1], c[2]).says(c[4])
		r.holds("a", c[3])
	}
	r.put("a", "it’s\nit‘s\n")
	r.edit("a", "it's", "x").fails("has U+2019 '’' where you gave U+0027")

	r.put("Bob’s/Shot 9.41\u202fAM.txt", "here")
	r.read("Bob's/Shot 9.41 AM.txt").says("here")
	r.edit("Bob's/Shot 9.41 AM.txt", "here", "there").says()
	r.raw("grep", `{"pattern":"there","path":"Bob's"}`).says("1:there")
	r.write("Bob's/Shot 9.41 AM.txt", "new").says("looks like", "U+2019")
	r.holds("Bob’s/Shot 9.41\u202fAM.txt", "there")
	r.put("private/it’s", "hidden")
	r.read("private/it's").fails("denied")
}

const book = `{
 "cells": [
  {
   "cell_type": "code",
   "outputs": [
    {"data": {"image/png": "iVBORw0KGgo", "text/plain": ["<Figure>"]}, "output_type": "display_data"},
    {"ename": "KeyError", "evalue": "'x'", "traceback": ["\u001b[31mKeyError\u001b[0m: 'x'"], "output_type": "error"}
   ],
   "source": [
    "x = \"source\"\n",
    "plot(x)"
   ]
  },
  {"cell_type": "markdown", "source": "# Plot"}
 ]
}
`

func TestNotebooksAreReadAndEditedAsCells(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a.ipynb", book)
	r.read("a.ipynb").is("[lines 1-9 of 9]\n[cell 1: code]\nx = \"source\"\nplot(x)\n[output]\n<Figure> [image/png left out]\n" +
		"[output]\nKeyError: 'x'\n[cell 2: markdown]\n# Plot\n")
	r.write("a.ipynb", "x = 1").fails("stored as JSON")
	r.edit("a.ipynb", "lot", "").fails("cell 1, 2")
	r.hunks("a.ipynb", "x = \"source\"\nplot", "x = 1\nshow(\"a\")\nplot", "(x)\n", "(y)\n", "# Plot", "# A\nb", `"markdown"`, `"raw"`).says()
	r.holds("a.ipynb", strings.NewReplacer(`"x = \"source\"\n",`, `"x = 1\n",`+"\n    "+`"show(\"a\")\n",`, "(x)", "(y)", "# Plot", `# A\nb`, "markdown", "raw").Replace(book))
	r.put("broken.ipynb", "<<<<<<< HEAD\n{")
	r.read("broken.ipynb").says("<<<<<<< HEAD")
}

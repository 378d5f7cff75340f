package editor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectPrivate(t *testing.T, path string) {
	t.Helper()
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%s is not a private file: %v, %v", path, info, err)
	}
}

func TestHistoryAcrossSessions(t *testing.T) {
	opts := Options{HistoryFile: filepath.Join(t.TempDir(), "new", "history")}
	first := open(opts)
	for _, prompt := range []string{"fix the parser", "two\nlines", " ", "/help", "/help"} {
		first.SetValue(prompt)
		first.Submit()
	}
	must(t, first.Close())
	expectPrivate(t, opts.HistoryFile)
	file, err := openPrivate(opts.HistoryFile)
	must(t, err)
	fmt.Fprint(file, "\n[{\"text\":\"cut by a cra")
	must(t, file.Close())

	e := open(opts)
	play(e, "mine")
	e.Submit()
	for _, step := range [][2]string{
		{"draft<up>", "mine"}, {"<up><up>", "two\nlines"}, {"<up><up><up>", "fix the parser"},
		{"<down><down><down><down>", "draft"}, {"<ctrl+r>pars<esc>", "draft"}, {"<ctrl+r>pars<enter>", "fix the parser"},
		{"<ctrl+r><ctrl+r><enter>", "/help"},
	} {
		play(e, step[0])
		expect(t, e, step[1])
	}
}

func TestHistoryIsBoundedAndSharedSafely(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	write := func(round int) {
		var writers sync.WaitGroup
		for writer := range 4 {
			writers.Go(func() {
				for i := range 20 {
					if err := storeHistory(path, []cell{{Text: fmt.Sprint(round, writer, i, strings.Repeat("x", 8000))}}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
	}
	count := func() int {
		stored := readHistory(path)
		must(t, stored.err)
		return len(stored.entries)
	}
	write(0)
	if count() != 80 {
		t.Errorf("%d of 80 entries are left after one rotation", count())
	}
	write(1)
	write(2)
	if count() > 160 {
		t.Errorf("the history has grown to %d entries", count())
	}
}

func TestDraftOutlivesItsEditorAndIsNotStolen(t *testing.T) {
	opts := Options{DraftFile: filepath.Join(t.TempDir(), "drafts", "project")}
	save := func(e *Editor) { e.Update(e.Update(draftDue{})()) }
	first := open(opts)
	if first.Update(keyMsg("left")) != nil || first.Update(tea.PasteMsg{Content: strings.Repeat("a\n", 20)}) == nil {
		t.Error("a timer should run only after a change")
	}
	save(first)
	expectPrivate(t, first.draft.path)
	second := open(opts)
	play(second, "second")
	expect(t, second, "second")
	save(second)

	first.draft.release() // all that a crash does
	third := open(opts)
	expect(t, third, strings.Repeat("a\n", 20))
	if !strings.Contains(third.View(), "[pasted 20 lines") {
		t.Errorf("the chip is gone: %q", third.View())
	}
	play(third, "x")
	late := third.Update(draftDue{})
	third.Submit()
	late()
	must(t, third.Close())
	expect(t, open(opts), "")
	play(second, "!")
	must(t, second.Close())
	expect(t, open(opts), "second!")
}

func TestOutsideEditor(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	for program, want := range map[string]string{`printf ' more\r\n' >>`: "text more", "false": "text"} {
		t.Setenv("VISUAL", program)
		e := open(Options{})
		play(e, "text")
		cmd, done, err := outsideEditor(e.Value())
		must(t, err)
		e.Update(done(cmd.Run()))
		expect(t, e, want)
		if left, _ := os.ReadDir(dir); len(left) > 0 || strings.Contains(e.View(), "failed") != (program == "false") {
			t.Errorf("%s leaves %v and shows %q", program, left, e.View())
		}
	}
}

func TestClipboard(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("TMPDIR", dir)
	paste := func(script string) *Editor {
		image, text := clipboardTools()
		for _, tool := range []string{image[0], text[0]} {
			must(t, os.WriteFile(filepath.Join(dir, tool), []byte("#!/bin/sh\n"+script), 0o700))
		}
		e := open(Options{})
		play(e, "see<ctrl+v>")
		return e
	}
	expect(t, paste("printf ' this'"), "see this")
	if view := paste("exit 1").View(); !strings.Contains(view, "cannot read the clipboard") {
		t.Errorf("no message in %q", view)
	}
	for _, script := range []string{`printf '\211PNG'`, "echo '«data PNGf89504E47»'"} {
		e := paste(script)
		path := strings.TrimSpace(strings.TrimPrefix(e.Submit(), "see @"))
		expectPrivate(t, path)
		must(t, e.Close())
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s outlives the editor", path)
		}
	}
}

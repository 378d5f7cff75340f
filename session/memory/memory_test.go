package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB, text string) *Store {
	s := Open(t.TempDir(), t.TempDir())
	must(t, os.WriteFile(s.Path(User), []byte(text), 0o600))
	return s
}

func texts(items []Item) (all []string) {
	for _, item := range items {
		all = append(all, item.Text)
	}
	return all
}

func stored(t rapid.TB, s *Store) []string {
	items, err := s.All()
	must(t, err)
	return texts(items)
}

const byHand = "\ufeff# Notes\r\n\r\n<!-- - not\r\n- this -->\r\n* tabs  \r\n1. wrapped\r\nhere\r\n   - nested\r\n\r\n-\r\n---\r\n" +
	"Title\r\n=====\r\n#1 rule\r\ncaf\xe9\r\n- run:\r\n```\r\n# all\r\n- make\r\n```\r\n+\t-v first"

func TestFilesEditedByHand(t *testing.T) {
	s := newStore(t, byHand)
	want := []string{"tabs", "wrapped\nhere\n   - nested", "#1 rule", "caf\ufffd", "run:\n```\n# all\n- make\n```", "-v first"}
	if got := stored(t, s); !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
	must(t, s.Add(User, "- two\nlines "))
	must(t, s.Add(User, "Tabs"))
	must(t, s.Remove(Item{User, want[1]}))
	raw, _ := os.ReadFile(s.Path(User))
	if want := strings.Replace(byHand, "1. wrapped\r\nhere\r\n   - nested\r\n", "", 1) + "\r\n- two lines\r\n"; string(raw) != want {
		t.Errorf("got %q", raw)
	}
}

func TestOtherSpacesAndLineEnds(t *testing.T) {
	for _, text := range []string{"# T\r- a\r- b\r", "-\u00a0a\n-\u00a0b", "\xff\xfea\x00\n\x00b\x00"} {
		s := newStore(t, text)
		must(t, s.Add(User, "c"))
		must(t, s.Remove(Item{User, "a"}))
		if got := stored(t, s); !slices.Equal(got, []string{"b", "c"}) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := newStore(t, "<!-- open")
	for want, err := range map[string]error{
		"nothing to remember": s.Add(Project, " - "),
		"over the limit":      s.Add(Project, strings.Repeat("x", maxItemSize+1)),
		"close it first":      s.Add(User, "lost otherwise"),
		"no longer has":       s.Remove(Item{User, "absent"}),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLinks(t *testing.T) {
	s, outside := Open(t.TempDir(), t.TempDir()), filepath.Join(t.TempDir(), "memory.md")
	must(t, os.Symlink(outside, s.Path(User)))
	must(t, os.Symlink(filepath.Dir(outside), filepath.Dir(s.Path(Project))))
	must(t, s.Add(User, "mine"))
	addErr := s.Add(Project, "theirs")
	items, allErr := s.All()
	if raw, _ := os.ReadFile(outside); addErr == nil || allErr == nil || !slices.Equal(items, []Item{{User, "mine"}}) || string(raw) != "- mine\n" {
		t.Errorf("got %v, %v, %v and %q", addErr, allErr, items, raw)
	}
}

func TestWritersTakeTurns(t *testing.T) {
	s := newStore(t, "")
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			if err := s.Add(Project, fmt.Sprint(i)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if info, _ := os.Stat(s.Path(Project)); len(stored(t, s)) != 12 || info.Mode().Perm() != 0o600 {
		t.Errorf("got %q in a file of mode %v", stored(t, s), info.Mode())
	}
}

func TestWhatIsAddedComesBack(t *testing.T) {
	s := newStore(t, "")
	piece := rapid.SampledFrom([]string{"a", " ", "\n", "-", "- ", "#", "```", "<!--", "1.", "=", "\r", "\xff", "\x00"})
	property.Check(t, func(t *rapid.T) {
		must(t, os.WriteFile(s.Path(User), []byte("- first\n"), 0o600))
		if s.Add(User, strings.Join(rapid.SliceOf(piece).Draw(t, "text"), "")) != nil {
			return
		}
		must(t, s.Add(User, "last"))
		must(t, s.Remove(Item{User, stored(t, s)[1]}))
		if got := stored(t, s); !slices.Equal(got, []string{"first", "last"}) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestRelevant(t *testing.T) {
	var items []Item
	for _, text := range []string{"Keep the code short", "Comment the code", "Format code with tabs", "Commit messages are imperative", "Use the Postgres libraries", "测试用中文写"} {
		items = append(items, Item{User, text})
	}
	for prompt, want := range map[string][]string{
		"code for postgres":        {"Use the Postgres libraries", "Comment the code"},
		"I committed the library":  {"Use the Postgres libraries", "Commit messages are imperative"},
		"what is the use of this?": nil,
		"请运行测试":                    {"测试用中文写"},
	} {
		if got := texts(Relevant(items, prompt, 2)); !slices.Equal(got, want) {
			t.Errorf("%q gave %q", prompt, got)
		}
	}
	if got := Relevant(items, "", len(items)); !slices.Equal(got, items) {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{byHand, "```\n<!--", "a\n---\n```\nb", "- a\n\n  ~~~\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, e := range parse(text) {
			if e.text == "" || e.from < end || e.to <= e.from || e.to > 1+strings.Count(text, "\n") {
				t.Fatalf("%+v after line %d", e, end)
			}
			end = e.to
		}
	})
}

func BenchmarkRelevant(b *testing.B) {
	var items []Item
	for i := range 1000 {
		items = append(items, Item{User, fmt.Sprintf("Prefer small functions when changing module%d and its tests", i)})
	}
	for b.Loop() {
		Relevant(items, "add tests to module7", 5)
	}
}

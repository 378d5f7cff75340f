package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stet/internal/llm"
	"stet/internal/property"
)

// spoken is a stored session of prompts and answers in turn, old enough for its text to be cached.
func spoken(t testing.TB, p *Project, texts ...string) *Tree {
	tree := chain(t, p, 0, 0)
	for i, text := range texts {
		n, body := &Node{Parent: tree.Head(), Kind: KindPrompt, Title: text}, &Body{Input: &llm.Input{Text: text}}
		if i%2 == 1 {
			n.Kind, body = KindReply, &Body{Reply: &llm.Reply{Text: text, Thinking: "thought"}}
		}
		check(t, tree.Commit(Write{Node: n, Body: body}))
	}
	tree.Close()
	age(t, tree.Path(), time.Hour)
	return tree
}

func age(t testing.TB, path string, by time.Duration) {
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func searched(t testing.TB, p *Project, query string) (found []Match) {
	p.Search(t.Context(), p.Sessions(), ParseQuery(query), func(m Match) { found = append(found, m) })
	return found
}

func TestASearchRanksAndLocates(t *testing.T) {
	p := project(t)
	tree := spoken(t, p, "Fix the parser", "The ÜBER\n  cache is fixed.", "now the lexer", "Done in 12 steps")
	for query, want := range map[string]string{
		"parser FIX": "0 [2]", "cache über": "1 [3]", `"über cache"`: "1 [3]", "lexer cache": "2 [4 3]", "12": "1 [5]", tree.ID[:5]: "0 []",
		`"cache über"`: "", "thought": "", "lexer absent": "", "4": "",
	} {
		got := ""
		if found := searched(t, p, query); len(found) > 0 {
			got = fmt.Sprint(found[0].Rank, found[0].Nodes)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestASearchFindsWhatAPlainOneDoesWhateverItsCacheHolds(t *testing.T) {
	words := rapid.StringOfN(rapid.RuneFrom([]rune("abAİé3 \t\n")), 1, 8, -1)
	property.Check(t, func(r *rapid.T) {
		p, texts := project(t), rapid.SliceOfN(words, 1, 3).Draw(r, "texts")
		tree, query := spoken(t, p, texts...), words.Draw(r, "query")
		want := ParseQuery(query).In(strings.Join(texts, "\x00"))
		for range 3 {
			if got := len(searched(t, p, query)) == 1; got != want {
				r.Fatalf("found is %t", got)
			}
			cached, err := os.ReadFile(p.searchPath(tree.ID))
			check(t, err)
			at := rapid.IntRange(0, len(cached)).Draw(r, "damage")
			check(t, os.WriteFile(p.searchPath(tree.ID), slices.Delete(cached, at, min(at+2, len(cached))), 0o600))
		}
	})
}

func TestNoCacheOutlivesAPurgeOrARemoval(t *testing.T) {
	for name, erase := range map[string]func(*Tree) error{
		"purge":            func(tree *Tree) error { _, err := tree.Purge(2); return err },
		"remove":           func(tree *Tree) error { return tree.Project().Remove(tree.ID) },
		"deletion by hand": func(tree *Tree) error { return os.Remove(tree.Path()) },
	} {
		p := project(t)
		tree := spoken(t, p, "the secret", "a secret indeed")
		if len(searched(t, p, "indeed")) != 1 {
			t.Fatal("not found")
		}
		check(t, erase(tree))
		if name != "purge" {
			p.Sessions() // which drops its title from the index
		}
		check(t, filepath.WalkDir(p.Dir, func(path string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("secret")) {
				t.Errorf("after a %s, %s still has it", name, path)
			}
			return err
		}))
	}
}

func TestATitleLastsThroughForksPurgesAndRepairs(t *testing.T) {
	p := project(t)
	tree := spoken(t, p, "Hi!", "Hello.", "Sort the invoices", "Sorted.")
	titles := func() (all []string) {
		for _, s := range p.Sessions() {
			all = append(all, s.Title)
		}
		return all
	}
	if got := titles(); got[0] != "Sort the invoices" {
		t.Errorf("at first: %q", got)
	}
	for _, bad := range []string{" \n", strings.Repeat("é", longestTitle+1)} {
		if tree.Rename(bad) == nil {
			t.Errorf("%q was taken", bad)
		}
	}
	check(t, errors.Join(tree.Rename("Old"), tree.Rename(" Tax\nreturn\x1b")))
	if got := titles(); got[0] != "Tax return␛" {
		t.Errorf("after renaming: %q", got)
	}
	_, forkErr := tree.Fork(3)
	_, purgeErr := tree.Purge(4)
	_, repairErr := p.Repair(tree.ID, nil)
	check(t, errors.Join(forkErr, purgeErr, repairErr))
	if got := slices.Sorted(slices.Values(titles())); !slices.Equal(got, []string{"Tax return␛", "Tax return␛ (fork)"}) {
		t.Errorf("in the end: %q", got)
	}
}

func TestAnOlderStetsIndexIsMadeAgain(t *testing.T) {
	p := project(t)
	tree := spoken(t, p, "first words")
	check(t, tree.Rename("Given"))
	s := p.Sessions()[0]
	for _, checkpoints := range []string{"", `"checkpoints":0,`, `"checkpoints":null,`} {
		old := fmt.Sprintf(`{%q:{"id":%[1]q,"title":"first words",%s"updated":%q,"size":%d}}`, s.ID, checkpoints, s.Updated.Format(time.RFC3339Nano), s.Size)
		check(t, os.WriteFile(p.indexPath(), []byte(old), 0o600))
		if got := p.Sessions()[0]; got.Title != "Given" || got.Prompts != 1 {
			t.Errorf("%+v", got)
		}
	}
}

// sessionFile holds a session of steps that each say 300 bytes and read 3 KB, with a prompt before every eighth.
func sessionFile(b *testing.B, p *Project, steps int) []byte {
	c := contents{meta: Meta{Folder: p.Folder}, nodes: []*Node{{ID: Root, Kind: KindStart}}}
	words := strings.Repeat("The handler now checks the Length first. ", 8)[:300]
	bodies := map[Kind]*Body{
		KindStart: {}, KindPrompt: {Input: &llm.Input{Text: words}}, KindReply: {Reply: &llm.Reply{Text: words, Thinking: words}},
		KindResult: {Result: &llm.Result{Text: strings.Repeat(words, 10)}},
	}
	for i := range steps {
		for _, kind := range []Kind{KindPrompt, KindReply, KindResult}[min(i%8, 1):] {
			c.head = ID(len(c.nodes) + 1)
			c.nodes = append(c.nodes, &Node{ID: c.head, Parent: c.head - 1, Kind: kind, Title: words[:120]})
		}
	}
	c.body = func(id ID) (*Body, error) { return bodies[c.nodes[id-1].Kind], nil }
	path := filepath.Join(b.TempDir(), "session.db")
	check(b, c.write(path))
	data, err := os.ReadFile(path)
	check(b, err)
	return data
}

func BenchmarkSearch(b *testing.B) {
	for _, c := range []struct{ sessions, steps int }{{3000, 45}, {1, 20_000}} {
		p := project(b)
		data := sessionFile(b, p, c.steps)
		check(b, os.MkdirAll(p.sessionDir(), 0o700))
		for range c.sessions {
			path := p.path(newID())
			check(b, os.WriteFile(path, data, 0o600))
			age(b, path, time.Hour)
		}
		sessions := p.Sessions()
		run := func(name, query string, prepare func()) {
			b.Run(fmt.Sprintf("%dx%d/%s", c.sessions, c.steps, name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					prepare()
					p.Search(b.Context(), sessions, ParseQuery(query), func(Match) {})
				}
			})
		}
		run("first", "absent", func() { check(b, os.RemoveAll(p.searchDir())) })
		run("none", "absent", func() {})
		run("all", "length handler", func() {})
	}
}

package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"stet/internal/llm"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func prompt(t testing.TB, tree *Tree, parent ID, text string) ID {
	t.Helper()
	n := &Node{Parent: parent, Kind: KindPrompt, Title: text[:min(len(text), 20)], Time: time.Unix(0, 0).UTC()}
	check(t, tree.Commit(Write{Node: n, Body: &Body{Input: &llm.Input{Text: text}},
		Request: &Request{Kind: RequestStep, Tail: parent, Usage: llm.Usage{Detail: llm.CacheCounts, Read: 10}}}))
	return n.ID
}

// chain is a new session with so many prompts, one below the other.
func chain(t testing.TB, p *Project, prompts, size int) *Tree {
	tree := p.New(&Node{Kind: KindStart, Base: true, Model: "a/b"}, &Body{Prefix: &llm.Prefix{System: "system"}})
	for i := range prompts {
		prompt(t, tree, tree.Head(), fmt.Sprintf("prompt %d %s", i, strings.Repeat("x", size)))
	}
	return tree
}

func project(t testing.TB) *Project { return ProjectOf(t.TempDir(), "/folder") }

func TestASessionWithoutAPromptLeavesNothing(t *testing.T) {
	p := project(t)
	chain(t, p, 0, 0).Close()
	if _, err := os.Stat(p.Dir); err == nil {
		t.Error("a folder was made")
	}
}

func TestWritersOfOneSessionLoseNothingAndKeepTheirOwnHeads(t *testing.T) {
	p := project(t)
	first := chain(t, p, 1, 0)
	trees := []*Tree{first}
	for range 3 {
		tree, err := p.Open(first.ID)
		check(t, err)
		if shared, err := tree.Claim(); err != nil || !shared {
			t.Fatalf("shared %t, %v", shared, err)
		}
		trees = append(trees, tree)
	}
	var writers sync.WaitGroup
	for i, tree := range trees {
		writers.Go(func() {
			for range 10 {
				prompt(t, tree, tree.Head(), fmt.Sprint("writer ", i))
			}
		})
	}
	writers.Wait()
	for i, tree := range trees {
		check(t, tree.Refresh())
		own := tree.Lineage(tree.Head())[2:]
		if len(own) != 10 || own[9].Title != fmt.Sprint("writer ", i) || len(tree.Nodes()) != 42 || len(tree.Requests()) != 41 {
			t.Errorf("writer %d has %d of its own among %d nodes", i, len(own), len(tree.Nodes()))
		}
	}
	if err := p.Remove(first.ID); !InUse(err) {
		t.Errorf("removing a session in use gave %v", err)
	}
	for _, tree := range trees {
		tree.Close()
	}
	check(t, p.Remove(first.ID))
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	p := project(t)
	tree := chain(t, p, 1, 0)
	tree.Close()
	check(t, transact(tree.Path(), writing, func(tx *bbolt.Tx) error { return put(tx, tableMeta, 0, &Meta{Format: Format + 1}) }))
	if _, err := p.Open(tree.ID); err == nil || !strings.Contains(err.Error(), "upgrade stet") {
		t.Errorf("opening gave %v", err)
	}
	if _, err := p.Repair(tree.ID, freshPrefix); err == nil {
		t.Error("repair rewrote what it cannot understand")
	}
}

func TestPurgeLeavesNoTraceButTheBill(t *testing.T) {
	p := project(t)
	tree := chain(t, p, 3, 0)
	kept := tree.Head()
	secret := prompt(t, tree, kept, "hunter2-hunter2")
	prompt(t, tree, secret, "more about hunter2-hunter2")
	check(t, tree.Commit(Write{Name: &Name{Text: "leak", Node: secret}}))
	if _, err := tree.Purge(secret); !InUse(err) {
		t.Fatalf("purging a session in use gave %v", err)
	}
	tree.Close()
	check(t, os.WriteFile(tree.Path()+damagedSuffix, []byte("hunter2-hunter2"), 0o600))
	_, err := tree.Purge(secret)
	check(t, err)
	tree, err = p.Open(tree.ID)
	check(t, err)
	if data, _ := os.ReadFile(tree.Path()); bytes.Contains(data, []byte("hunter2")) || tree.Head() != kept || len(tree.Requests()) != 5 || len(tree.Names()) > 0 {
		t.Errorf("head %d, %d requests, names %v", tree.Head(), len(tree.Requests()), tree.Names())
	}
	if _, err := os.Stat(tree.Path() + damagedSuffix); err == nil {
		t.Error("the copy that a repair kept is still there")
	}
}

func TestTheIndexFollowsTheFilesAndSurvivesItsOwnDamage(t *testing.T) {
	p := project(t)
	old, young := chain(t, p, 2, 0), chain(t, p, 1, 0)
	check(t, os.Chtimes(old.Path(), time.Time{}, time.Now().Add(-time.Hour)))
	expect := func(prompts ...int) {
		t.Helper()
		var got []int
		for _, s := range p.Sessions() {
			got = append(got, s.Total().Read/10)
		}
		if fmt.Sprint(got) != fmt.Sprint(prompts) {
			t.Errorf("sessions have %v requests, want %v", got, prompts)
		}
	}
	expect(1, 2)
	check(t, os.WriteFile(p.Dir+"/index.json", []byte("{broken"), 0o600))
	expect(1, 2)
	check(t, os.Chtimes(young.Path(), time.Time{}, time.Now().Add(-time.Minute)))
	prompt(t, old, old.Head(), "again")
	expect(3, 1)
	check(t, p.Forget(old.ID))
	if recent := p.Recent(3, ""); len(recent) != 1 || recent[0].ID != young.ID {
		t.Errorf("recent: %+v", recent)
	}
	if _, id, err := ProjectOf(p.Dir+"/..", "/elsewhere").Locate(strings.ToUpper(young.ID[:6])); id != young.ID {
		t.Errorf("found %q, %v", id, err)
	}
}

func BenchmarkCommit(b *testing.B) {
	tree := chain(b, project(b), 300, 3000)
	for b.Loop() {
		prompt(b, tree, tree.Head(), strings.Repeat("x", 3000))
	}
}

func BenchmarkList2000Sessions(b *testing.B) {
	p := project(b)
	data, err := os.ReadFile(chain(b, p, 5, 100).Path())
	check(b, err)
	for range 2000 {
		path := p.path(newID())
		check(b, errors.Join(os.WriteFile(path, data, 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))))
	}
	p.Sessions()
	for b.Loop() {
		p.Sessions()
	}
}

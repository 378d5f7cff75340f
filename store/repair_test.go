package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"stet/internal/llm"
	"stet/store/checkpoint"
)

func freshPrefix(_, _ string) (*llm.Prefix, error) {
	return &llm.Prefix{System: "fresh", Settings: llm.Settings{Model: "a/b"}}, nil
}

// worked is a session with calls, a sub-agent, a compaction and two branches.
func worked(t testing.TB, p *Project) *Tree {
	prefix := &llm.Prefix{System: strings.Repeat("system ", 900), Settings: llm.Settings{Model: "a/b"}}
	tree := p.New(&Node{Kind: KindStart, Base: true, Model: "a/b"}, &Body{Prefix: prefix})
	text := func() string { return fmt.Sprint("text ", tree.Last()+1, strings.Repeat(" x", 300)) }
	add := func(n Node, body Body) ID {
		if n.Parent == 0 {
			n.Parent = tree.Head()
		}
		n.Title = "title"
		check(t, tree.Commit(Write{Node: &n, Body: &body, Request: &Request{Tail: n.Parent, Model: "a/b"}}))
		return n.ID
	}
	for turn := range 6 {
		if turn == 2 {
			check(t, tree.Commit(Write{Head: Root, Name: &Name{Text: "left", Node: tree.Head()}}))
		}
		add(Node{Kind: KindPrompt}, Body{Input: &llm.Input{Text: text()}, Entry: &Entry{}})
		calls := []llm.Call{{ID: fmt.Sprint(turn, "a")}, {ID: fmt.Sprint(turn, "b")}}
		reply := add(Node{Kind: KindReply, Open: 2}, Body{Reply: &llm.Reply{Text: text(), Thinking: "hm", Calls: calls}})
		if turn == 3 {
			run := add(Node{Kind: KindRun, Parent: reply, InRun: true, Base: true, Model: "a/b"},
				Body{Prefix: prefix, Input: &llm.Input{Text: text()}, State: State{Pins: &[]Pin{}}})
			add(Node{Kind: KindReply, Parent: run, InRun: true}, Body{Reply: &llm.Reply{Text: text()}})
		}
		for i, call := range calls {
			add(Node{Kind: KindResult, Open: 1 - i, Changes: []checkpoint.Change{{Path: call.ID}}}, Body{Result: &llm.Result{CallID: call.ID, Text: text()}})
		}
		add(Node{Kind: KindReply}, Body{Reply: &llm.Reply{Text: text(), Thinking: "hm"}})
		if turn == 4 {
			add(Node{Kind: KindCompaction, Base: true, Model: "a/b"}, Body{Prefix: prefix, Input: &llm.Input{Text: text()}, Reset: &Reset{}})
		}
	}
	tree.Close()
	return tree
}

func texts(p *Project, id string) (map[ID]string, error) {
	tree, err := p.Open(id)
	if err != nil {
		return nil, err
	}
	all := map[ID]string{}
	return all, tree.Bodies(tree.Nodes(), func(n *Node, b *Body) { all[n.ID] = b.Text() })
}

// expectConversations checks each branch as a provider would.
func expectConversations(t testing.TB, tree *Tree) {
	t.Helper()
	bodies := map[ID]*Body{}
	check(t, tree.Bodies(tree.Nodes(), func(n *Node, b *Body) { bodies[n.ID] = b }))
	for _, end := range slices.DeleteFunc(tree.Nodes(), func(n *Node) bool { return n.InRun }) {
		var open []llm.Call
		gap, path := false, tree.Context(end.ID)
		for _, n := range path {
			b := bodies[n.ID]
			gap = gap || strings.Contains(b.Text(), lostText) || b.Prefix != nil && b.Prefix.System == "fresh"
			switch {
			case n.InRun || (n.Model != "") != (b.Prefix != nil) || path[0].Model == "":
				t.Fatalf("node %d is %+v", n.ID, n)
			case b.Result != nil && len(open) > 0 && open[0].ID == b.Result.CallID:
				open = open[1:]
			case b.Result != nil || len(open) > 0:
				t.Fatalf("node %d comes where the open calls are %v", n.ID, open)
			case b.Reply != nil && gap && b.Reply.Thinking != "":
				t.Fatalf("node %d has thinking after a gap", n.ID)
			case b.Reply != nil:
				open = b.Reply.Calls
			}
		}
		if end.Open != len(open) {
			t.Fatalf("node %d says that %d calls are open, not %d", end.ID, end.Open, len(open))
		}
	}
}

func TestWhateverIsDamagedRepairGivesASessionThatContinues(t *testing.T) {
	p := project(t)
	tree := worked(t, p)
	want, err := texts(p, tree.ID)
	check(t, err)
	whole, err := os.ReadFile(tree.Path())
	check(t, err)
	used, page, random := len(bytes.TrimRight(whole, "\x00")), os.Getpagesize(), rand.New(rand.NewPCG(1, 2))
	spoilt := map[string][]byte{}
	spoil := func(name string, at int, change func(data []byte)) {
		data := bytes.Clone(whole)
		change(data[at:])
		spoilt[fmt.Sprint(name, " at ", at)] = data
	}
	for at := 0; at < used; at += page {
		spoil("a zeroed page", at, func(data []byte) { clear(data[:page]) })
		spoil("a bit of a page's header", at+random.IntN(48), func(data []byte) { data[0] ^= 1 << random.IntN(8) })
		spoil("a bit", random.IntN(used), func(data []byte) { data[0] ^= 1 << random.IntN(8) })
		spoil("several zeroed pages", at, func(data []byte) { clear(data[:min(5*page, len(data))]) })
		spoilt[fmt.Sprint("cut at ", at)] = whole[:at]
	}
	for name, data := range spoilt {
		t.Run(name, func(t *testing.T) {
			// A new file each time, since a fault inside bbolt may leave the old one mapped.
			check(t, errors.Join(os.Remove(tree.Path()), os.WriteFile(tree.Path(), data, 0o600)))
			before, unread := texts(p, tree.ID)
			if unread != nil && !isDamage(unread) || unread == nil && len(before) != len(want) {
				t.Fatalf("%d nodes were read: %v", len(before), unread)
			}
			r, err := p.Repair(tree.ID, freshPrefix)
			check(t, err)
			got, err := texts(p, tree.ID)
			check(t, err)
			kept := 0
			for id, text := range got {
				if text == want[id] {
					kept++
				}
			}
			if unread != nil && !r.Damaged || kept < len(want) && len(r.Lost) == 0 {
				t.Errorf("%d of %d nodes are as they were, and the repair says %+v", kept, len(want), r)
			}
			if !strings.HasPrefix(name, "cut") && !strings.HasPrefix(name, "several") && kept < len(want)-8 {
				t.Errorf("only %d of %d nodes are as they were", kept, len(want))
			}
			mended, err := p.Open(tree.ID)
			check(t, err)
			expectConversations(t, mended)
			_, err = mended.Claim()
			check(t, err)
			defer mended.Close()
			prompt(t, mended, mended.Head(), "go on")
		})
	}
}

func TestAnyRecordsMayBeMissing(t *testing.T) {
	p := project(t)
	tree := worked(t, p)
	data, err := os.ReadFile(tree.Path())
	check(t, err)
	for seed := range uint64(100) {
		s, random := search(data), rand.New(rand.NewPCG(seed, 0))
		for key := range int(tree.Last()) + 1 {
			for _, table := range []table{tableNodes, tableBodies} {
				if random.Uint64N(10) <= seed%6 {
					delete(s.records[table], key)
				}
			}
		}
		c, _, err := s.rebuild(Meta{}, time.Time{}, freshPrefix)
		check(t, errors.Join(err, c.write(tree.Path())))
		mended, err := p.Open(tree.ID)
		check(t, err)
		expectConversations(t, mended)
	}
}

func TestALostResultKeepsWhatFollowsAndItsChanges(t *testing.T) {
	p := project(t)
	tree := worked(t, p)
	data, err := os.ReadFile(tree.Path())
	check(t, err)
	check(t, os.WriteFile(tree.Path(), bytes.ReplaceAll(data, []byte(`"text 14 `), []byte(`"TEXT 14 `)), 0o600))
	r, err := p.Repair(tree.ID, freshPrefix)
	check(t, err)
	mended, err := p.Open(tree.ID)
	check(t, err)
	if !slices.Equal(r.Lost, []string{"the text of node 14"}) || r.Nodes != len(tree.Nodes())-1 || mended.Head() != tree.Head() ||
		!slices.Equal(Changes(mended.Lineage(mended.Head())), Changes(tree.Lineage(tree.Head()))) {
		t.Errorf("%+v, at node %d", r, mended.Head())
	}
}

func TestASoundSessionIsTheSameAfterARepair(t *testing.T) {
	p := project(t)
	tree := worked(t, p)
	_, err := tree.Claim()
	check(t, errors.Join(err, tree.Commit(Write{Head: 6})))
	tree.Close()
	later := chain(t, p, 1, 0)
	check(t, os.Chtimes(tree.Path(), time.Time{}, time.Now().Add(-time.Hour)))
	r, err := p.Repair(tree.ID, nil)
	check(t, err)
	same, err := p.Open(tree.ID)
	check(t, err)
	body, err := same.Body(6)
	check(t, err)
	if r.Damaged || same.Head() != 6 || r.Nodes != len(tree.Nodes()) || len(same.Names()) != 1 || body.Reply.Thinking == "" || p.Sessions()[0].ID != later.ID {
		t.Errorf("%+v, at node %d", r, same.Head())
	}
}

func FuzzSalvage(f *testing.F) {
	tree := chain(f, project(f), 2, 0)
	data, err := os.ReadFile(tree.Path())
	check(f, err)
	f.Add(bytes.ReplaceAll(data, make([]byte, 64), nil))
	f.Add([]byte(magic + "\x00\x00\x00\x00n\x00\x00\x00\x01\xff\xff\xff\xff"))
	f.Add(record{tableNodes, 1, []byte(`{"id":1,"parent":1}`)}.bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		c, _, err := search(data).rebuild(Meta{}, time.Time{}, freshPrefix)
		check(t, err)
		seen := map[ID]bool{0: true}
		for _, n := range c.nodes {
			if !seen[n.Parent] {
				t.Errorf("node %d has no parent", n.ID)
			}
			seen[n.ID] = true
		}
		if r, err := parseRecord(data); err == nil && !bytes.HasPrefix(data, r.bytes()) {
			t.Error("a record does not encode as it was read")
		}
	})
}

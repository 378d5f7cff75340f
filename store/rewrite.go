package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"go.etcd.io/bbolt"

	"stet/internal/llm/cache"
)

// contents is a session as rewriting needs it.
type contents struct {
	meta     Meta
	nodes    []*Node // each after its parent
	requests []Request
	names    []Name
	head     ID
	body     func(ID) (*Body, error)
}

// write makes a new file, since bbolt would leave removed text in its free pages.
func (c contents) write(path string) error {
	c.meta.Format = Format
	return create(path, func(tx *bbolt.Tx) error {
		err := errors.Join(put(tx, tableMeta, 0, &c.meta), put(tx, tableHeads, 0, &head{c.head, 1}))
		kept := map[ID]bool{}
		for _, n := range c.nodes {
			body, failed := c.body(n.ID)
			if failed != nil {
				return failed
			}
			kept[n.ID], err = true, errors.Join(err, put(tx, tableNodes, int(n.ID), n), put(tx, tableBodies, int(n.ID), body))
		}
		for i, r := range c.requests {
			if !kept[cmp.Or(r.Tail, r.Caller)] {
				// The money was spent, but nothing may point to what is gone, or quote it.
				r.Tail, r.Caller, r.Turn, r.Verdict = 0, 0, 0, cache.Verdict{Cause: r.Verdict.Cause}
			}
			err = errors.Join(err, put(tx, tableRequests, i, &r))
		}
		for i, name := range slices.DeleteFunc(c.names, func(n Name) bool { return n.Node != 0 && !kept[n.Node] }) {
			err = errors.Join(err, put(tx, tableNames, i, &name))
		}
		return err
	})
}

// Fork copies the branch that ends at id into a session of its own, and returns that one's id.
func (t *Tree) Fork(id ID) (string, error) {
	c := contents{meta: t.meta(), nodes: t.Lineage(id), head: id, body: t.Body}
	c.meta.ForkOf = t.ID
	if c.meta.GivenTitle != "" {
		c.meta.GivenTitle += " (fork)"
	}
	on := map[ID]bool{}
	for _, n := range c.nodes {
		on[n.ID] = true
	}
	for _, r := range t.Requests() {
		if on[r.Tail] {
			c.requests = append(c.requests, *r)
			c.requests[len(c.requests)-1].Inherited = true
		}
	}
	fork := newID()
	return fork, c.write(t.project.path(fork))
}

// Purge removes a node and all below it for good, and returns what it removed.
func (t *Tree) Purge(id ID) (gone []*Node, err error) {
	if id == Root {
		return nil, fmt.Errorf("node 1 is the whole session; use `stet sessions rm %s`", t.ID)
	}
	err = t.project.exclusively(t.ID, func() error {
		if err := t.Refresh(); err != nil {
			return err
		}
		gone = t.Subtree(id)
		purged := func(n *Node) bool {
			_, found := slices.BinarySearchFunc(gone, n.ID, func(g *Node, id ID) int { return int(g.ID - id) })
			return found
		}
		c := contents{meta: t.meta(), nodes: slices.DeleteFunc(t.Nodes(), purged), names: t.Names(), head: t.Head(), body: t.Body}
		if purged(t.Node(c.head)) {
			c.head = t.Node(id).Parent
		}
		for _, r := range t.Requests() {
			c.requests = append(c.requests, *r)
		}
		t.project.Checkpoints().Forget(t.ID)
		_ = os.Remove(t.Path() + damagedSuffix) // the copy that a repair kept, if any
		// Both caches quote the session, and are made again as needed.
		return errors.Join(c.write(t.Path()), os.RemoveAll(t.project.indexPath()), os.RemoveAll(t.project.searchPath(t.ID)))
	})
	return gone, err
}

package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.etcd.io/bbolt"
)

// Meta is what a session file says of itself.
type Meta struct {
	Format   int    `json:"format"`
	Folder   string `json:"folder"`
	Affinity string `json:"affinity"` // the routing key, which forks keep
	ForkOf   string `json:"fork_of,omitempty"`
	// GivenTitle is the one field that changes, so an open session's is read with Tree.Title.
	GivenTitle string `json:"title,omitempty"`
}

func (m Meta) tooNew() error {
	return fmt.Errorf("it has format %d and this stet reads up to %d; upgrade stet", m.Format, Format)
}

// head is where one process stands.
type head struct {
	Node ID  `json:"node"`
	Move int `json:"move"` // the highest is the head that moved last
}

// Tree is an open session. It is safe for concurrent use.
type Tree struct {
	ID string
	Meta
	project *Project

	writer sync.Mutex // orders transactions, and guards what follows
	root   *Body      // of a session that is not on disk yet
	lease  *lease
	// detached is set where the head is this process's alone, and is never stored.
	detached bool

	mu       sync.RWMutex // guards what follows; never held during a write, so that the screen cannot be made to wait
	nodes    []*Node      // by ID, with holes where nodes were left out
	children [][]ID
	requests []*Request
	heads    map[int]head
	names    []Name
	head     ID
}

func (p *Project) tree(id string) *Tree {
	return &Tree{ID: id, project: p, nodes: make([]*Node, 1), children: make([][]ID, 1), heads: map[int]head{}}
}

// New starts a session. Nothing is written until it has a second node.
func (p *Project) New(root *Node, body *Body) *Tree {
	t := p.tree(newID())
	t.Meta = Meta{Format: Format, Folder: p.Folder, Affinity: t.ID}
	t.root, t.head, root.ID = body, Root, Root
	t.add(root)
	return t
}

// Open reads a session's tree. Its head is the one that moved last, and cannot be moved before Claim.
func (p *Project) Open(id string) (*Tree, error) {
	t := p.tree(id)
	err := transact(t.Path(), reading, func(tx *bbolt.Tx) error {
		meta, err := get[Meta](tx, tableMeta, 0)
		if err != nil {
			return err
		}
		t.Meta = *meta
		if t.Format > Format {
			return t.tooNew()
		}
		if err := cmp.Or(checkMetaPages(t.Path()), t.catchUp(tx)); err != nil {
			return err
		}
		t.head = t.heads[t.lastSlot()].Node
		if t.Node(t.head) == nil {
			return damage{errors.New("its head names no node")}
		}
		return nil
	})
	return t, err
}

// Path is the session's file.
func (t *Tree) Path() string { return t.project.path(t.ID) }

// Project is where the session is kept.
func (t *Tree) Project() *Project { return t.project }

// Saved reports whether the session is on disk.
func (t *Tree) Saved() bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.heads) > 0
}

// catchUp reads what this or another process has added.
func (t *Tree) catchUp(tx *bbolt.Tx) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return errors.Join(
		each(tx, tableNodes, len(t.nodes), func(key int, n *Node) error {
			if int(n.ID) != key || n.Parent < 0 || n.Parent >= n.ID || n.ID != Root && t.node(n.Parent) == nil {
				return damage{fmt.Errorf("node %d has no parent", key)}
			}
			upgradeNode(n)
			t.add(n)
			return nil
		}),
		each(tx, tableRequests, len(t.requests), func(_ int, r *Request) error { t.requests = append(t.requests, r); return nil }),
		each(tx, tableNames, len(t.names), func(_ int, n *Name) error { t.names = append(t.names, *n); return nil }),
		each(tx, tableHeads, 0, func(slot int, h *head) error { t.heads[slot] = *h; return nil }),
	)
}

func (t *Tree) add(n *Node) {
	for len(t.nodes) <= int(n.ID) {
		t.nodes, t.children = append(t.nodes, nil), append(t.children, nil)
	}
	t.nodes[n.ID] = n
	t.children[n.Parent] = append(t.children[n.Parent], n.ID)
}

func (t *Tree) lastSlot() int {
	last := 0
	for slot, h := range t.heads {
		if h.Move > t.heads[last].Move {
			last = slot
		}
	}
	return last
}

// Write is one durable change to a session.
type Write struct {
	Node    *Node // its ID is filled in; unless it is InRun, the head moves to it
	Body    *Body
	Request *Request
	Name    *Name
	Head    ID // moves the head here instead
}

// Commit makes a change durable before it returns.
func (t *Tree) Commit(w Write) error {
	t.writer.Lock()
	defer t.writer.Unlock()
	var moved head
	apply := func(tx *bbolt.Tx) error {
		err := errors.Join(t.catchUp(tx), raiseFormat(tx))
		if w.Node != nil {
			w.Node.ID = t.Last() + 1
			err = errors.Join(err, put(tx, tableNodes, int(w.Node.ID), w.Node), put(tx, tableBodies, int(w.Node.ID), w.Body))
			if !w.Node.InRun && w.Head == 0 {
				w.Head = w.Node.ID
			}
		}
		if w.Request != nil {
			err = errors.Join(err, put(tx, tableRequests, len(t.requests), w.Request))
		}
		if w.Name != nil {
			err = errors.Join(err, put(tx, tableNames, len(t.names), w.Name))
		}
		if w.Head != 0 && !t.detached {
			moved = head{w.Head, t.heads[t.lastSlot()].Move + 1}
			err = errors.Join(err, put(tx, tableHeads, t.lease.slot, &moved))
		}
		return err
	}
	if err := t.save(); err != nil {
		return err
	}
	if w.Request != nil && w.Request.Kind == RequestKeepAlive {
		defer t.stayUnused()()
	}
	if err := transact(t.Path(), writing, apply); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if w.Node != nil {
		t.add(w.Node)
	}
	if w.Request != nil {
		t.requests = append(t.requests, w.Request)
	}
	if w.Name != nil {
		t.names = append(t.names, *w.Name)
	}
	t.head = cmp.Or(w.Head, t.head)
	if moved.Node != 0 {
		t.heads[t.lease.slot] = moved
	}
	return nil
}

// raiseFormat marks a file as written by this stet. It refuses one that a newer stet has written to since it was opened.
func raiseFormat(tx *bbolt.Tx) error {
	meta, err := get[Meta](tx, tableMeta, 0)
	switch {
	case err != nil || meta.Format == Format:
		return err
	case meta.Format > Format:
		return meta.tooNew()
	}
	meta.Format = Format
	return put(tx, tableMeta, 0, meta)
}

// stayUnused keeps a write from making this the latest session, while the index still sees that it changed.
func (t *Tree) stayUnused() (after func()) {
	info, err := os.Stat(t.Path())
	return func() {
		if err == nil {
			_ = os.Chtimes(t.Path(), time.Time{}, info.ModTime().Add(time.Microsecond)) // failing, it only sorts earlier
		}
	}
}

// save puts a new session on disk.
func (t *Tree) save() (err error) {
	if t.root == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(t.Path()), 0o700); err != nil {
		return err
	}
	if t.lease == nil {
		if t.lease, err = t.project.lease(t.ID, 0); err != nil {
			return err
		}
	}
	err = create(t.Path(), func(tx *bbolt.Tx) error {
		return errors.Join(put(tx, tableMeta, 0, &t.Meta), put(tx, tableHeads, 0, &head{Root, 1}),
			put(tx, tableNodes, int(Root), t.Node(Root)), put(tx, tableBodies, int(Root), t.root))
	})
	if err == nil {
		t.root = nil
	}
	return err
}

// Bodies visits nodes with their bodies, in order. It reads in batches and visits between them, so that a slow
// visitor neither locks other processes out nor holds a whole session in memory.
func (t *Tree) Bodies(nodes []*Node, visit func(*Node, *Body)) error {
	for batch := range slices.Chunk(nodes, 128) {
		bodies, err := t.read(batch)
		if err != nil {
			return err
		}
		for i, n := range batch {
			visit(n, bodies[i])
		}
	}
	return nil
}

func (t *Tree) read(nodes []*Node) (bodies []*Body, err error) {
	t.writer.Lock()
	defer t.writer.Unlock()
	if t.root != nil {
		return []*Body{t.root}, nil
	}
	err = transact(t.Path(), reading, func(tx *bbolt.Tx) error {
		for _, n := range nodes {
			body, err := get[Body](tx, tableBodies, int(n.ID))
			if err != nil {
				return err
			}
			upgradeBody(n, body)
			bodies = append(bodies, body)
		}
		return nil
	})
	return bodies, err
}

// Body reads one node's body.
func (t *Tree) Body(id ID) (body *Body, err error) {
	err = t.Bodies([]*Node{t.Node(id)}, func(_ *Node, b *Body) { body = b })
	return body, err
}

// Refresh reads what other processes have added.
func (t *Tree) Refresh() error {
	t.writer.Lock()
	defer t.writer.Unlock()
	if t.root != nil {
		return nil
	}
	return transact(t.Path(), reading, t.catchUp)
}

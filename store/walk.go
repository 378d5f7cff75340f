package store

import (
	"slices"
	"strconv"

	"stet/store/checkpoint"
)

// Head is where this process stands.
func (t *Tree) Head() ID {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.head
}

// Last is the highest ID.
func (t *Tree) Last() ID {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return ID(len(t.nodes) - 1)
}

// Node gives a node, or nil.
func (t *Tree) Node(id ID) *Node {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.node(id)
}

func (t *Tree) node(id ID) *Node {
	if id < 0 || int(id) >= len(t.nodes) {
		return nil
	}
	return t.nodes[id]
}

// Nodes lists every node, each after its parent.
func (t *Tree) Nodes() []*Node {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(t.nodes), func(n *Node) bool { return n == nil })
}

// Children lists the nodes that continue a node's own branch, oldest first. Runs are not among them.
func (t *Tree) Children(id ID) []*Node { return t.below(id, false) }

// Stub reports whether a node only shows that a jump once ended there, with nothing done after it.
func (t *Tree) Stub(n *Node) bool {
	return n.Carried && !slices.ContainsFunc(t.Children(n.ID), func(child *Node) bool { return !t.Stub(child) })
}

// Runs lists the runs that start at a node.
func (t *Tree) Runs(id ID) []*Node { return t.below(id, true) }

func (t *Tree) below(id ID, runs bool) (found []*Node) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, child := range t.children[id] {
		if n := t.nodes[child]; (n.Kind == KindRun) == runs {
			found = append(found, n)
		}
	}
	return found
}

// Subtree lists a node and everything below it, runs included, in the order of their IDs.
func (t *Tree) Subtree(id ID) []*Node {
	t.mu.RLock()
	defer t.mu.RUnlock()
	found := []*Node{t.nodes[id]}
	for i := 0; i < len(found); i++ {
		for _, child := range t.children[found[i].ID] {
			found = append(found, t.nodes[child])
		}
	}
	slices.SortFunc(found, func(a, b *Node) int { return int(a.ID - b.ID) })
	return found
}

// Requests is the ledger, oldest first.
func (t *Tree) Requests() []*Request {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Clip(t.requests)
}

// Above lists the nodes from the nearest one that satisfies start, or else the root, down to id.
func (t *Tree) Above(id ID, start func(*Node) bool) (path []*Node) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for n := t.node(id); n != nil; n = t.nodes[n.Parent] {
		path = append(path, n)
		if start(n) {
			break
		}
	}
	slices.Reverse(path)
	return path
}

// Lineage lists the nodes from the root down to id.
func (t *Tree) Lineage(id ID) []*Node { return t.Above(id, func(*Node) bool { return false }) }

// Context lists the nodes from the last base down to id: those that a request ending there is made from.
func (t *Tree) Context(id ID) []*Node { return t.Above(id, func(n *Node) bool { return n.Base }) }

// Turn lists the nodes from the last prompt down to id. It is empty before the first prompt.
func (t *Tree) Turn(id ID) []*Node {
	path := t.Above(id, (*Node).OpensTurn)
	if !path[0].OpensTurn() {
		return nil
	}
	return path
}

// Legs gives the two ways down from the common ancestor of from and to, without that ancestor.
func (t *Tree) Legs(from, to ID) (up, down []*Node) {
	a, b := t.Lineage(from), t.Lineage(to)
	shared := 0
	for shared < len(a) && shared < len(b) && a[shared] == b[shared] {
		shared++
	}
	return a[shared:], b[shared:]
}

// Between lists the changes that lead from the files at one node to those at another.
func (t *Tree) Between(from, to ID) []checkpoint.Change {
	up, down := t.Legs(from, to)
	return append(checkpoint.Reverse(Changes(up)), Changes(down)...)
}

// Follow goes down from id along the newest children, and ends before a node that satisfies stop.
func (t *Tree) Follow(id ID, stop func(*Node) bool) ID {
	for {
		next := slices.DeleteFunc(t.Children(id), stop)
		if len(next) == 0 {
			return id
		}
		id = next[len(next)-1].ID
	}
}

// TurnEnd is the last node of the turn that id is in.
func (t *Tree) TurnEnd(id ID) ID {
	return t.Follow(id, func(n *Node) bool { return n.Kind != KindReply && n.Kind != KindResult && !n.Midturn })
}

// Boundary is the nearest place where a branch can start: one where no call is waiting for its result. That is
// the end of id's set of results, or if the set was never completed, the point before the calls.
func (t *Tree) Boundary(id ID) ID {
	if end := t.Follow(id, func(n *Node) bool { return t.Node(n.Parent).Open == 0 }); t.Node(end).Open == 0 {
		return end
	}
	return t.Above(id, func(n *Node) bool { return n.Open == 0 })[0].ID
}

// Names lists the names in use, the last given first. Giving a name again moves it, and giving it to no node ends it.
func (t *Tree) Names() (names []Name) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	seen := map[string]bool{}
	for _, name := range slices.Backward(t.names) {
		if !seen[name.Text] && t.node(name.Node) != nil {
			names = append(names, name)
		}
		seen[name.Text] = true
	}
	return names
}

// BranchAt gives the branch that ends at a node. Of several, that is the one named last.
func (t *Tree) BranchAt(id ID) (name Name, named bool) {
	for _, name := range t.Names() {
		if name.Branch && t.Ends(name, id) {
			return name, true
		}
	}
	return Name{}, false
}

// Ends reports whether a name stands at a node, or just above it with only marks and resets between.
func (t *Tree) Ends(name Name, id ID) bool {
	return t.Above(id, func(n *Node) bool { return n.ID == name.Node || n.Kind == KindReply || n.Kind == KindResult })[0].ID == name.Node
}

// Find resolves a node's number, a label or a branch's name.
func (t *Tree) Find(ref string) (ID, error) {
	if n, err := strconv.Atoi(ref); err == nil && t.Node(ID(n)) != nil {
		return ID(n), nil
	}
	for _, name := range t.Names() {
		if name.Text == ref {
			return name.Node, nil
		}
	}
	return 0, &NoNodeError{t.ID, ref}
}

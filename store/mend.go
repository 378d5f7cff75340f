package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

const lostText = "[A part of this conversation was lost here, because its file was damaged.]"

// mender makes a tree of the headers and bodies that survive. Every branch of it is a conversation that a provider
// accepts: each call is followed by its result, and no thinking follows a gap, since it is bound to what came before.
type mender struct {
	headers map[int]*Node
	bodies  map[int]*Body

	placed       map[ID]*placed
	last, latest *placed // the newest node, and the newest outside any run

	recovered        int
	noText, noHeader []ID
	renewed          bool // the root has a fresh prefix
}

// placed is a node of the mended tree, with what holds on its branch.
type placed struct {
	*Node
	body    *Body
	parent  *placed
	open    []llm.Call
	prefix  *llm.Prefix
	altered bool // the branch is not as it was sent
}

func (m *mender) nodes() (nodes []*Node) {
	for _, id := range slices.Sorted(maps.Keys(m.placed)) {
		nodes = append(nodes, m.placed[id].Node)
	}
	return nodes
}

// ids lists the nodes that are known to have existed. A mere gap in the numbers is no loss: a purge or a fork leaves those.
func (m *mender) ids(head ID) []ID {
	ids := []ID{Root, head}
	for key, n := range m.headers {
		if int(n.ID) != key || n.Parent >= n.ID || n.Parent < Root && n.ID != Root {
			delete(m.headers, key)
			continue
		}
		ids = append(ids, n.ID, n.Parent)
	}
	for key := range m.bodies {
		ids = append(ids, ID(key))
		if m.headers[key] == nil {
			ids = append(ids, ID(key-1)) // its likely parent
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id ID) bool { return id < Root })
}

func (m *mender) mend(head ID, written time.Time, fresh func(model string) (*llm.Prefix, error)) error {
	ids := m.ids(head)
	if err := m.placeRoot(written, fresh); err != nil {
		return err
	}
	for _, id := range ids[1:] {
		n, body := m.headers[int(id)], m.bodies[int(id)]
		if body != nil && n != nil && n.Model != "" && body.Prefix == nil {
			body = nil
		}
		intact := n != nil && body != nil
		if n == nil {
			n = m.guessHeader(id, body)
			m.noHeader = append(m.noHeader, id)
		}
		at := &placed{Node: n, body: body, parent: m.placed[n.Parent]}
		at.altered = !intact || at.parent.altered && !n.Base
		if body == nil {
			at.standIn()
		}
		if at.altered {
			at.fit()
		}
		if at.body != body {
			m.noText = append(m.noText, id)
		} else {
			m.recovered++
		}
		m.add(at)
	}
	return nil
}

func (m *mender) placeRoot(written time.Time, fresh func(model string) (*llm.Prefix, error)) error {
	root := &placed{Node: m.headers[int(Root)], body: m.bodies[int(Root)]}
	if root.Node == nil {
		root.Node = &Node{ID: Root, Kind: KindStart, Time: written}
	}
	if root.body == nil || root.body.Prefix == nil {
		prefix, err := fresh(root.Model)
		if err != nil {
			return fmt.Errorf("its tools and instructions are lost, and new ones cannot be made: %w", err)
		}
		root.body, root.altered, m.renewed = &Body{Prefix: prefix}, true, true
	} else {
		m.recovered++
	}
	root.Parent, root.Base, root.InRun, root.Model = 0, true, false, root.body.Prefix.Settings.Model
	m.placed = map[ID]*placed{}
	m.add(root)
	return nil
}

func (m *mender) add(at *placed) {
	if at.parent != nil && at.Kind != KindRun {
		at.open = at.parent.open
	}
	switch {
	case at.body.Reply != nil:
		at.open = at.body.Reply.Calls
	case at.body.Result != nil && len(at.open) > 0:
		at.open = at.open[1:]
	}
	at.prefix = at.body.Prefix
	if at.prefix == nil {
		at.prefix = at.parent.prefix
	}
	if at.altered {
		at.Open = len(at.open)
	}
	m.placed[at.ID], m.last = at, at
	if !at.InRun {
		m.latest = at
	}
}

// guessHeader takes a node for the continuation of the newest branch that its body, which may be nil, would suit.
func (m *mender) guessHeader(id ID, body *Body) *Node {
	n, parent := &Node{ID: id, Kind: KindMark, Time: m.last.Time}, m.latest
	if len(m.latest.open) > 0 { // a sub-agent may be at work
		parent = m.last
	}
	switch {
	case body == nil:
		n.Kind = KindNotice
	case body.Reply != nil:
		n.Kind, parent = KindReply, m.last
	case body.Result != nil:
		n.Kind, n.Tool = KindResult, body.Result.Tool
		if m.latest.awaits(body.Result) {
			parent = m.latest
		}
	case body.Prefix != nil && body.Input == nil:
		n.Kind = KindReset
	case body.Input != nil && body.Reset != nil:
		n.Kind, n.Base = KindCompaction, body.Prefix != nil
	case body.Input != nil && body.State.Pins != nil && body.Entry == nil:
		n.Kind, n.Base, parent = KindRun, body.Prefix != nil, m.latest
	case body.Input != nil && body.Input.Text != "":
		n.Kind, parent = KindPrompt, m.latest
	case body.Input != nil:
		n.Kind, n.Midturn = KindNotice, body.Command == ""
	}
	n.Parent, n.InRun = parent.ID, parent.InRun || n.Kind == KindRun
	if body != nil {
		n.Title, n.Size = plain.Line(body.Text(), 120), len(body.Text())/4
		if body.Prefix != nil {
			n.Model = body.Prefix.Settings.Model
		}
	}
	return n
}

func (at *placed) awaits(result *llm.Result) bool {
	return len(at.open) > 0 && at.open[0].ID == result.CallID
}

// standIn gives a node whose body is lost one that says so.
func (at *placed) standIn() {
	at.body, at.Size = &Body{Input: &llm.Input{Context: lostText}}, len(lostText)/4
	open := at.parent.open
	switch {
	case at.Kind == KindRun && at.Base:
		at.body.Prefix, at.Model = at.parent.prefix, at.parent.prefix.Settings.Model
		return
	case at.Kind == KindRun:
	case at.Kind == KindPrompt:
		at.body.Input.Text, at.body.Entry = cmp.Or(at.Title, lostText), &Entry{}
	case len(open) > 0 && (at.Kind == KindResult || at.Title == ""):
		at.Kind, at.body = KindResult, &Body{Result: &llm.Result{CallID: open[0].ID, Tool: open[0].Tool, Text: lostText, Failed: true}}
	case at.Kind == KindMark || at.Kind == KindReset || at.Kind == KindResult:
		at.Kind, at.body = KindMark, &Body{}
	default:
		at.Kind, at.Midturn, at.Title = KindNotice, true, "lost to damage"
	}
	at.Base, at.Model = false, ""
}

// fit makes a node valid below a gap. It keeps the changes to files on the branch in any case.
func (at *placed) fit() {
	if at.Kind != KindRun && at.InRun != at.parent.InRun {
		// The parent's header was guessed wrongly, and this node's own is the surer.
		for at.parent.InRun {
			at.parent = at.parent.parent
		}
	}
	switch {
	case at.body.Reply != nil:
		at.body.Reply = at.body.Reply.Bare()
	case at.body.Result != nil && !at.parent.awaits(at.body.Result):
		at.Kind, at.body, at.Size = KindMark, &Body{}, 0
	}
	for at.body.Result == nil && !at.InRun && len(at.parent.open) > 0 {
		at.Changes, at.parent = slices.Concat(at.parent.Changes, at.Changes), at.parent.parent
	}
	at.Parent = at.parent.ID
}

// Package treeview is the screen on which a session's branches are seen, priced and jumped between.
package treeview

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"stet/internal/llm/cache"
	"stet/session/report"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tui/dialog"
	"stet/tui/pager"
)

// Source is what the screen needs of a session and of the program around it.
type Source struct {
	Tree    *store.Tree
	Now     time.Time
	Outlook func(store.ID) cache.Outlook
	// These three read or write files, so they are called through Later.
	Diff    func([]checkpoint.Change) string
	Count   func([]checkpoint.Change) checkpoint.Size
	Relabel func(id store.ID, old, text string) error
	// Later runs load elsewhere, and then what it returns on the screen's goroutine.
	Later  func(load func() (apply func()))
	OnPick func(Pick)
	OnOpen func(title string, nodes []*store.Node) // shows nodes whole
}

// Pick is a place to jump to.
type Pick struct {
	Node   store.ID
	Before bool // the node is a prompt, to be edited and sent again
}

// Screen lists the tree. Only the rows on show are priced and measured, and only the selected one is read.
type Screen struct {
	source   Source
	tree     *store.Tree
	outline  []*report.Row
	unfolded map[store.ID]bool // by a turn's prompt
	outlooks map[store.ID]cache.Outlook
	sizes    map[itemKey]checkpoint.Size

	items         []item
	selected, top int
	page          int
	search        *textinput.Model
	query         string
	said          map[store.ID]string // prompts and answers, whole and folded; nil until the first search
	filter        int                 // in filters
	label         *labelling
	problem       string // shown until the next key
	preview       preview
	loading       bool // a preview or sizes are being read
}

// item is a row of the outline, or one step of an unfolded turn.
type item struct {
	row  *report.Row
	step *store.Node
}

// itemKey identifies an item, also after the outline has been laid out anew.
type itemKey struct {
	node store.ID
	tip  bool
}

func (it item) key() itemKey {
	if it.row == nil {
		return itemKey{}
	}
	return itemKey{it.node().ID, it.row.Tip}
}

func (it item) same(other item) bool { return it.key() == other.key() }

func (it item) isTurn() bool { return it.step == nil && !it.row.Tip }

// changes are what both the item's row and its preview show.
func (it item) changes() []checkpoint.Change {
	if it.step != nil {
		return it.step.Changes
	}
	return it.row.Changes()
}

// New opens the screen at the last prompt of the current branch.
func New(source Source) *Screen {
	s := &Screen{
		source: source, tree: source.Tree,
		unfolded: map[store.ID]bool{}, outlooks: map[store.ID]cache.Outlook{}, sizes: map[itemKey]checkpoint.Size{},
	}
	s.outline = report.Outline(s.tree)
	s.list()
	for i, it := range s.items {
		if it.row.Current && !it.row.Tip {
			s.selected = i
		}
	}
	s.load()
	return s
}

// Update handles a key, and reports whether the screen is closed.
func (s *Screen) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	key, _ := msg.(tea.KeyPressMsg)
	name := key.String()
	defer s.load()
	s.problem = ""
	switch {
	case s.label != nil:
		s.editLabel(msg, name)
	case name == "esc" && (s.search != nil || s.narrowed()):
		s.search, s.query, s.filter = nil, "", 0
		s.list()
	case name == "tab" && s.search != nil:
		s.search = nil // the matches stay, and the other keys work on them
	case name == "ctrl+c", s.search == nil && (name == "esc" || name == "q"):
		return nil, true
	case s.search != nil && name != "up" && name != "down" && name != "enter":
		*s.search, _ = s.search.Update(msg)
		s.query = s.search.Value()
		s.list()
	case name == "/":
		s.search = dialog.Input(dialog.Field{Prompt: "/", Value: s.query})
		s.loadSaid()
	case name == "f":
		s.filter = (s.filter + 1) % len(filters)
		s.list()
	case name == "F":
		s.filter = (s.filter + len(filters) - 1) % len(filters)
		s.list()
	case len(s.items) > 0:
		return nil, s.act(name, s.items[s.selected])
	}
	return nil, false
}

func (s *Screen) act(key string, it item) (done bool) {
	switch {
	case key == "o", key == "ctrl+o", key == "enter" && it.node().InRun:
		s.source.OnOpen("#"+it.node().ID.String()+" "+it.node().Title, s.nodes(it))
	case key == "enter":
		s.source.OnPick(Pick{it.node().ID, it.isTurn()})
		return true
	case key == "L" && it.node().InRun:
		s.problem = "A sub-agent's steps cannot be continued, so they take no label"
	case key == "L":
		s.startLabel(it)
	case key == "right", key == "l", key == "left", key == "h", key == "tab":
		s.unfolded[it.row.Node.ID] = key == "right" || key == "l" || key == "tab" && !s.unfolded[it.row.Node.ID]
		if !s.unfolded[it.row.Node.ID] {
			s.items[s.selected].step = nil
		}
		s.list()
	default:
		s.selected = max(min(s.selected+pager.Move(key, s.page, len(s.items)), len(s.items)-1), 0)
	}
	return false
}

func (it item) node() *store.Node {
	if it.step != nil {
		return it.step
	}
	return it.row.Node
}

// nodes are what an item stands for.
func (s *Screen) nodes(it item) []*store.Node {
	switch n := it.node(); {
	case n.Kind == store.KindRun:
		return s.tree.Subtree(n.ID)
	case it.step != nil, it.row.Tip:
		return []*store.Node{n}
	}
	return slices.DeleteFunc(append([]*store.Node{it.row.Node}, it.row.Steps...), func(n *store.Node) bool { return n.InRun })
}

// outlook prices what Enter would do.
func (s *Screen) outlook(it item) cache.Outlook {
	id := it.node().ID
	if it.isTurn() {
		id = it.node().Parent
	}
	o, ok := s.outlooks[id]
	if !ok {
		o = s.source.Outlook(s.tree.Boundary(id))
		s.outlooks[id] = o
	}
	return o
}

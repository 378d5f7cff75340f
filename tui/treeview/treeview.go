// Package treeview is the screen on which a session's branches are seen, priced and jumped between.
package treeview

import (
	"slices"
	"strings"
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
	Diff    func([]checkpoint.Change) string // reads files, so it is called through Later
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

// Screen lists the tree. Only the rows on show are priced, and only the selected one is read.
type Screen struct {
	source   Source
	tree     *store.Tree
	outline  []*report.Row
	unfolded map[*report.Row]bool
	outlooks map[store.ID]cache.Outlook

	items         []item
	selected, top int
	page          int
	search        *textinput.Model
	query         string
	preview       preview
	loading       bool // a preview is being read
}

// item is a row of the outline, or one step of an unfolded turn.
type item struct {
	row  *report.Row
	step *store.Node
}

// New opens the screen at the last prompt of the current branch.
func New(source Source) *Screen {
	s := &Screen{
		source: source, tree: source.Tree,
		unfolded: map[*report.Row]bool{}, outlooks: map[store.ID]cache.Outlook{},
	}
	s.outline = report.Outline(s.tree)
	s.list()
	for i, it := range s.items {
		if it.row.Current && !it.row.Tip {
			s.selected = i
		}
	}
	s.loadPreview()
	return s
}

// list rebuilds the items for the query and the unfolded turns, keeping the selection where it can.
func (s *Screen) list() {
	var was item
	if s.selected < len(s.items) {
		was = s.items[s.selected]
	}
	words := strings.Fields(strings.ToLower(s.query))
	matches := func(text string) bool {
		text = strings.ToLower(text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	s.items = s.items[:0]
	for _, row := range s.outline {
		whole := len(words) == 0 || matches(row.Title())
		if whole {
			s.items = append(s.items, item{row: row})
		}
		steps := row.Steps
		if s.unfolded[row] {
			steps = s.byRun(steps)
		}
		for _, step := range steps {
			if whole && s.unfolded[row] && step.Title != "" || !whole && matches(step.Title) {
				s.items = append(s.items, item{row, step})
			}
		}
	}
	s.selected = slices.Index(s.items, was)
	if s.selected < 0 {
		s.selected = max(len(s.items)-1, 0)
	}
}

// byRun keeps each sub-agent's steps together, although several ran at once.
func (s *Screen) byRun(steps []*store.Node) (ordered []*store.Node) {
	for _, n := range steps {
		if !n.InRun {
			ordered = append(ordered, n)
		} else if !s.tree.Node(n.Parent).InRun {
			ordered = append(ordered, s.tree.Subtree(n.ID)...)
		}
	}
	return ordered
}

// Update handles a key, and reports whether the screen is closed.
func (s *Screen) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	key, _ := msg.(tea.KeyPressMsg)
	name := key.String()
	defer s.loadPreview()
	switch {
	case name == "esc" && (s.search != nil || s.query != ""):
		s.search, s.query = nil, ""
		s.list()
	case name == "ctrl+c", s.search == nil && (name == "esc" || name == "q"):
		return nil, true
	case s.search != nil && name != "up" && name != "down" && name != "enter":
		*s.search, _ = s.search.Update(msg)
		s.query = s.search.Value()
		s.list()
	case name == "/":
		s.search = dialog.Input(dialog.Field{Prompt: "/", Value: s.query})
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
		s.source.OnPick(Pick{it.node().ID, it.step == nil && !it.row.Tip})
		return true
	case key == "right", key == "l", key == "left", key == "h", key == "tab":
		s.unfolded[it.row] = key == "right" || key == "l" || key == "tab" && !s.unfolded[it.row]
		if !s.unfolded[it.row] {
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
	if it.step == nil && !it.row.Tip {
		id = it.node().Parent
	}
	o, ok := s.outlooks[id]
	if !ok {
		o = s.source.Outlook(s.tree.Boundary(id))
		s.outlooks[id] = o
	}
	return o
}

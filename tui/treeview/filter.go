package treeview

import (
	"slices"

	"stet/session/report"
	"stet/store"
	"stet/store/checkpoint"
)

// filter is a choice of rows.
type filter struct {
	name  string
	keeps func(*report.Row) bool
}

// filters are in the order that f goes through them.
var filters = [...]filter{
	{"", func(*report.Row) bool { return true }},
	{"this branch", func(r *report.Row) bool { return r.Current }},
	{"branch ends", func(r *report.Row) bool { return r.Tip }},
	{"labelled", func(r *report.Row) bool { return len(r.Names) > 0 }},
	{"changed files", func(r *report.Row) bool { return len(checkpoint.Files(checkpoint.Net(r.Changes()))) > 0 }},
	{"lost cache", func(r *report.Row) bool { return r.Alerted }},
}

// narrowed reports whether rows may be missing from the list.
func (s *Screen) narrowed() bool { return s.filter != 0 || s.query != "" }

// list rebuilds the items for the filter, the query and the unfolded turns, keeping the selection where it can.
func (s *Screen) list() {
	var was item
	if s.selected < len(s.items) {
		was = s.items[s.selected]
	}
	query := store.ParseQuery(s.query)
	s.items = s.items[:0]
	for _, row := range s.outline {
		if !filters[s.filter].keeps(row) {
			continue
		}
		whole := len(query) == 0 || query.In(row.Title()) || !row.Tip && query.InFolded(s.said[row.Node.ID])
		if whole {
			s.items = append(s.items, item{row: row})
		}
		steps := row.Steps
		if s.unfolded[row.Node.ID] {
			steps = s.byRun(steps)
		}
		for _, step := range steps {
			if whole && s.unfolded[row.Node.ID] && step.Title != "" || !whole && (query.In(step.Title) || query.InFolded(s.said[step.ID])) {
				s.items = append(s.items, item{row, step})
			}
		}
	}
	s.selected = slices.IndexFunc(s.items, was.same)
	if s.selected < 0 {
		s.selected = max(len(s.items)-1, 0)
	}
}

// loadSaid lets the search reach past the titles, which hold only the start of what was said.
func (s *Screen) loadSaid() {
	if s.said != nil {
		return
	}
	s.said = map[store.ID]string{}
	s.source.Later(func() func() {
		said := map[store.ID]string{}
		err := s.tree.Said(func(id store.ID, folded string) { said[id] = folded })
		return func() {
			if err != nil {
				s.problem = err.Error()
			}
			s.said = said
			s.list()
			s.load()
		}
	})
}

// byRun keeps each sub-agent's steps together, although several ran at once.
func (s *Screen) byRun(steps []*store.Node) (ordered []*store.Node) {
	for _, n := range store.InCallOrder(steps) {
		if !n.InRun {
			ordered = append(ordered, n)
		} else if !s.tree.Node(n.Parent).InRun {
			ordered = append(ordered, s.tree.Subtree(n.ID)...)
		}
	}
	return ordered
}

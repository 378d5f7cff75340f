package treeview

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"stet/session/report"
	"stet/store"
	"stet/tui/dialog"
)

// labelling is a label that is being typed.
type labelling struct {
	input *textinput.Model
	node  store.ID
	old   string
}

// startLabel offers an item's label for editing. A new one goes where the item's work ends, as /label after it would.
func (s *Screen) startLabel(it item) {
	l := &labelling{node: s.tree.Boundary(it.node().ID)}
	if it.isTurn() {
		l.node = s.tree.Boundary(s.tree.TurnEnd(it.node().ID))
	}
	names := s.tree.Names()
	own := func(n store.Name) bool {
		return !n.Branch && (n.Node == l.node || it.step == nil && slices.Contains(it.row.Names, n.Text))
	}
	if i := slices.IndexFunc(names, own); i >= 0 {
		l.node, l.old = names[i].Node, names[i].Text
	}
	l.input = dialog.Input(dialog.Field{Prompt: "Label:", Value: l.old})
	s.label = l
}

func (s *Screen) editLabel(msg tea.Msg, key string) {
	l := s.label
	switch key {
	case "esc", "ctrl+c":
		s.label = nil
	case "enter":
		s.label = nil
		text := strings.TrimSpace(l.input.Value())
		s.source.Later(func() func() {
			err := s.source.Relabel(l.node, l.old, text)
			return func() {
				if err != nil {
					s.problem = err.Error()
				}
				s.outline = report.Outline(s.tree)
				s.list()
			}
		})
	default:
		*l.input, _ = l.input.Update(msg)
	}
}

package session

import (
	"errors"
	"slices"
	"strings"

	"stet/store"
)

// Name names the head. A branch's name then moves on with each turn; a label stays.
func (s *Session) Name(text string, branch bool) error {
	return s.do(func(r *runner) error {
		if strings.Trim(text, "0123456789") == "" {
			return errors.New("a name needs a character that is no digit, since numbers stand for nodes")
		}
		if !r.tree.Saved() {
			return errors.New("there is nothing to name yet")
		}
		return r.tree.Commit(store.Write{Name: &store.Name{Text: text, Node: r.head(), Branch: branch}})
	})
}

// moveNames brings the name of the branch that a turn started on to the turn's end.
func (r *runner) moveNames(start store.ID) error {
	// Marks and resets lie between turns, so the name may be just above them.
	between := r.tree.Above(start, func(n *store.Node) bool { return n.Kind == store.KindReply || n.Kind == store.KindResult })
	for _, name := range r.tree.Names() {
		if name.Branch && slices.Contains(between, r.tree.Node(name.Node)) {
			name.Node = r.head()
			return r.tree.Commit(store.Write{Name: &name})
		}
	}
	return nil
}

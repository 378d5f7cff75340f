package session

import (
	"errors"
	"slices"
	"strings"

	"stet/store"
)

// Name names the head. A branch's name then moves on with each turn; a label stays.
func (s *Session) Name(text string, branch bool) error {
	return s.change(func(c *conversation) error {
		if strings.Trim(text, "0123456789") == "" {
			return errors.New("a name needs a character that is no digit, since numbers stand for nodes")
		}
		if !c.tree.Saved() {
			return errors.New("there is nothing to name yet")
		}
		return c.tree.Commit(store.Write{Name: &store.Name{Text: text, Node: c.main.head(), Branch: branch}})
	})
}

// moveBranchName brings the name of the branch that a turn started on to the turn's end.
func (c *conversation) moveBranchName(start store.ID) error {
	if c.main.env.opts.Attempt != nil {
		return nil // it moves to the attempt that is kept
	}
	// Marks and resets lie between turns, so the name may be just above them.
	between := c.tree.Above(start, func(n *store.Node) bool { return n.Kind == store.KindReply || n.Kind == store.KindResult })
	for _, name := range c.tree.Names() {
		if name.Branch && slices.Contains(between, c.tree.Node(name.Node)) {
			name.Node = c.main.head()
			return c.tree.Commit(store.Write{Name: &name})
		}
	}
	return nil
}

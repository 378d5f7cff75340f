package session

import (
	"errors"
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
	name, named := c.tree.BranchAt(start)
	if !named {
		return nil
	}
	name.Node = c.main.head()
	return c.tree.Commit(store.Write{Name: &name})
}

// branchName is the name that moves on with the turn under way or the next one, if any. It does no I/O.
func (c *conversation) branchName() string {
	name, named := c.tree.BranchAt(c.tree.Head())
	if turn := c.meter.read(); !named && turn.working && turn.prompt != 0 {
		name, _ = c.tree.BranchAt(c.tree.Node(turn.prompt).Parent)
	}
	return name.Text
}

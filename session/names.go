package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"stet/store"
)

// longestName is in characters.
const longestName = 100

// Name names the head. A branch's name then moves on with each turn; a label stays.
func (s *Session) Name(text string, branch bool) error {
	return s.change(func(c *conversation) error {
		return c.name(store.Name{Text: text, Node: c.main.head(), Branch: branch})
	})
}

// Relabel gives a node a label in place of an old one. Either may be empty.
func (s *Session) Relabel(id store.ID, old, text string) error {
	return s.change(func(c *conversation) error {
		if text != "" {
			if err := c.name(store.Name{Text: text, Node: id}); err != nil {
				return err
			}
		}
		if old == "" || old == text {
			return nil
		}
		return c.tree.Commit(store.Write{Name: &store.Name{Text: old}})
	})
}

func (c *conversation) name(name store.Name) error {
	isBranch := func(n store.Name) bool { return n.Branch && n.Text == name.Text }
	switch {
	case strings.Trim(name.Text, "0123456789") == "":
		return errors.New("a name needs a character that is no digit, since numbers stand for nodes")
	case utf8.RuneCountInString(name.Text) > longestName:
		return fmt.Errorf("a name may have up to %d characters", longestName)
	case !c.tree.Saved():
		return errors.New("there is nothing to name yet")
	case !name.Branch && slices.ContainsFunc(c.tree.Names(), isBranch):
		return fmt.Errorf("%s is the name of a branch; choose another for the label", name.Text)
	}
	return c.tree.Commit(store.Write{Name: &name})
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

// cutTurn gives the node at which the last turn started, if stet may have stopped in the middle of that turn.
func (c *conversation) cutTurn() (start store.ID, cut bool) {
	head := c.tree.Node(c.tree.Head())
	turn := c.tree.Turn(head.ID)
	answered := head.Kind == store.KindReply && head.Open == 0
	_, named := c.tree.BranchAt(head.ID) // by the end of a turn that was only interrupted
	if answered || named || len(turn) == 0 || len(c.tree.Children(head.ID)) > 0 {
		return 0, false
	}
	return turn[0].Parent, true
}

// branchName is the name that moves on with the turn under way or the next one, if any. It does no I/O.
func (c *conversation) branchName() string {
	name, named := c.tree.BranchAt(c.tree.Head())
	if turn := c.meter.read(); !named && turn.working && turn.prompt != 0 {
		name, _ = c.tree.BranchAt(c.tree.Node(turn.prompt).Parent)
	}
	return name.Text
}

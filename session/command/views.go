package command

import (
	"context"
	"strings"

	"stet/session/report"
	"stet/skills"
	"stet/store"
	"stet/store/checkpoint"
)

// These commands only show something.

func showCache(_ context.Context, c *Call) error {
	tree := c.Session.Tree()
	c.Show(Report{"Cache", func(width int, p report.Paint) []string { return report.Cache(tree, width, p) }})
	return nil
}

func showContext(_ context.Context, c *Call) error {
	st := c.Session.Status()
	window, err := report.WindowOf(c.Session.Tree(), st.Outlook.Tokens, st.Budget)
	if err == nil {
		c.Show(Report{"Context", window.Lines})
	}
	return err
}

func diff(_ context.Context, c *Call) error {
	tree := c.Session.Tree()
	var title string
	var changes []checkpoint.Change
	switch c.Args {
	case "", "turn":
		title, changes = "Changes of this turn", store.TurnChanges(tree.Turn(tree.Head()))
	case "branch":
		title, changes = "Changes of this branch", store.Changes(tree.Lineage(tree.Head()))
	default:
		other, err := tree.Find(strings.TrimPrefix(c.Args, "#"))
		if err != nil {
			return err
		}
		title, changes = "Changes from "+c.Args+" to here", tree.Between(other, tree.Head())
	}
	if text := c.Session.Project().Diff(changes); text != "" {
		c.Show(Diff{title, text})
	} else {
		c.Show(Note(title + ": none."))
	}
	return nil
}

func showSkills(_ context.Context, c *Call) error {
	set := c.Session.Project().Skills()
	var rows []Row
	for _, skill := range set.All() {
		if skill.Kind == skills.Agent {
			skill.Description = "(agent) " + skill.Description
		}
		rows = append(rows, row("/"+skill.Name, skill.Description))
	}
	c.list("Skills", rows)
	for _, problem := range set.Problems {
		c.Show(Problem(problem))
	}
	return nil
}

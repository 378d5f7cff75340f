package command

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"stet/internal/text/plain"
	"stet/session/jump"
	"stet/session/question"
	"stet/session/report"
	"stet/store"
	"stet/store/checkpoint"
)

func undo(ctx context.Context, c *Call) error { return c.goTo(ctx, c.Session.Jumps().Undo) }

func redo(ctx context.Context, c *Call) error { return c.goTo(ctx, c.Session.Jumps().Redo) }

func retry(ctx context.Context, c *Call) error {
	jumped, err := c.jump(ctx, c.Session.Jumps().Retry)
	if err != nil {
		return err
	}
	c.Show(jumped)
	if jumped.Scope != jump.FilesOnly {
		c.then = jumped.Plan.Input
	}
	return c.bringAlong(ctx, jumped)
}

// GoTo is a jump to a node, or to just before a prompt, as an input.
func GoTo(id store.ID, before bool) Invocation {
	return Invocation{Command: Command{Name: "tree", Run: func(ctx context.Context, c *Call) error { return c.goToNode(ctx, id, before) }}}
}

func (c *Call) goToNode(ctx context.Context, id store.ID, before bool) error {
	return c.goTo(ctx, func() (jump.Plan, error) {
		if before {
			return c.Session.Jumps().Before(id)
		}
		return c.Session.Jumps().To(id)
	})
}

func (c *Call) goTo(ctx context.Context, plan func() (jump.Plan, error)) error {
	jumped, err := c.jump(ctx, plan)
	if err != nil {
		return err
	}
	jumped.Edit = true
	c.Show(jumped)
	if jumped.Plan.Leaves && !jumped.Asked && c.Session.CanAsk() {
		c.Show(Hint("/bring adds a short summary of the branch that you left"))
	}
	return c.bringAlong(ctx, jumped)
}

const stopJobsKey = "j"

// jumpChoice is one way to make a jump.
type jumpChoice struct {
	question.Option
	scope   jump.Scope
	consent checkpoint.Consent
}

// jump shows what a jump would do to the files and lets the person choose, or just jumps if it would do nothing to them.
func (c *Call) jump(ctx context.Context, planJump func() (jump.Plan, error)) (jumped Jumped, err error) {
	plan, err := planJump()
	if err != nil {
		return jumped, err
	}
	choice := jumpChoice{scope: jump.Both}
	// Whoever keeps an attempt has chosen its files already, and is asked only if some may stay behind.
	chosen := plan.Continues && !slices.ContainsFunc(plan.Files.Steps, func(s checkpoint.Step) bool { return s.Optional || s.Conflict != "" })
	if len(plan.Files.Steps) > 0 && !chosen {
		choices := jumpChoices(plan)
		var index int
		if index, jumped.Asked, err = c.confirm(ctx, jumpQuestion(plan, choices)); err != nil {
			return jumped, err
		}
		choice = choices[index]
	}
	if choice.ID == stopJobsKey {
		if err := c.Session.EndJobs(); err != nil {
			return jumped, err
		}
		return c.jump(ctx, planJump)
	}
	jumped.brings = choice.ID == bringKey
	jumped.Outcome, err = c.Session.Jumps().Make(plan, choice.scope, choice.consent)
	if plan.JobsRunning && errors.Is(err, checkpoint.ErrChanged) {
		err = fmt.Errorf("%w, and choose %s if a job is writing it", err, stopJobsKey)
	}
	return jumped, err
}

// jumpChoices puts the safe one first.
func jumpChoices(plan jump.Plan) []jumpChoice {
	choice := func(key, label string, scope jump.Scope, consent checkpoint.Consent) jumpChoice {
		return jumpChoice{question.Option{ID: key, Label: label}, scope, consent}
	}
	const leaving = ", leaving the conflicts alone"
	partial, optional, conflicts := "", report.Optional(plan.Files), len(plan.Conflicts())
	if plan.Files.Partial() {
		partial = leaving
	}
	choices := []jumpChoice{choice("b", "Conversation and files"+partial, jump.Both, checkpoint.Consent{})}
	if optional != "" {
		optional = ", with " + optional
		label := "Conversation and files" + optional
		if partial != "" || conflicts > 0 {
			label += leaving
		}
		choices = append(choices, choice("a", label, jump.Both, checkpoint.Consent{Optional: true}))
	}
	conversation := choice("c", "Conversation only", jump.ConversationOnly, checkpoint.Consent{})
	if plan.Default() == jump.ConversationOnly {
		choices = slices.Insert(choices, 0, conversation)
	} else {
		choices = append(choices, conversation)
	}
	choices = append(choices, choice("f", "Files only"+partial, jump.FilesOnly, checkpoint.Consent{}))
	if conflicts > 0 {
		label := "Conversation and files" + optional + ", overwriting " + plain.Count(conflicts, "conflict") + " (/redo takes it back)"
		choices = append(choices, choice("o", label, jump.Both, checkpoint.Consent{Optional: true, Overwrite: true}))
	}
	if plan.JobsRunning {
		choices = append(choices, jumpChoice{Option: question.Option{ID: stopJobsKey, Label: "Stop the jobs first"}})
	}
	if first := choices[0]; plan.Leaves {
		choices = append(choices, choice(bringKey, "As "+first.ID+", bringing a short summary of this branch", first.scope, first.consent))
	}
	return choices
}

func jumpQuestion(plan jump.Plan, choices []jumpChoice) question.Question {
	q := question.Question{
		Title: fmt.Sprintf("Go %s? The cache is %s there; continuing costs %s.", plan.Destination, report.Warmth(plan.Outlook), report.Price(plan.Outlook)),
	}
	for _, caution := range plan.Cautions {
		q.Body = append(q.Body, question.Line{Text: caution, Style: question.Remark})
	}
	q.Body = append(q.Body, report.Steps(plan.Files)...)
	for _, choice := range choices {
		q.Options = append(q.Options, choice.Option)
	}
	return q
}

func branch(ctx context.Context, c *Call) error {
	tree := c.Session.Tree()
	names := tree.Names()
	goTo := func(i int) error {
		err := c.goToNode(ctx, names[i].Node, false)
		if err != nil || !names[i].Branch || !tree.Ends(names[i], tree.Head()) {
			return err
		}
		// Of several branches that end at one node, the one named last is the one that the next turn moves.
		return c.Session.Name(names[i].Text, true)
	}
	if i := slices.IndexFunc(names, func(n store.Name) bool { return n.Text == c.Args }); i >= 0 {
		return goTo(i)
	}
	switch {
	case c.Args != "":
		return c.noteUnless(c.Session.Name(c.Args, true), "On the branch "+c.Args+". /branch "+c.Args+" comes back to its end.")
	case len(names) == 0:
		c.Show(Note("Nothing is named yet. Usage: /branch NAME"))
		return nil
	}
	var rows []Row
	for _, name := range names {
		rows = append(rows, row(name.Text, "#"+name.Node.String()+" "+tree.Node(name.Node).Title))
	}
	return c.pick(ctx, "Go to", rows, 0, goTo)
}

func label(_ context.Context, c *Call) error {
	if c.Args == "" {
		return c.usage()
	}
	return c.noteUnless(c.Session.Name(c.Args, false), "This point is now "+c.Args+".")
}

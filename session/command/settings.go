package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/question"
	"stet/session/report"
)

func model(ctx context.Context, c *Call) error {
	if c.Args != "" {
		return c.changeSettings(ctx, c.Args, "")
	}
	current, models := c.Session.Status().Model, c.Session.Project().Models()
	at := slices.IndexFunc(models, func(m llm.Model) bool { return m.Ref() == current.Ref() })
	return c.pick(ctx, "Model (or /model PROVIDER/MODEL)", modelRows(models), at, func(i int) error { return c.changeSettings(ctx, models[i].Ref(), "") })
}

func modelRows(models []llm.Model) (rows []Row) {
	for _, m := range models {
		rows = append(rows, row(m.Ref(), report.Model(m)))
	}
	return rows
}

func effort(ctx context.Context, c *Call) error {
	st := c.Session.Status()
	levels := st.Model.Efforts
	switch {
	case c.Args != "":
		return c.changeSettings(ctx, "", c.Args)
	case len(levels) == 0:
		c.Show(Note("The catalogue lists no efforts for " + st.Model.Ref() + ". /effort LEVEL sends one all the same."))
		return nil
	}
	title := "Effort (now " + cmp.Or(st.Effort, "the model's default") + ")"
	return c.pick(ctx, title, effortRows(levels), slices.Index(levels, st.Effort), func(i int) error { return c.changeSettings(ctx, "", levels[i]) })
}

func effortRows(levels []string) (rows []Row) {
	for _, level := range levels {
		rows = append(rows, row(level, ""))
	}
	return rows
}

func (c *Call) changeSettings(ctx context.Context, model, effort string) error {
	reset, err := c.Session.Resets().ForSettings(model, effort)
	if err != nil {
		return err
	}
	return c.apply(ctx, reset)
}

func reload(ctx context.Context, c *Call) error {
	reset, err := c.Session.Resets().ForReload()
	if err != nil {
		return err
	}
	return c.apply(ctx, reset)
}

// apply says what a reset will cost before it is made. One that loses nothing needs no question.
func (c *Call) apply(ctx context.Context, reset session.Reset) error {
	if reset.Reason == "" {
		c.Show(Note("Nothing would change."))
		return nil
	}
	if reset.Tokens > 0 {
		if chosen, _, err := c.confirm(ctx, resetQuestion(reset)); err != nil || chosen != 0 {
			return ErrDismissed
		}
	}
	reset.Confirmed = c.Session.CanAsk()
	leavesNode := c.Session.Tree().Saved()
	switch err := c.Session.Resets().Apply(reset); {
	case err != nil:
		return err
	case reset.Appended:
		c.Show(Hint("The model takes that at the tail, so the cache is kept"))
	case !leavesNode:
		c.Show(Note(reset.Reason))
	}
	return nil
}

func resetQuestion(reset session.Reset) question.Question {
	loss := fmt.Sprintf("The next request sends up to %s cached tokens afresh.", report.Tokens(reset.Tokens))
	if reset.Cost != nil && reset.Instead != nil {
		loss += fmt.Sprintf(" That costs %s at most, instead of %s.", report.Dollars(reset.Cost), report.Dollars(reset.Instead))
	}
	q := question.Question{
		Title: "Reset the cache? (" + plain.Line(reset.Reason, 200) + ")", Body: []question.Line{{Text: loss}},
		Options: []question.Option{{ID: "y", Label: "Yes"}, {ID: "n", Label: "No, keep the cache"}},
	}
	if reset.Change != nil && reset.Change.Block == cache.ProjectBlock { // the title says all of any other change
		for _, line := range report.Difference(reset.Change) {
			q.Body = append(q.Body, question.Line{Text: line})
		}
	}
	return q
}

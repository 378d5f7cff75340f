package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"stet/internal/text/plain"
	"stet/session/jump"
	"stet/session/question"
	"stet/session/try"
	"stet/store/checkpoint"
)

// Trying is a try that is about to run, for a front end to follow until the command ends.
type Trying struct {
	Try   *try.Try
	Price string
}

// Compared is a try that has ended, to be shown side by side.
type Compared struct{ Try *try.Try }

func (Trying) output()   {}
func (Compared) output() {}

// costlyTry is the likely price, in dollars, from which the person is asked first.
const costlyTry = 2.0

// Try is a try as an input.
func Try(r try.Request) Invocation {
	return Invocation{Command: Command{Name: "try", Timing: Lengthy, Run: func(ctx context.Context, c *Call) error { return c.try(ctx, r) }}}
}

func tryPrompt(ctx context.Context, c *Call) error {
	if last := c.queue.lastTry; c.Args == "" && last != nil && last.Tree == c.Session.Tree() {
		c.then = comparison(last)
		return nil
	}
	if c.Args == "" {
		return c.usage()
	}
	r, err := try.Parse(c.Args)
	if err != nil {
		c.then = c.Invocation // after an error, it goes back to the person
		return UsageError(err.Error())
	}
	return c.try(ctx, r)
}

func (c *Call) try(ctx context.Context, r try.Request) error {
	c.then = c.Invocation // until it has started
	t, err := try.New(c.Session, r)
	if err != nil {
		return err
	}
	price, likely := t.Price()
	if likely >= costlyTry {
		chosen, _, err := c.confirm(ctx, question.Question{
			Title: "Start the try?", Body: []question.Line{{Text: price}}, Options: []question.Option{{ID: "y", Label: "Start"}, {ID: "n", Label: "Cancel"}},
		})
		if err != nil || chosen != 0 {
			return ErrDismissed
		}
	}
	c.Show(Trying{t, price})
	c.spent, err = t.Run(ctx)
	if !slices.ContainsFunc(t.Attempts(), func(a try.Attempt) bool { return a.Node != 0 }) {
		return cmp.Or(err, t.Failure())
	}
	c.queue.lastTry, c.then = t, comparison(t)
	if err != nil || c.Session.CanAsk() {
		return err
	}
	c.then = nil
	c.Show(Compared{t})
	return c.keepBest(t)
}

// keepBest is what a script gets. It never overwrites anything of the person's.
func (c *Call) keepBest(t *try.Try) error {
	best, ok := t.Best()
	if !ok {
		return t.Failure()
	}
	plan, err := c.Session.Jumps().Keep(best.Node)
	if err != nil {
		return err
	}
	if plan.Files.Partial() {
		stuck := slices.DeleteFunc(slices.Clone(plan.Files.Steps), func(s checkpoint.Step) bool { return s.Conflict == "" || s.Optional })
		return fmt.Errorf("attempt %d has passed, but was not kept, since %s cannot simply come in (%s). `stet rewind %d` brings in the rest, and with --force all",
			best.Number, strings.Join(checkpoint.Names(stuck), ", "), stuck[0].Conflict, best.Node)
	}
	outcome, err := c.Session.Jumps().Make(plan, jump.Both, checkpoint.Consent{})
	if err != nil {
		return err
	}
	c.Show(Jumped{Outcome: outcome})
	c.answer = best.Answer
	return nil
}

// comparison shows the attempts, and lets the person look into them until they keep one or none.
func comparison(t *try.Try) Invocation {
	return Invocation{Command: Command{Name: "try", Run: func(ctx context.Context, c *Call) error {
		c.Show(Compared{t})
		for again := false; ; again = true {
			answer, _ := c.Session.Ask(ctx, keepQuestion(t, again))
			done, err := c.actOnComparison(ctx, t, answer)
			if done || ctx.Err() != nil {
				return err
			}
			if err != nil && !errors.Is(err, ErrDismissed) {
				c.Show(Problem(c.Session.Project().Redact(err.Error())))
			}
		}
	}}}
}

// keepQuestion starts at the passing attempt with the smallest diff.
func keepQuestion(t *try.Try, again bool) question.Question {
	q := question.Question{Topic: question.Keeping, Title: "Keep which attempt?"}
	if again {
		q.Topic = question.Confirm
	}
	best, _ := t.Best()
	for _, a := range t.Attempts() {
		if a.Node == 0 {
			continue
		}
		if a.Number == best.Number {
			q.Current = len(q.Options)
		}
		q.Options = append(q.Options, question.Option{ID: strconv.Itoa(a.Number), Label: fmt.Sprintf("Keep %d: %s, %s", a.Number, a.Verdict(), a.Changed())})
	}
	q.Options = append(q.Options,
		question.Option{ID: "d", Label: "Show a diff", Prompt: "Of one attempt (2), or of two against each other (1 3):"},
		question.Option{ID: "m", Label: "Ask the model which it would keep"},
		question.Option{ID: "n", Label: "Keep none for now"})
	return q
}

func (c *Call) actOnComparison(ctx context.Context, t *try.Try, answer question.Answer) (done bool, err error) {
	switch answer.Option {
	case "", "n":
		c.Show(Note("None was kept. /try compares them again, and /tree has their branches."))
		return true, nil
	case "d":
		return false, c.diffAttempts(t, answer.Text)
	case "m":
		opinion, err := c.Session.SideQuestion(ctx, t.JudgeQuestion())
		if err == nil {
			c.Show(SideAnswer{"which would you keep?", opinion})
		}
		return false, err
	}
	number, _ := strconv.Atoi(answer.Option) // the other options are numbers
	jumped, err := c.jump(ctx, func() (jump.Plan, error) { return c.Session.Jumps().Keep(t.Attempts()[number-1].Node) })
	if err != nil {
		return false, err
	}
	c.Show(jumped)
	if t.Count > 1 && jumped.Scope != jump.FilesOnly {
		c.Show(Note("The others stay in /tree, and /bring NODE adds what one of them learnt."))
	}
	return true, c.bringAlong(ctx, jumped)
}

func (c *Call) diffAttempts(t *try.Try, numbers string) error {
	var chosen []try.Attempt
	for _, word := range strings.FieldsFunc(numbers, func(r rune) bool { return !unicode.IsDigit(r) }) {
		number, _ := strconv.Atoi(word) // one that is too long is out of range
		if number < 1 || number > t.Count {
			return fmt.Errorf("there is no attempt %s", plain.Line(word, 10))
		}
		chosen = append(chosen, t.Attempts()[number-1])
	}
	var diff Diff
	switch len(chosen) {
	case 1:
		diff = Diff{fmt.Sprint("Attempt ", chosen[0].Number), t.Diff(chosen[0])}
	case 2:
		diff = Diff{fmt.Sprintf("From attempt %d to attempt %d", chosen[0].Number, chosen[1].Number), t.DiffBetween(chosen[0], chosen[1])}
	default:
		return errors.New("give one attempt's number, or two")
	}
	if diff.Text == "" {
		c.Show(Note(diff.Title + ": no changes."))
	} else {
		c.Show(Divider(diff.Title))
		c.Show(diff)
	}
	return nil
}

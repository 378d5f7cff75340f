package command

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/input"
	"stet/session/question"
)

// Call is one run of a command.
type Call struct {
	Invocation
	Session *session.Session
	Show    func(Output)

	queue  *Queue
	spent  cache.Total
	answer string      // the model's, if the command has led to one
	then   input.Input // runs next, before all that waits
}

// ErrDismissed ends a command whose question the person did not answer. It is not worth showing.
var ErrDismissed = errors.New("dismissed")

func (c *Call) usage() error { return UsageError("usage: " + c.Command.Usage()) }

// confirm asks a question, and gives the index of the option chosen. With nobody to ask, that is the first.
func (c *Call) confirm(ctx context.Context, q question.Question) (chosen int, asked bool, err error) {
	q.Topic = cmp.Or(q.Topic, question.Confirm)
	answer, asked := c.Session.Ask(ctx, q)
	if !asked {
		return 0, false, nil
	}
	chosen = slices.IndexFunc(q.Options, func(o question.Option) bool { return o.ID == answer.Option })
	if chosen < 0 {
		return 0, true, ErrDismissed
	}
	return chosen, true, nil
}

// pick lets the person choose one of the rows, starting at current, and runs then with its index. With nobody to ask, it
// lists them.
func (c *Call) pick(ctx context.Context, title string, rows []Row, current int, then func(index int) error) error {
	q := question.Question{Topic: question.Pick, Title: title, Current: max(current, 0)}
	for i, row := range rows {
		q.Options = append(q.Options, question.Option{ID: strconv.Itoa(i), Label: row.Name, Detail: row.Text})
	}
	chosen, asked, err := c.confirm(ctx, q)
	if !asked {
		c.list(title, rows)
	}
	if !asked || err != nil {
		return err
	}
	return then(chosen)
}

func (c *Call) list(title string, rows []Row) {
	if len(rows) == 0 {
		c.Show(Note(title + ": none."))
	} else {
		c.Show(List{title, rows})
	}
}

func row(name, text string) Row { return Row{plain.Line(name, 200), plain.Line(text, 300)} }

// noteUnless says that something was done, unless it failed.
func (c *Call) noteUnless(err error, done string) error {
	if err == nil {
		c.Show(Note(done))
	}
	return err
}

package session

import (
	"context"
	"strconv"

	"stet/session/question"
)

// askPerson puts the model's question to the person. Dismissing it interrupts the turn.
func (r *callRunner) askPerson(ctx context.Context, callID, text string, responses []string) string {
	q := question.Question{Topic: question.Choice, CallID: callID, Title: "The model asks", Body: []question.Line{{Text: text}}}
	for i, response := range responses {
		q.Options = append(q.Options, question.Option{ID: strconv.Itoa(i + 1), Label: response})
	}
	// A letter as its key would be missing from an answer that starts with that letter.
	q.Options = append(q.Options, question.Option{ID: strconv.Itoa(len(responses) + 1), Label: "Type an answer", Prompt: "Answer:"})
	r.hooks.session.notify("elicitation_dialog", "stet has a question for you")
	answer := r.reporter.ask(ctx, q)
	for _, option := range q.Options[:len(responses)] {
		if option.ID == answer.Option {
			return option.Label
		}
	}
	if answer.Option == "" && ctx.Err() == nil {
		r.env.operations.interrupt()
	}
	return answer.Text
}

package session

import (
	"context"
	"strconv"

	"stet/session/question"
)

// ownWords is the option by which the person types an answer.
const ownWords = "t"

// askPerson puts the model's question to the person. Dismissing it interrupts the turn.
func (r *callRunner) askPerson(ctx context.Context, callID, text string, responses []string) string {
	q := question.Question{Topic: question.Choice, CallID: callID, Title: "The model asks", Body: []question.Line{{Text: text}}}
	for i, response := range responses {
		q.Options = append(q.Options, question.Option{ID: strconv.Itoa(i + 1), Label: response})
	}
	q.Options = append(q.Options, question.Option{ID: ownWords, Label: "Type an answer", Prompt: "Answer:"})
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

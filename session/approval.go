package session

import (
	"cmp"
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/text/plain"
	"stet/session/question"
	"stet/tools"
	"stet/tools/toolinfo"
)

// approve asks the person whether a call may go ahead. Dismissing the question interrupts the turn.
func (r *callRunner) approve(ctx context.Context, callID string, a tools.Approval) tools.Answer {
	q := question.Question{
		Topic: question.Approval, CallID: callID, Title: "Allow " + plain.Line(a.Tool, 40) + "?", Diff: a.Diff,
		Body:    approvalBody(a),
		Options: []question.Option{{ID: "y", Label: "Yes, once"}},
	}
	q.Title = cmp.Or(a.Heading, q.Title)
	if r.inRun {
		q.Title += " (for " + plain.Line(r.tree.Node(r.reporter.run).Title, 50) + ")"
	}
	if len(a.Always) > 0 {
		q.Options = append(q.Options, question.Option{ID: "a", Label: "Always allow " + strings.Join(a.Always, ", ")})
	}
	q.Options = append(q.Options, question.Option{ID: "n", Label: "No, with a reason", Prompt: "Reason (optional):"})
	r.hooks.session.notify("permission_prompt", "stet needs your permission to use "+plain.Line(a.Tool, 40))
	answer := r.reporter.ask(ctx, q)
	switch {
	case answer.Option == "y":
		return tools.Answer{Choice: tools.Once}
	case answer.Option == "a":
		return tools.Answer{Choice: tools.Always}
	case answer.Option == "" && ctx.Err() == nil:
		r.env.operations.interrupt()
	}
	return tools.Answer{Choice: tools.No, Reason: answer.Text}
}

// approvalBody is why the person is asked, and then exactly what about. An MCP tool's arguments get a line each.
func approvalBody(a tools.Approval) []question.Line {
	reason, subject := a.Reason, a.Subject
	if reason != "" {
		reason = "Why: " + reason
	}
	if name, input, _ := strings.Cut(subject, " "); a.Tool == toolinfo.MCP {
		if arguments := jsontext.Value(input); arguments.Indent(jsontext.WithIndent("  ")) == nil {
			subject = name + " " + string(arguments)
		}
	}
	return []question.Line{{Text: reason, Style: question.Remark}, {Text: subject, Style: question.Subject}}
}

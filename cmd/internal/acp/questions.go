package acp

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/internal/text/plain"
	"stet/session/command"
	"stet/session/question"
)

// The engine's keys for declining, and in an approval for saving a rule.
const (
	declineKey = "n"
	alwaysKey  = "a"
)

// The ids of the buttons and the field that are none of a question's options.
const (
	dismissButton = "dismiss"
	reasonButton  = "reason"
	choiceField   = "choice"
)

// maxButtons is the longest list that is offered as buttons.
const maxButtons = 12

// ask puts a question to the person: as a form where that fits and the editor has them, and else as a call with buttons.
func (t *thread) ask(ctx context.Context, q question.Question) (answer question.Answer) {
	var err error
	switch {
	case t.editor.forms && (q.Topic == question.Choice || q.Topic == question.Pick):
		answer, err = t.askByForm(ctx, q)
	case q.Topic == question.Choice && !slices.ContainsFunc(q.Options, isButton):
		t.askInMessage(q)
	case q.Topic == question.Pick && len(q.Options) > maxButtons:
		t.feed.say(listOf(q.Title, rowsOf(q.Options)))
	case t.editor.codeCompanion:
		answer, err = t.askOneByOne(ctx, q)
	default:
		answer, err = t.askByButtons(ctx, q)
	}
	if err != nil && ctx.Err() == nil {
		t.feed.notify(protocol.Warning, "The editor did not answer a question: "+plain.Line(err.Error(), 300))
	}
	return answer
}

func (t *thread) askByButtons(ctx context.Context, q question.Question) (answer question.Answer, err error) {
	call, isCall := t.feed.call(callKey{q.Run, q.CallID})
	shown, title := call, plain.Line(q.Title, 300)
	if isCall {
		shown.Title = title + " · " + strings.TrimPrefix(call.Title, call.Name+" ")
	} else {
		shown = protocol.CallUpdate{ID: "question-" + rand.Text(), Title: title, Kind: "other", Status: protocol.Pending}
		t.feed.announce(protocol.Call(shown))
		defer func() { send(t.feed, answered(shown, q, answer)) }()
	}
	shown.Content = slices.Concat(t.feed.proposedChange(q.Diff), markdownContent(bodyOf(q)))
	buttons := t.buttons(q)
	response, err := rpc.Call[protocol.PermissionResponse](ctx, t.feed.conn, "session/request_permission",
		protocol.PermissionRequest{Session: protocol.Session{ID: t.id}, Call: shown, Options: buttons})
	if err != nil || response.Outcome.Outcome == "cancelled" {
		return answer, err
	}
	chosen := response.Outcome.Option
	if response.Outcome.Outcome != "selected" || !slices.ContainsFunc(buttons, func(b protocol.PermissionOption) bool { return b.ID == chosen }) {
		return answer, errors.New("its answer names none of the buttons")
	}
	if chosen == reasonButton {
		return t.askForText(ctx, q, declineKey)
	}
	if chosen == dismissButton && q.Topic == question.Choice {
		t.askInMessage(q)
	}
	option, ok := optionOf(q, chosen)
	if ok && option.Prompt != "" && chosen != declineKey && t.editor.forms {
		return t.askForText(ctx, q, chosen)
	}
	return question.Answer{Option: option.ID}, nil
}

// askInMessage makes the model's question the turn's last words. Leaving it unanswered then ends the turn.
func (t *thread) askInMessage(q question.Question) {
	t.feed.say(bodyOf(q))
	t.outcome.update(func(r *result) { r.asks = true })
}

func isButton(option question.Option) bool { return option.Prompt == "" }

// askOneByOne offers each option in a question of its own, where several buttons would look alike.
func (t *thread) askOneByOne(ctx context.Context, q question.Question) (answer question.Answer, err error) {
	offered := slices.DeleteFunc(proposedFirst(q), func(o question.Option) bool { return o.ID == declineKey || !isButton(o) })
	if q.Topic == question.Approval || len(offered) < 2 {
		for _, change := range t.feed.proposedChange(q.Diff) {
			t.feed.say(change.Content.Text) // a diff of whole texts has none, and is shown by the editor
		}
		t.feed.say(bodyOf(q))
		return t.askByButtons(ctx, q)
	}
	t.feed.say(paragraphs(escaped(q.Title), bodyOf(q), listOf("The choices, which are asked in turn:", rowsOf(offered))))
	for _, option := range offered {
		answer, err = t.askByButtons(ctx, question.Question{Title: option.Label + "?", Options: []question.Option{{ID: option.ID, Label: "Yes"}, {ID: declineKey, Label: "No"}}})
		if answer.Option != declineKey {
			return answer, err
		}
	}
	if q.Topic == question.Choice {
		t.askInMessage(q)
	}
	return question.Answer{}, nil
}

func rowsOf(options []question.Option) (rows []command.Row) {
	for _, option := range options {
		rows = append(rows, command.Row{Name: option.Label, Text: option.Detail})
	}
	return rows
}

// proposedFirst starts with the option that the engine proposes, since a client that allows everything takes the first.
func proposedFirst(q question.Question) []question.Option {
	if q.Current <= 0 || q.Current >= len(q.Options) {
		return slices.Clone(q.Options)
	}
	return slices.Concat(q.Options[q.Current:q.Current+1], q.Options[:q.Current], q.Options[q.Current+1:])
}

func optionOf(q question.Question, id string) (question.Option, bool) {
	if i := slices.IndexFunc(q.Options, func(o question.Option) bool { return o.ID == id }); i >= 0 {
		return q.Options[i], true
	}
	return question.Option{}, false
}

// answered closes the call that stood for a question.
func answered(shown protocol.CallUpdate, q question.Question, answer question.Answer) protocol.CallUpdate {
	option, ok := optionOf(q, answer.Option)
	if !ok {
		return protocol.CallUpdate{ID: shown.ID, Status: protocol.Failed}
	}
	return protocol.CallUpdate{ID: shown.ID, Title: shown.Title + " · " + plain.Line(option.Label, 200), Status: protocol.Completed}
}

// buttons always has one that declines.
func (t *thread) buttons(q question.Question) (buttons []protocol.PermissionOption) {
	for _, option := range proposedFirst(q) {
		button := protocol.PermissionOption{ID: option.ID, Name: plain.Line(option.Label, 420), Kind: protocol.AllowOnce}
		switch {
		case option.ID == declineKey && option.Prompt != "":
			buttons = append(buttons, protocol.PermissionOption{ID: declineKey, Name: "No", Kind: protocol.RejectOnce})
			button.ID, button.Kind = reasonButton, protocol.RejectOnce
		case option.ID == declineKey:
			button.Kind = protocol.RejectOnce
		case option.ID == alwaysKey && q.Topic == question.Approval:
			button.Kind = protocol.AllowAlways
		}
		if isButton(option) || t.editor.forms {
			buttons = append(buttons, button)
		}
	}
	if _, declines := optionOf(q, declineKey); declines {
		return buttons
	}
	dismiss := protocol.PermissionOption{ID: dismissButton, Name: "Cancel", Kind: protocol.RejectOnce}
	if q.Topic == question.Choice {
		dismiss.Name = "Answer in a message"
	}
	return append(buttons, dismiss)
}

func bodyOf(q question.Question) string {
	var parts []string
	for i, line := range q.Body {
		switch {
		case line.Style == question.Subject:
			parts = append(parts, fenced("", line.Text))
		case !isItem(line):
			parts = append(parts, escaped(line.Text))
		case i > 0 && isItem(q.Body[i-1]):
			parts[len(parts)-1] += "\n- " + escaped(line.Text)
		default:
			parts = append(parts, "- "+escaped(line.Text))
		}
	}
	return paragraphs(parts...)
}

func isItem(line question.Line) bool {
	return line.Style == question.Item || line.Style == question.Problem
}

// askForText asks for the line that goes with a chosen option. The choice stands without one.
func (t *thread) askForText(ctx context.Context, q question.Question, chosen string) (question.Answer, error) {
	option, _ := optionOf(q, chosen)
	typed, err := t.askByForm(ctx, question.Question{Run: q.Run, CallID: q.CallID, Title: option.Label, Options: []question.Option{option}})
	return question.Answer{Option: chosen, Text: typed.Text}, err
}

// askByForm shows one list of the options, and a field for each that takes text. Text wins over the list.
func (t *thread) askByForm(ctx context.Context, q question.Question) (answer question.Answer, err error) {
	fields, list := map[string]protocol.Field{}, protocol.Field{Type: "string", Title: "Choose one"}
	for _, option := range q.Options {
		if option.Prompt != "" {
			fields["text-"+option.ID] = protocol.Field{Type: "string", Title: strings.TrimSuffix(option.Prompt, ":")}
			continue
		}
		list.Choices = append(list.Choices, protocol.Choice{Value: option.ID, Title: plain.Line(option.Label, 420), Description: option.Detail})
		fields[choiceField] = list
	}
	message := []string{q.Title}
	for _, line := range q.Body {
		message = append(message, line.Text)
	}
	call, _ := t.feed.call(callKey{q.Run, q.CallID})
	response, err := rpc.Call[protocol.FormResponse](ctx, t.feed.conn, "elicitation/create", protocol.FormRequest{
		Session: protocol.Session{ID: t.id}, Call: call.ID, Mode: "form", Message: plain.Visible(strings.Join(message, "\n")),
		Schema: protocol.FormSchema{Type: "object", Fields: fields},
	})
	if err != nil || response.Action != "accept" {
		return answer, err
	}
	for _, option := range q.Options {
		if text := strings.TrimSpace(response.Values["text-"+option.ID]); text != "" && option.Prompt != "" {
			return question.Answer{Option: option.ID, Text: text}, nil
		}
	}
	option, _ := optionOf(q, response.Values[choiceField])
	return question.Answer{Option: option.ID}, nil
}

package tui

import (
	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/session/question"
	"stet/tui/dialog"
	"stet/tui/diffview"
	"stet/tui/picker"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// panelFor draws any question of the engine's: a list as a menu, and the rest as a dialog.
func panelFor(q asked, look transcript.Look) panel {
	t := look.Theme
	dismiss := func() tea.Cmd { q.answer <- question.Answer{}; return nil }
	if q.Topic == question.Pick {
		items := make([]picker.Item, len(q.Options))
		for i, option := range q.Options {
			items[i] = picker.Item{Label: option.Label, Detail: option.Detail}
		}
		return newMenu(q.Title, items, q.Current, t, menuActions{
			choose: func(i int) tea.Cmd { q.answer <- question.Answer{Option: q.Options[i].ID}; return nil }, cancel: dismiss,
		})
	}
	d := &dialog.Dialog{Title: plain.Visible(q.Title), Cancel: dismiss, Selected: q.Current, Keys: look.Keys}
	if q.Topic == question.Approval || q.Topic == question.Choice {
		d.Escape = "interrupts the turn"
	}
	if len(q.Body) > 0 || q.Diff != "" {
		d.Body = func(width int) []string { return questionBody(q.Question, width, t) }
	}
	for _, option := range q.Options {
		choice := dialog.Choice{Key: option.ID, Label: plain.Line(option.Label, 420), Detail: plain.Line(option.Detail, 420)}
		choice.Do = func(text string) tea.Cmd {
			q.answer <- question.Answer{Option: option.ID, Text: text}
			return nil
		}
		if option.Prompt != "" {
			choice.Ask = &dialog.Field{Prompt: option.Prompt, Open: q.Topic == question.Choice}
		}
		d.Choices = append(d.Choices, choice)
	}
	return d
}

// questionBody leaves a line free around what is asked about, so that it stands apart from the reasons.
func questionBody(q question.Question, width int, t *theme.Theme) (lines []string) {
	item := func(rows []string) {
		for _, row := range rows {
			lines = append(lines, "  "+row)
		}
	}
	for _, line := range q.Body {
		switch text := plain.Visible(line.Text); {
		case text == "" && line.Style != question.Plain:
		case line.Style == question.Subject:
			lines = append(lines, "")
			item(theme.WrapCode(t.Bold(text), width-2))
		case line.Style == question.Remark:
			lines = append(lines, theme.Wrap(t.Dim(text), width)...)
		case line.Style == question.Item:
			item(theme.Wrap(text, width-2))
		case line.Style == question.Problem:
			item(theme.Wrap(t.Bad(text), width-2))
		default:
			lines = append(lines, theme.Wrap(text, width)...)
		}
	}
	change, _ := diffview.Options{Unnamed: true}.Render(q.Diff, width-2, t)
	item(change)
	return lines
}

// notification is what the bell says of a question, or is empty for one that the person has just called for.
func notification(topic question.Topic) string {
	switch topic {
	case question.Approval:
		return "stet needs your approval"
	case question.Choice:
		return "stet has a question"
	case question.Keeping:
		return "the attempts have ended"
	case question.Confirm, question.Pick:
		return ""
	}
	return "stet asks whether to go on"
}

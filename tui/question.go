package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/session/question"
	"stet/tui/dialog"
	"stet/tui/diffview"
	"stet/tui/picker"
	"stet/tui/theme"
)

// panelFor draws any question of the engine's: a list as a menu, and the rest as a dialog.
func panelFor(q asked, t *theme.Theme) panel {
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
	d := &dialog.Dialog{Title: plain.Visible(q.Title), Cancel: dismiss, Selected: q.Current}
	if len(q.Body) > 0 || q.Diff != "" {
		d.Body = func(width int) []string { return questionBody(q.Question, width, t) }
	}
	for _, option := range q.Options {
		choice := dialog.Choice{Key: option.ID, Label: plain.Line(option.Label, 420), Do: func(text string) tea.Cmd {
			q.answer <- question.Answer{Option: option.ID, Text: text}
			return nil
		}}
		if option.Prompt != "" {
			choice.Ask = &dialog.Field{Prompt: option.Prompt}
		}
		d.Choices = append(d.Choices, choice)
	}
	return d
}

func questionBody(q question.Question, width int, t *theme.Theme) (lines []string) {
	item := func(text string) {
		for _, line := range theme.Wrap(text, width-2) {
			lines = append(lines, "  "+line)
		}
	}
	for _, line := range q.Body {
		switch text := plain.Visible(line.Text); line.Style {
		case question.Plain:
			lines = append(lines, theme.Wrap(text, width)...)
		case question.Remark:
			lines = append(lines, theme.Wrap(t.Dim(text), width)...)
		case question.Subject:
			for part := range strings.SplitSeq(text, "\n") {
				lines = append(lines, theme.HardWrap(t.Bold(theme.ExpandTabs(part, 4)), width)...)
			}
		case question.Item:
			item(text)
		case question.Problem:
			item(t.Bad(text))
		}
	}
	if _, hunks, ok := strings.Cut(q.Diff, "\n@@"); ok {
		lines = append(lines, diffview.Render("@@"+hunks, width, t)...)
	}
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

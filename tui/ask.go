package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/tools"
	"stet/tui/dialog"
	"stet/tui/diffview"
	"stet/tui/picker"
	"stet/tui/theme"
)

// ask puts a question from the work under way. It never takes keys from a draft, whose next letter would answer it.
func (m *model) ask(notification string, question *dialog.Dialog) tea.Cmd {
	m.question, m.deferred = question, !m.editor.Empty() && m.inline == nil
	return m.ring(notification)
}

func (m *model) askApproval(a approvalAsked) tea.Cmd {
	t := m.theme()
	reply := func(choice tools.Choice) func(string) tea.Cmd {
		return func(reason string) tea.Cmd {
			a.answer <- tools.Answer{Choice: choice, Reason: reason}
			return nil
		}
	}
	choices := []dialog.Choice{{Key: "y", Label: "Yes, once", Do: reply(tools.Once)}}
	if len(a.Always) > 0 {
		choices = append(choices, dialog.Choice{Key: "a", Label: "Always allow " + plain.Line(strings.Join(a.Always, ", "), 400), Do: reply(tools.Always)})
	}
	title := "Allow " + plain.Line(a.Tool, 40) + "?"
	if run := m.transcript.RunTitle(a.run); run != "" {
		title += " (for " + plain.Line(run, 50) + ")"
	}
	return m.ask("stet needs your approval", &dialog.Dialog{
		Title:   title,
		Choices: append(choices, dialog.Choice{Key: "n", Label: "No, with a reason", Ask: &dialog.Field{Prompt: "Reason (optional):"}, Do: reply(tools.No)}),
		Cancel:  func() tea.Cmd { m.interrupt(); return nil },
		Body: func(width int) []string {
			lines := theme.Wrap(t.Dim(plain.Visible(a.Reason)), width)
			for line := range strings.SplitSeq(plain.Visible(a.Subject), "\n") {
				lines = append(lines, theme.HardWrap(t.Bold(theme.ExpandTabs(line, 4)), width)...)
			}
			if _, hunks, ok := strings.Cut(a.Diff, "\n@@"); ok {
				lines = append(lines, diffview.Render("@@"+hunks, width, t)...)
			}
			return lines
		},
	})
}

func (m *model) askGoOn(ask goOnAsked) tea.Cmd {
	return m.ask("stet asks whether to go on", &dialog.Dialog{
		Title: fmt.Sprintf("This turn has cost $%.2f. Go on?", ask.spent),
		Choices: []dialog.Choice{
			{Key: "y", Label: "Go on", Do: func(string) tea.Cmd { ask.answer <- true; return nil }},
			{Key: "n", Label: "Stop here", Do: func(string) tea.Cmd { ask.answer <- false; return nil }},
		},
		Cancel: func() tea.Cmd { ask.answer <- false; return nil },
	})
}

// menu is a picker with what its choices do.
type menu struct {
	*picker.Picker
	choose func(index int) tea.Cmd
	remove func(index int) // may be nil
}

const menuHeight = 14

func (m *model) pick(title string, items []picker.Item, selected int, choose func(int) tea.Cmd, remove func(int)) {
	p := picker.New(title, items, m.theme())
	p.Select(selected)
	p.Deletable = remove != nil
	m.inline = &menu{p, choose, remove}
}

func (p *menu) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	result := p.Picker.Update(msg)
	switch result.Action {
	case picker.Chosen:
		cmd = p.choose(result.Index)
	case picker.Delete:
		p.remove(result.Index)
	}
	return cmd, result.Action != picker.None
}

func (p *menu) View(width, height int, _ *theme.Theme) ([]string, *tea.Cursor) {
	p.SetSize(width, min(height, menuHeight))
	return strings.Split(p.Picker.View(), "\n"), p.Cursor()
}

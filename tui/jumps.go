package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tui/dialog"
	"stet/tui/picker"
	"stet/tui/theme"
	"stet/tui/treeview"
)

func (m *model) openTree(string) tea.Cmd {
	if !m.s.Tree().Saved() {
		m.hint = "The tree is empty until the first prompt"
	} else if !m.fail(m.s.Tree().Refresh()) {
		m.screens = append(m.screens, treeview.New(m.s, time.Now(), func(p treeview.Pick) tea.Cmd {
			if p.Before {
				return m.offer(m.edit)(m.s.PlanBefore(p.Node))
			}
			return m.offer(m.edit)(m.s.PlanJump(p.Node))
		}, m.pageNodes))
	}
	return nil
}

func (m *model) undo(string) tea.Cmd { return m.offer(m.edit)(m.s.PlanUndo()) }
func (m *model) redo(string) tea.Cmd { return m.offer(m.edit)(m.s.PlanRedo()) }

func (m *model) retry(string) tea.Cmd {
	return m.offer(func(prompt string) tea.Cmd { return m.submit(prompt, false) })(m.s.PlanRetry())
}

func (m *model) edit(prompt string) tea.Cmd {
	m.restore(prompt)
	m.suggest()
	return nil
}

// offer shows what a jump would do to the files and lets the person choose, or just jumps if it would do nothing
// to them. then gets the prompt that the jump went back before.
func (m *model) offer(then func(prompt string) tea.Cmd) func(session.Jump, error) tea.Cmd {
	return func(j session.Jump, err error) tea.Cmd {
		if m.fail(err) {
			return nil
		}
		if len(j.Files.Steps) == 0 {
			return m.jump(j, session.Both, false, then)
		}
		choice := func(key, label string, scope session.Scope, force bool) dialog.Choice {
			return dialog.Choice{Key: key, Label: label, Do: func(string) tea.Cmd { return m.jump(j, scope, force, then) }}
		}
		choices := []dialog.Choice{
			choice("b", "Conversation and files", session.Both, false),
			choice("c", "Conversation only", session.ConversationOnly, false),
			choice("f", "Files only", session.FilesOnly, false),
		}
		if conflicts := len(j.Conflicts()); conflicts > 0 {
			choices[0].Label += ", leaving the conflicts alone"
			choices = append(choices, choice("o", "Conversation and files, overwriting "+plain.Count(conflicts, "conflict")+" (/redo takes it back)", session.Both, true))
		}
		if j.Default() == session.ConversationOnly {
			choices[0], choices[1] = choices[1], choices[0]
		}
		m.inline = &dialog.Dialog{
			Title: fmt.Sprintf("Go %s? The cache is %s there; continuing costs %s.", m.destination(j), report.Warmth(j.Outlook), report.Price(j.Outlook)),
			Body:  func(width int) []string { return jumpLines(j, width, m.theme()) }, Choices: choices,
		}
		return nil
	}
}

// destination names where a jump leads, by the person's own words.
func (m *model) destination(j session.Jump) string {
	tree := m.s.Tree()
	switch turn := tree.Turn(j.To); {
	case j.Prompt != "":
		return "back before “" + plain.Line(j.Prompt, 30) + "”"
	case turn == nil:
		return "to the start"
	case tree.Node(j.To).Kind == store.KindResult:
		return "to just after “" + plain.Line(tree.Node(j.To).Title, 30) + "”"
	default:
		return "to the end of “" + plain.Line(turn[0].Title, 30) + "”"
	}
}

func jumpLines(j session.Jump, width int, t *theme.Theme) (lines []string) {
	for _, caution := range j.Cautions {
		lines = append(lines, theme.Wrap(t.Dim(plain.Visible(caution)), width)...)
	}
	for _, step := range report.Steps(j.Files) {
		if strings.HasPrefix(step, "CONFLICT") {
			step = t.Bad(step)
		}
		for _, line := range theme.Wrap(step, width-2) {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

func (m *model) jump(j session.Jump, scope session.Scope, force bool, then func(string) tea.Cmd) tea.Cmd {
	landing, err := m.s.Jump(j, scope, force)
	if m.planReady = false; m.fail(err) {
		return nil
	}
	title, outcome := "jumped "+m.destination(j), []string{"cache " + report.Warmth(j.Outlook), "continuing costs " + report.Price(j.Outlook)}
	if scope == session.FilesOnly {
		title, outcome = "files moved "+m.destination(j), nil
	}
	if files := len(checkpoint.Files(landing.Changes)); files > 0 {
		outcome = append(outcome, plain.Count(files, "file")+" restored")
	} else if len(j.Files.Steps) > 0 {
		outcome = append(outcome, "files left as they are")
	}
	m.transcript.Print(append(m.transcript.Divider(title), m.transcript.Note(m.theme().Dim, strings.Join(outcome, " · "))...)...)
	if len(landing.Left) > 0 {
		m.say("Left alone, since someone else changed them: " + strings.Join(landing.Left, ", "))
	}
	if len(j.Files.Steps) == 0 && len(j.Cautions) > 0 {
		m.say(strings.Join(j.Cautions, "\n"))
	}
	if scope == session.FilesOnly {
		return nil
	}
	m.recap(j.To)
	// The prompt that the last jump offered is no draft of the person's.
	if m.editor.Value() == m.offered {
		m.editor.SetValue("")
	}
	if m.offered = j.Prompt; j.Prompt == "" {
		return nil
	}
	return then(j.Prompt)
}

// recap reminds the person of where the conversation now ends.
func (m *model) recap(end store.ID) {
	if turn := m.s.Tree().Turn(end); turn != nil {
		m.transcript.Print(m.transcript.Recap(m.s.Tree(), turn)...)
	}
}

func (m *model) branch(name string) tea.Cmd {
	names := m.s.Tree().Names()
	goTo := func(i int) tea.Cmd { return m.offer(m.edit)(m.s.PlanJump(names[i].Node)) }
	if i := slices.IndexFunc(names, func(n store.Name) bool { return n.Text == name }); i >= 0 {
		return goTo(i)
	}
	switch {
	case name != "":
		if !m.fail(m.s.Name(name, true)) {
			m.say("On the branch " + name + ". /branch " + name + " comes back to its end.")
		}
	case len(names) == 0:
		m.say("Nothing is named yet. Usage: /branch NAME")
	default:
		var items []picker.Item
		for _, n := range names {
			items = append(items, picker.Item{Label: n.Text, Detail: "#" + n.Node.String() + " " + m.s.Tree().Node(n.Node).Title})
		}
		m.pick("Go to", items, 0, goTo, nil)
	}
	return nil
}

func (m *model) label(name string) tea.Cmd {
	if name == "" {
		m.fail(errors.New("usage: /label NAME"))
	} else if !m.fail(m.s.Name(name, false)) {
		m.say("This point is now " + name + ".")
	}
	return nil
}

func (m *model) fork(string) tea.Cmd {
	from := m.s.Tree().ID
	if !m.fail(m.s.Fork()) {
		m.transcript.Print(m.transcript.Divider("forked from " + from + " into session " + m.s.Tree().ID)...)
	}
	return nil
}

func (m *model) fresh(string) tea.Cmd {
	if !m.fail(m.s.New()) {
		m.transcript.Print(m.transcript.Divider("new session")...)
	}
	return nil
}

func (m *model) resume(id string) tea.Cmd {
	if id != "" {
		if !m.fail(m.s.Resume(id)) {
			m.replay(m.s.Tree().Head())
		}
		return nil
	}
	sessions := slices.DeleteFunc(m.s.Store.Sessions(), func(s store.Summary) bool { return s.ID == m.s.Tree().ID })
	if len(sessions) == 0 {
		m.say("This folder has no other session.")
		return nil
	}
	items := make([]picker.Item, len(sessions))
	for i, s := range sessions {
		items[i] = picker.Item{Label: plain.Line(report.Title(s), 50), Detail: strings.Join([]string{
			report.Span(time.Since(s.Updated)) + " ago", plain.Count(s.Prompts, "prompt"), report.Cost(s.Total()), s.ID}, " · ")}
	}
	m.pick("Resume", items, 0, func(i int) tea.Cmd { return m.resume(sessions[i].ID) }, nil)
	return nil
}

package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/atotto/clipboard"

	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tui/diffview"
	"stet/tui/editor"
	"stet/tui/pager"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// wholeNodes is how far back Ctrl+O goes. The tree opens any earlier turn.
const wholeNodes = 200

func (m *model) page(title string, render func(width int) []string) *pager.Pager {
	p := &pager.Pager{Title: plain.Line(title, 200), Render: render}
	m.screens = append(m.screens, p)
	return p
}

// show prints lines that fit on the screen, and pages those that do not.
func (m *model) show(title string, render func(width int) []string) {
	if lines := render(m.transcript.Width); len(lines) <= m.height-6 {
		m.transcript.Print(lines...)
	} else {
		m.page(title, render)
	}
}

func (m *model) whole(nodes []*store.Node) func(int) []string {
	return func(width int) []string {
		return transcript.Look{Width: width, Theme: m.theme(), Whole: true}.Nodes(m.s.Tree(), nodes)
	}
}

func (m *model) pageNodes(title string, nodes []*store.Node) { m.page(title, m.whole(nodes)) }

func (m *model) showWhole() {
	nodes := m.s.Tree().Lineage(m.s.Tree().Head())
	title := "The conversation, unfolded"
	if len(nodes) > wholeNodes {
		nodes, title = nodes[len(nodes)-wholeNodes:], "The last steps, unfolded; /tree opens earlier ones"
	}
	m.page(title, m.whole(nodes)).AtEnd = true
}

func (m *model) showCache(string) tea.Cmd {
	m.show("Cache", func(width int) []string { return wrapped(report.Cache(m.s.Tree(), width, m.transcript.Paint()), width) })
	return nil
}

func (m *model) showContext(string) tea.Cmd {
	st := m.s.Status()
	if lines, err := report.Context(m.s.Tree(), st.Outlook.Tokens, st.Budget, m.transcript.Width, m.transcript.Paint()); !m.fail(err) {
		m.transcript.Print(lines...)
	}
	return nil
}

// wrapped breaks long lines under their own indent.
func wrapped(lines []string, width int) (out []string) {
	for _, line := range lines {
		if theme.Width(line) <= width {
			out = append(out, line)
			continue
		}
		for i, part := range theme.Wrap(line, width-6) {
			out = append(out, strings.Repeat(" ", 6*min(i, 1))+part)
		}
	}
	return out
}

func (m *model) diff(what string) tea.Cmd {
	tree := m.s.Tree()
	var changes []checkpoint.Change
	title := "Changes of this turn"
	switch what {
	case "", "turn":
		changes = store.Changes(tree.Turn(tree.Head()))
	case "branch":
		title, changes = "Changes of this branch", store.Changes(tree.Lineage(tree.Head()))
	default:
		other, err := tree.Find(strings.TrimPrefix(what, "#"))
		if m.fail(err) {
			return nil
		}
		title, changes = "Changes from "+what+" to here", tree.Between(other, tree.Head())
	}
	if text := m.s.Diff(changes); text == "" {
		m.say(title + ": none.")
	} else {
		m.show(title, func(width int) []string { return diffview.Render(text, width, m.theme()) })
	}
	return nil
}

func (m *model) showSkills(string) tea.Cmd {
	set := m.s.Skills()
	var rows []editor.Key
	for _, skill := range set.All() {
		rows = append(rows, editor.Key{Keys: "/" + plain.Line(skill.Name, 64), Help: plain.Line(skill.Description, 300)})
	}
	m.table("Skills", rows)
	for _, problem := range set.Problems {
		m.fail(errors.New(problem))
	}
	return nil
}

func (m *model) showServers(string) tea.Cmd {
	var rows []editor.Key
	for _, server := range m.s.MCP.Status() {
		rows = append(rows, editor.Key{Keys: plain.Line(server.Name, 64), Help: plain.Line(string(server.State)+" "+server.Problem, 300)})
	}
	m.list("MCP servers", rows)
	return nil
}

func (m *model) showJobs(string) tea.Cmd {
	var rows []editor.Key
	for _, job := range m.s.Tools.Jobs() {
		state := fmt.Sprintf("%d exit %d", job.ID, job.ExitCode)
		if job.Running {
			state = fmt.Sprintf("%d running", job.ID)
		}
		rows = append(rows, editor.Key{Keys: state, Help: plain.Line(job.Command, 300)})
	}
	m.list("Background jobs", rows)
	return nil
}

func (m *model) list(title string, rows []editor.Key) {
	if len(rows) == 0 {
		m.say(title + ": none.")
	} else {
		m.table(title, rows)
	}
}

func (m *model) copyAnswer(string) tea.Cmd {
	tree := m.s.Tree()
	for _, n := range slices.Backward(tree.Lineage(tree.Head())) {
		if n.Kind == store.KindReply && n.Title != "" {
			body, err := tree.Body(n.ID)
			if m.fail(err) {
				return nil
			}
			text := plain.Visible(body.Text())
			m.say("Copied the last answer.")
			// The terminal's own way works over SSH, and the system's where the terminal has none.
			return tea.Batch(tea.SetClipboard(text), func() tea.Msg { _ = clipboard.WriteAll(text); return nil })
		}
	}
	m.say("There is no answer to copy yet.")
	return nil
}

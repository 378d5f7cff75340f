package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/atotto/clipboard"

	"stet/internal/text/plain"
	"stet/session"
	"stet/session/command"
	"stet/session/jump"
	"stet/store"
	"stet/tui/board"
	"stet/tui/transcript"
	"stet/tui/treeview"
)

// screenCommands is the screen's side of the commands. Its methods run on a command's goroutine, where they read what
// they need, and leave the drawing to an update in the inbox.
type screenCommands struct {
	session *session.Session
	inbox   *Inbox
}

func (s screenCommands) frontend() command.Frontend {
	return command.Frontend{
		Progress: func(p command.Progress) { s.inbox.postUrgent(p) },
		Show:     s.show,
		Watch:    s.watch,
		Handlers: map[string]command.Handler{
			"tree": s.tree, "memory": s.memory, "permissions": s.permissions, "copy": s.copyAnswer, "quit": s.quit,
		},
	}
}

// invocation makes an input of a handler that the screen runs for a key or a choice.
func invocation(name string, timing command.Timing, run command.Handler) command.Invocation {
	return command.Invocation{Command: command.Command{Name: name, Timing: timing, Run: run}}
}

func (s screenCommands) show(out command.Output) {
	tree := s.session.Tree()
	switch out := out.(type) {
	case command.Jumped:
		recap := transcript.LoadRecap(tree, tree.Turn(out.Plan.To))
		s.inbox.apply(func(m *model) tea.Cmd {
			m.display.jumped(out, recap)
			switch {
			case out.Scope == jump.FilesOnly:
			case out.Edit:
				m.composer.offer(out.Plan.Input)
			default:
				m.composer.offer(nil)
			}
			return nil
		})
	case command.Resumed:
		last := transcript.LoadLastTurns(tree, tree.Head())
		name := tree.ID + ", “" + plain.Line(tree.Title(), 36) + "”"
		s.inbox.apply(func(m *model) tea.Cmd {
			m.opening = false
			m.display.resumed(name, last)
			return nil
		})
	case command.Sessions:
		s.inbox.apply(func(m *model) tea.Cmd { s.chooseSession(m, out); return nil })
	case command.Trying:
		s.inbox.apply(func(m *model) tea.Cmd {
			m.display.note(out.Price)
			m.board = &board.Board{Try: out.Try}
			return nil
		})
	case command.Hint:
		s.inbox.apply(func(m *model) tea.Cmd { m.composer.hint = string(out); return nil })
	default:
		s.inbox.apply(func(m *model) tea.Cmd { m.display.show(out); return nil })
	}
}

func (s screenCommands) tree(_ context.Context, c *command.Call) error {
	tree := s.session.Tree()
	if !tree.Saved() {
		c.Show(command.Hint("The tree is empty until the first prompt"))
		return nil
	}
	if err := tree.Refresh(); err != nil {
		return err
	}
	// Pricing a node may ask its model's server the first time, which must not happen while the rows are drawn.
	priced := map[string]bool{"": true}
	for _, n := range tree.Nodes() {
		if !priced[n.Model] {
			priced[n.Model] = true
			s.session.Outlook(n.ID)
		}
	}
	s.inbox.apply(func(m *model) tea.Cmd {
		m.panels.screens = append(m.panels.screens, treeview.New(treeview.Source{
			Tree: tree, Now: time.Now(), Outlook: s.session.Outlook, Diff: s.session.Project().Diff,
			Count: tree.Project().Checkpoints().Count, Relabel: s.session.Relabel, Later: s.later,
			OnPick: func(p treeview.Pick) { m.queue.Submit(command.GoTo(p.Node, p.Before), false) },
			OnOpen: func(title string, nodes []*store.Node) { m.queue.Submit(s.unfold(title, nodes, false), false) },
		}))
		return nil
	})
	return nil
}

// later runs load on a goroutine of its own, and then what it returns on the screen's.
func (s screenCommands) later(load func() (apply func())) {
	go func() {
		apply := load()
		s.inbox.apply(func(*model) tea.Cmd { apply(); return nil })
	}()
}

// unfold pages nodes with nothing left out.
func (s screenCommands) unfold(title string, nodes []*store.Node, atEnd bool) command.Invocation {
	tree := s.session.Tree()
	return invocation("tree", command.Anytime, func(context.Context, *command.Call) error {
		excerpt := transcript.LoadWhole(tree, nodes)
		s.inbox.apply(func(m *model) tea.Cmd {
			m.panels.page(title, func(width int) []string {
				return transcript.Look{Width: width, Theme: m.transcript.Theme, Whole: true}.Excerpt(excerpt)
			}).AtEnd = atEnd
			return nil
		})
		return nil
	})
}

// unfoldedNodes is how far back Ctrl+O goes. The tree opens any earlier turn.
const unfoldedNodes = 200

func (s screenCommands) unfoldBranch() command.Invocation {
	tree := s.session.Tree()
	nodes := tree.Lineage(tree.Head())
	if len(nodes) > unfoldedNodes {
		return s.unfold("The last steps, unfolded; /tree opens earlier ones", nodes[len(nodes)-unfoldedNodes:], true)
	}
	return s.unfold("The conversation, unfolded", nodes, true)
}

func (s screenCommands) copyAnswer(_ context.Context, c *command.Call) error {
	tree := s.session.Tree()
	for _, n := range slices.Backward(tree.Lineage(tree.Head())) {
		if n.Kind != store.KindReply || n.Title == "" {
			continue
		}
		body, err := tree.Body(n.ID)
		if err != nil {
			return err
		}
		text := plain.Visible(body.Text())
		c.Show(command.Note("Copied the last answer."))
		// The terminal's own way works over SSH, and the system's where the terminal has none.
		s.inbox.apply(func(*model) tea.Cmd {
			return tea.Batch(tea.SetClipboard(text), func() tea.Msg { _ = clipboard.WriteAll(text); return nil })
		})
		return nil
	}
	c.Show(command.Note("There is no answer to copy yet."))
	return nil
}

func (s screenCommands) quit(context.Context, *command.Call) error {
	s.inbox.apply((*model).quit)
	return nil
}

package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"stet/session/command"
	"stet/tui/dialog"
	"stet/tui/picker"
)

// reminder is one thing that the model is reminded of.
type reminder struct {
	picker.Item
	add    func(text string) error // nil where the text is a record, which can only be dropped
	remove func() error
}

func (s screenCommands) reminders() (all []reminder, err error) {
	project := s.session.Project()
	items, err := project.Memories()
	for _, item := range items {
		all = append(all, reminder{
			Item: picker.Item{Label: item.Text, Detail: string(item.Scope) + " preference"},
			add: func(text string) error {
				_, err := project.Remember(item.Scope, text)
				return err
			},
			remove: func() error { return project.Forget(item) },
		})
	}
	for i, pin := range s.session.Status().Pins {
		all = append(all, reminder{
			Item:   picker.Item{Label: command.PinArgs(pin), Detail: "pinned on this branch"},
			add:    func(text string) error { return s.session.Pin(command.ParsePin(text)) },
			remove: func() error { return s.session.Unpin(i) },
		})
	}
	for _, recent := range project.RecentSessions() {
		all = append(all, reminder{
			Item: picker.Item{Label: recent.Title, Detail: "recent session"}, remove: func() error { return project.HideSession(recent.ID) },
		})
	}
	return all, err
}

func (s screenCommands) memory(_ context.Context, c *command.Call) error {
	all, err := s.reminders()
	if len(all) == 0 {
		c.Show(command.Note("Nothing is remembered yet. /remember keeps a preference, and /pin a constraint for this branch."))
		return err
	}
	var items []picker.Item
	for _, one := range all {
		items = append(items, one.Item)
	}
	s.inbox.apply(func(m *model) tea.Cmd {
		m.panels.inline = newMenu("Memory (Enter edits)", items, 0, m.transcript.Theme, menuActions{
			choose: func(i int) tea.Cmd { s.editReminder(m, all[i]); return nil },
			remove: func(i int) { m.queue.Submit(s.thenMemory(all[i].remove), false) },
		})
		return nil
	})
	return err
}

// thenMemory makes a change and lists the reminders again.
func (s screenCommands) thenMemory(change func() error) command.Invocation {
	return invocation("memory", command.InTurn, func(ctx context.Context, c *command.Call) error {
		return errors.Join(change(), s.memory(ctx, c))
	})
}

func (s screenCommands) editReminder(m *model, one reminder) {
	if one.add == nil {
		m.display.note("A recent session cannot be reworded. Ctrl+D keeps it from the model.")
		m.queue.Submit(invocation("memory", command.InTurn, s.memory), false)
		return
	}
	reword := func(text string) error {
		if text == "" || text == one.Label {
			return nil
		}
		// The new text goes in first, so that a mistake in it loses nothing.
		if err := one.add(text); err != nil {
			return err
		}
		return one.remove()
	}
	m.panels.inline = &dialog.Dialog{Title: "Edit: " + one.Detail, Choices: []dialog.Choice{{
		Ask: &dialog.Field{Prompt: "›", Value: one.Label},
		Do: func(text string) tea.Cmd {
			m.queue.Submit(s.thenMemory(func() error { return reword(text) }), false)
			return nil
		},
	}}}
}

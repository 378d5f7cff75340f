package tui

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/files/home"
	"stet/session"
	"stet/session/memory"
	"stet/store"
	"stet/tui/dialog"
	"stet/tui/picker"
)

func (m *model) remember(args string) tea.Cmd {
	scope := memory.User
	if text, ok := strings.CutPrefix(args, "--project"); ok {
		scope, args = memory.Project, strings.TrimSpace(text)
	}
	if args == "" {
		m.fail(errors.New("usage: /remember [--project] TEXT"))
	} else if !m.fail(m.s.Memory.Add(scope, m.s.Tools.Redact(args))) {
		m.say("Remembered in " + home.Shorten(m.s.Short(m.s.Memory.Path(scope))) + ".")
	}
	return nil
}

func parsePin(args string) store.Pin {
	text, rule, _ := strings.Cut(args, "--deny")
	rule = strings.Trim(rule, ` ="'`)
	if text = strings.TrimSpace(text); text == "" && rule != "" {
		text = "Do not use " + rule
	}
	return store.Pin{Text: text, Deny: rule}
}

func pinText(pin store.Pin) string {
	if pin.Deny == "" {
		return pin.Text
	}
	return pin.Text + " --deny " + pin.Deny
}

func (m *model) pin(args string) tea.Cmd {
	if pin := parsePin(args); pin.Text == "" {
		m.fail(errors.New("usage: /pin TEXT [--deny RULE]"))
	} else {
		m.fail(m.s.Pin(pin))
	}
	return nil
}

func (m *model) unpin(which string) tea.Cmd {
	pins := m.s.Status().Pins
	drop := func(i int) tea.Cmd {
		m.fail(m.s.Unpin(i))
		return nil
	}
	number, err := strconv.Atoi(which)
	switch {
	case len(pins) == 0:
		m.say("Nothing is pinned.")
	case err == nil:
		return drop(number - 1)
	case which != "":
		return drop(slices.IndexFunc(pins, func(p store.Pin) bool { return strings.Contains(p.Text, which) }))
	case len(pins) == 1:
		return drop(0)
	default:
		var items []picker.Item
		for _, pin := range pins {
			items = append(items, picker.Item{Label: pinText(pin)})
		}
		m.pick("Unpin", items, 0, drop, nil)
	}
	return nil
}

// memento is one thing that the model is reminded of.
type memento struct {
	picker.Item
	add    func(text string) error // nil where the text is a record, which can only be dropped
	remove func() error
}

func (m *model) mementos() (all []memento) {
	items, err := m.s.Memory.All()
	m.fail(err)
	for _, item := range items {
		all = append(all, memento{
			picker.Item{Label: item.Text, Detail: string(item.Scope) + " preference"},
			func(text string) error { return m.s.Memory.Add(item.Scope, text) }, func() error { return m.s.Memory.Remove(item) },
		})
	}
	for i, pin := range m.s.Status().Pins {
		all = append(all, memento{
			picker.Item{Label: pinText(pin), Detail: "pinned on this branch"},
			func(text string) error { return m.s.Pin(parsePin(text)) }, func() error { return m.s.Unpin(i) },
		})
	}
	for _, recent := range m.s.Store.Recent(session.RecentSessions, m.s.Tree().ID) {
		all = append(all, memento{Item: picker.Item{Label: recent.Title, Detail: "recent session"}, remove: func() error { return m.s.Store.Forget(recent.ID) }})
	}
	return all
}

func (m *model) showMemory(string) tea.Cmd {
	all := m.mementos()
	if len(all) == 0 {
		m.say("Nothing is remembered yet. /remember keeps a preference, and /pin a constraint for this branch.")
		return nil
	}
	var items []picker.Item
	for _, one := range all {
		items = append(items, one.Item)
	}
	m.pick("Memory (Enter edits)", items, 0, func(i int) tea.Cmd { return m.editMemento(all[i]) }, func(i int) {
		if !m.fail(all[i].remove()) {
			m.showMemory("")
		}
	})
	return nil
}

func (m *model) editMemento(one memento) tea.Cmd {
	if one.add == nil {
		m.showMemory("")
		m.say("A recent session cannot be reworded. Ctrl+D keeps it from the model.")
		return nil
	}
	m.inline = &dialog.Dialog{Title: "Edit: " + one.Detail, Choices: []dialog.Choice{{
		Ask: &dialog.Field{Prompt: "›", Value: one.Label},
		Do: func(text string) tea.Cmd {
			// The new text goes in first, so that a mistake in it loses nothing.
			if cmp.Or(text, one.Label) != one.Label && !m.fail(one.add(text)) {
				m.fail(one.remove())
			}
			return m.showMemory("")
		},
	}}}
	return nil
}

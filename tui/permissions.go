package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"stet/session"
	"stet/session/command"
	"stet/tools/permit"
	"stet/tui/picker"
)

func (s screenCommands) permissions(_ context.Context, c *command.Call) error {
	rules := s.session.Project().Rules()
	if len(rules) == 0 {
		c.Show(command.Note("There are no rules. Answering \"always\" saves one, and config.toml takes more under [permissions]."))
		return nil
	}
	var items []picker.Item
	for _, rule := range rules {
		detail := [...]string{permit.Allow: "allowed", permit.Ask: "asked about", permit.Deny: "denied"}[rule.Verdict] + " by a settings file"
		if rule.Saved {
			detail = "allowed always"
		}
		items = append(items, picker.Item{Label: rule.Text, Detail: detail})
	}
	s.inbox.apply(func(m *model) tea.Cmd {
		m.panels.inline = newMenu("Permissions", items, 0, m.transcript.Theme, menuActions{
			remove: func(i int) { m.queue.Submit(s.revoke(rules[i]), false) },
		})
		return nil
	})
	return nil
}

func (s screenCommands) revoke(rule session.Rule) command.Invocation {
	return invocation("permissions", command.Anytime, func(_ context.Context, c *command.Call) error {
		err := s.session.Project().Revoke(rule)
		if err == nil {
			c.Show(command.Note("Removed " + rule.Text + "."))
		}
		return err
	})
}

package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
	"stet/tui/dialog"
	"stet/tui/picker"
	"stet/tui/theme"
)

// models are those that can be used, the current one among them.
func (m *model) models() []llm.Model {
	current := m.s.Status().Model
	models := m.opts.Models(current.Provider)
	if !slices.ContainsFunc(models, func(other llm.Model) bool { return other.Ref() == current.Ref() }) {
		models = append(models, current)
	}
	return models
}

func (m *model) chooseModel(ref string) tea.Cmd {
	if ref != "" {
		return m.confirm(m.s.PlanSettings(ref, ""))
	}
	current, models := m.s.Status().Model, m.models()
	items, selected := make([]picker.Item, len(models)), 0
	for i, model := range models {
		if items[i] = (picker.Item{Label: model.Ref(), Detail: report.Model(model)}); model.Ref() == current.Ref() {
			selected = i
		}
	}
	m.pick("Model (or /model PROVIDER/MODEL)", items, selected, func(i int) tea.Cmd { return m.chooseModel(models[i].Ref()) }, nil)
	return nil
}

func (m *model) chooseEffort(level string) tea.Cmd {
	st := m.s.Status()
	switch {
	case level != "":
		return m.confirm(m.s.PlanSettings("", level))
	case len(st.Model.Efforts) == 0:
		m.say("The catalogue lists no efforts for " + st.Model.Ref() + ". /effort LEVEL sends one all the same.")
		return nil
	}
	var items []picker.Item
	for _, effort := range st.Model.Efforts {
		items = append(items, picker.Item{Label: effort})
	}
	m.pick("Effort (now "+cmp.Or(st.Effort, "the model's default")+")", items, max(slices.Index(st.Model.Efforts, st.Effort), 0), func(i int) tea.Cmd { return m.chooseEffort(items[i].Label) }, nil)
	return nil
}

func (m *model) reload(string) tea.Cmd { return m.confirm(m.s.PlanReload()) }

// confirm says what a reset will cost before it is made. One that loses nothing needs no question.
func (m *model) confirm(reset session.Reset, err error) tea.Cmd {
	apply := func(string) tea.Cmd {
		stored := m.s.Tree().Saved()
		switch {
		case m.fail(m.s.Apply(reset)):
		case reset.Appended:
			m.hint = "The model takes that at the tail, so the cache is kept"
		case !stored:
			m.say(reset.Reason)
		}
		return nil
	}
	switch {
	case m.fail(err):
		return nil
	case reset.Reason == "":
		m.say("Nothing would change.")
		return nil
	case reset.Tokens == 0:
		return apply("")
	}
	lines := []string{fmt.Sprintf("The next request sends %s cached tokens afresh.", report.Tokens(reset.Tokens))}
	if reset.Cost != nil && reset.Instead != nil {
		lines[0] += fmt.Sprintf(" That costs %s instead of %s.", report.Dollars(reset.Cost), report.Dollars(reset.Instead))
	}
	if reset.Change != nil && reset.Change.Block == cache.ProjectBlock { // the title says all of any other change
		lines = append(lines, report.Difference(reset.Change)...)
	}
	m.inline = &dialog.Dialog{
		Title:   "Reset the cache? (" + plain.Line(reset.Reason, 200) + ")",
		Body:    func(width int) []string { return theme.Wrap(strings.Join(lines, "\n"), width) },
		Choices: []dialog.Choice{{Key: "y", Label: "Yes", Do: apply}, {Key: "n", Label: "No, keep the cache"}},
	}
	return nil
}

func (m *model) showPermissions(string) tea.Cmd {
	allow, deny := m.s.Policy.Rules()
	saved := m.s.Config.SavedRules()
	var items []picker.Item
	for i, rule := range slices.Concat(allow, deny) {
		detail := "allowed by config.toml"
		if i >= len(allow) {
			detail = "denied by config.toml"
		} else if slices.Contains(saved, rule) {
			detail = "allowed always"
		}
		items = append(items, picker.Item{Label: rule, Detail: detail})
	}
	if len(items) == 0 {
		m.say("There are no rules. Answering \"always\" saves one, and config.toml takes more under [permissions].")
		return nil
	}
	m.pick("Permissions", items, 0, func(int) tea.Cmd { return nil }, func(i int) {
		if rule := items[i].Label; i >= len(allow) || !slices.Contains(saved, rule) {
			m.say(rule + " is in config.toml; remove it there.")
		} else if !m.fail(m.s.Config.RemoveRule(rule)) {
			m.s.Policy.Revoke(rule)
			m.say("Removed " + rule + ".")
		}
	})
	return nil
}

package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/session/report"
	"stet/tui/editor"
	"stet/tui/theme"
)

type command struct {
	name, args, help string
	run              func(m *model, args string) tea.Cmd
	anytime          bool // it does not wait for the work under way to end
}

func commands() []command {
	return []command{
		{"tree", "", "see, price and jump between the branches", (*model).openTree, false},
		{"undo", "", "go back before the last prompt, with the files", (*model).undo, false},
		{"redo", "", "take the last jump back", (*model).redo, false},
		{"retry", "", "send the last prompt again, as a new branch", (*model).retry, false},
		{"branch", "[NAME]", "start a named branch here, or go to one", (*model).branch, false},
		{"label", "NAME", "name this point", (*model).label, false},
		{"diff", "[turn|branch|NAME]", "show what changed in the files", (*model).diff, true},
		{"fork", "", "continue in a copy of this branch", (*model).fork, false},
		{"new", "", "start an empty session", (*model).fresh, false},
		{"resume", "[ID]", "go to another session", (*model).resume, false},
		{"cache", "", "show each request, and why any missed", (*model).showCache, true},
		{"context", "", "show what fills the window", (*model).showContext, true},
		{"compact", "[FOCUS]", "replace the history by a summary", (*model).compact, false},
		{"model", "[NAME]", "change the model", (*model).chooseModel, false},
		{"effort", "[LEVEL]", "change the thinking effort", (*model).chooseEffort, false},
		{"reload", "", "freeze the instructions and skills anew", (*model).reload, false},
		{"btw", "QUESTION", "ask on the side, leaving the conversation as it is", (*model).aside, true},
		{"skills", "", "list the skills", (*model).showSkills, true},
		{"remember", "[--project] TEXT", "keep a preference", (*model).remember, true},
		{"pin", "TEXT [--deny RULE]", "hold this branch to a constraint", (*model).pin, false},
		{"unpin", "[NUMBER]", "drop a pin", (*model).unpin, false},
		{"memory", "", "show and edit preferences, pins and recent history", (*model).showMemory, false},
		{"permissions", "", "show and remove rules", (*model).showPermissions, true},
		{"mcp", "", "show the MCP servers", (*model).showServers, true},
		{"jobs", "", "list the background jobs", (*model).showJobs, true},
		{"copy", "", "copy the last answer", (*model).copyAnswer, true},
		{"help", "", "list the keys and commands", (*model).help, true},
		{"quit", "", "leave", (*model).quit, true},
	}
}

// aliases are the names that other agents have taught people.
var aliases = map[string]string{"exit": "quit", "clear": "new", "rewind": "tree"}

func findCommand(name string) (command, bool) {
	all := commands()
	name = strings.ToLower(name)
	name = cmp.Or(aliases[name], name)
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], true
	}
	return command{}, false
}

func (m *model) completions() (items []editor.Item) {
	for _, c := range commands() {
		items = append(items, editor.Item{Name: c.name, Description: strings.TrimSuffix(c.help+" · "+c.args, " · ")})
	}
	for _, alias := range slices.Sorted(maps.Keys(aliases)) {
		items = append(items, editor.Item{Name: alias, Description: "the same as /" + aliases[alias]})
	}
	for _, skill := range m.s.Skills().All() {
		if _, shadowed := findCommand(skill.Name); !shadowed {
			items = append(items, editor.Item{Name: skill.Name, Description: skill.Description})
		}
	}
	return items
}

// arguments lists what may follow a command.
func (m *model) arguments(command string) (items []editor.Item) {
	switch command {
	case "model":
		for _, model := range m.models() {
			items = append(items, editor.Item{Name: model.Ref(), Description: report.Model(model)})
		}
	case "effort":
		for _, effort := range m.s.Status().Model.Efforts {
			items = append(items, editor.Item{Name: effort})
		}
	case "diff":
		items = []editor.Item{{Name: "turn"}, {Name: "branch"}}
		fallthrough
	case "branch":
		for _, name := range m.s.Tree().Names() {
			items = append(items, editor.Item{Name: name.Text, Description: m.s.Tree().Node(name.Node).Title})
		}
	}
	return items
}

// Help lists the keys, and the commands in the same form.
func Help() (keyList, commandList []editor.Key) {
	for _, c := range commands() {
		commandList = append(commandList, editor.Key{Keys: strings.TrimSpace("/" + c.name + " " + c.args), Help: c.help})
	}
	return append(keys(), editor.Keys()...), commandList
}

func (m *model) help(string) tea.Cmd {
	keyList, commandList := Help()
	m.table("Keys", keyList)
	m.table("Commands", commandList)
	return nil
}

// table prints names beside their descriptions. Both must be safe to print.
func (m *model) table(title string, rows []editor.Key) {
	t, column := m.theme(), 0
	for _, row := range rows {
		column = max(column, min(theme.Width(row.Keys), m.transcript.Width/3))
	}
	lines := []string{t.Heading(title)}
	for _, row := range rows {
		lead := fmt.Sprintf("  %s  ", theme.Pad(t.Accent(row.Keys), column))
		if theme.Width(row.Keys) > column {
			lines, lead = append(lines, strings.TrimRight(lead, " ")), strings.Repeat(" ", column+4)
		}
		for _, line := range theme.Wrap(row.Help, m.transcript.Width-column-4) {
			lines, lead = append(lines, lead+line), strings.Repeat(" ", column+4)
		}
	}
	m.transcript.Print(lines...)
}

package command

import (
	"maps"
	"slices"
	"strings"

	"stet/internal/text/plain"
	"stet/session"
	"stet/tools/mcp"
)

// Names lists all that may follow a slash: the commands, their aliases, the skills that no command hides, and the
// prompts that MCP servers have listed. It does no I/O.
func Names(project session.Project) (rows []Row) {
	for _, c := range Table() {
		if !givesWay(project, c.Name) {
			rows = append(rows, Row{c.Name, strings.TrimSuffix(c.Help+" · "+c.Args, " · ")})
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(aliases)) {
		rows = append(rows, Row{alias, "the same as /" + aliases[alias]})
	}
	for _, skill := range project.KnownSkills().All() {
		if _, taken := Meant(project, skill.Name); !taken && !skill.ModelOnly && rows[len(rows)-1].Name != skill.Name {
			rows = append(rows, row(skill.Name, strings.TrimSuffix(plain.Line(skill.Description, 200)+" · "+skill.Hint, " · ")))
		}
	}
	return append(rows, promptRows("", project.KnownPrompts())...)
}

// givesWay reports whether a command leaves its name to a skill. It does no I/O.
func givesWay(project session.Project, name string) bool {
	skill, exists := project.KnownSkills().Get(name)
	return exists && !skill.ModelOnly && slices.Contains(commonNames, name)
}

func promptRows(prefix string, prompts []mcp.Prompt) (rows []Row) {
	for _, prompt := range prompts {
		rows = append(rows, row(prefix+prompt.Command, strings.Trim(prompt.Description+" · "+prompt.Hint, " ·")))
	}
	return rows
}

// Arguments lists what may follow a command. It may ask a server.
func Arguments(s *session.Session, name string) (rows []Row) {
	switch name {
	case "model":
		return modelRows(s.Project().Models())
	case "mcp":
		return serverRows(s.Project())
	case "effort":
		return effortRows(s.Status().Model.Efforts)
	case "diff":
		rows = []Row{{Name: "turn"}, {Name: "branch"}}
		fallthrough
	case "branch":
		tree := s.Tree()
		for _, n := range tree.Names() {
			rows = append(rows, row(n.Text, tree.Node(n.Node).Title))
		}
	}
	return rows
}

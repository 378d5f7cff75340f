package doctor

import (
	"strings"

	"stet/internal/files/home"
	"stet/session/workspace"
)

// otherAgents lists, file by file, what is in use and what is left aside.
func otherAgents(w *workspace.Workspace) (findings []Finding) {
	if !w.Config.OtherAgents {
		return []Finding{{OK, "found", "other agents' files are not read, since other_agents is false"}}
	}
	var unused []Finding
	for _, list := range w.Found().ByPath() {
		name := home.Shorten(w.Copy.Short(list[0].Path))
		if used := list.Used(); used != "" {
			findings = append(findings, Finding{OK, "found", name + ": " + used})
		}
		if skipped := list.Skipped(); len(skipped) > 0 {
			unused = append(unused, Finding{Warned, "left aside", name + "\n" + w.Copy.Tools.Redact(strings.Join(skipped, "\n"))})
		}
	}
	return append(findings, unused...)
}

// hooks lists those in force.
func hooks(w *workspace.Workspace) []Finding {
	var lines []string
	for _, hook := range w.Config.Hooks {
		lines = append(lines, w.Copy.Tools.Redact(hook.String()))
	}
	if lines == nil {
		return nil
	}
	return []Finding{{OK, "hooks", strings.Join(lines, "\n")}}
}

package session

import (
	_ "embed" // the system text
	"strings"

	"stet/internal/llm"
	"stet/session/notice"
	"stet/session/workspace"
	"stet/store"
	"stet/tools"
)

//go:embed system.md
var system string

// freeze makes the prefix that a session keeps until a declared reset.
func freeze(w *workspace.Workspace, settings llm.Settings) *llm.Prefix {
	return &llm.Prefix{Tools: tools.Schemas(), System: strings.TrimSpace(system), Project: projectBlock(w), Settings: settings}
}

// projectBlock is the skills and the instructions, as they were last found.
func projectBlock(w *workspace.Workspace) string {
	return w.Copy.Tools.RedactAtStart(notice.Defuse(w.Guidance().Text()))
}

// frozenAt is the node whose prefix is in force at id.
func frozenAt(tree *store.Tree, id store.ID) *store.Node {
	return tree.Above(id, func(n *store.Node) bool { return n.Model != "" })[0]
}

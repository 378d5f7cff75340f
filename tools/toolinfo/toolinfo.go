// Package toolinfo names the tools, and says what other packages need to know of each.
package toolinfo

// The tools' names, as the model calls them.
const (
	Ask         = "ask"
	Bash        = "bash"
	Edit        = "edit"
	Fetch       = "fetch"
	Glob        = "glob"
	Grep        = "grep"
	InvokeSkill = "invoke_skill"
	Job         = "job"
	MCP         = "mcp"
	Read        = "read"
	Recall      = "recall"
	Todo        = "todo"
	Write       = "write"
)

// Traits describe a tool. A name that is no tool's has none.
type Traits struct {
	Exists         bool
	ReadsFiles     bool
	EditsFiles     bool // it changes one named file, and its result has the diff
	Concurrent     bool // any call of it may run beside its neighbours
	MayRunCommands bool // itself or through a sub-agent
	ShowsOutput    bool // the person sees the end of its result
}

// Of gives the traits of the tool with a name.
func Of(name string) Traits {
	switch name {
	case Bash:
		return Traits{Exists: true, MayRunCommands: true, ShowsOutput: true}
	case Edit, Write:
		return Traits{Exists: true, EditsFiles: true}
	case Glob, Grep, Read:
		return Traits{Exists: true, ReadsFiles: true, Concurrent: true}
	case Fetch, Recall:
		return Traits{Exists: true, Concurrent: true}
	case InvokeSkill:
		return Traits{Exists: true, Concurrent: true, MayRunCommands: true}
	case Ask, Job:
		return Traits{Exists: true, ShowsOutput: true}
	case MCP, Todo:
		return Traits{Exists: true}
	}
	return Traits{}
}

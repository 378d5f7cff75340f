// Package skills finds the skills, slash commands and agents of a project, its user and their plugins.
package skills

import "stet/internal/config/claude"

// Kind is the sort of file that a Skill comes from.
type Kind int

// The kinds.
const (
	General Kind = iota // a SKILL.md: it guides the conversation, or runs as a sub-agent
	Command             // only the person runs it
	Agent               // it only runs as a sub-agent
)

func (k Kind) String() string { return [...]string{"skill", "command", "agent"}[k] }

// Skill is a set of instructions for the conversation or for a sub-agent.
type Skill struct {
	Name, Description, Body string
	Kind                    Kind
	Dir                     string         // real; only a SKILL.md has one
	Plugin                  *claude.Plugin // that it came with, if any
	FromProject             bool
	UserOnly                bool     // the model is not told of it
	ModelOnly               bool     // it is not offered after a slash
	Hint                    string   // what may follow its name
	Arguments               []string // names for the first arguments

	// The rest is for its sub-agent.
	Tools, Denied []string // tool names and rules that limit it; empty for no limit
	ReadOnly      bool
	Fork          bool     // starts from the parent's whole history
	Model         string   // as written; empty for the parent's
	MaxSteps      int      // zero for the usual limit
	Preload       []string // skills whose instructions it starts with
}

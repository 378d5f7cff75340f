// Package command is what every front end does with the person's input: it tells prompts from commands, runs them in
// order, and holds the commands that need no screen.
package command

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Command is a row of the table.
type Command struct {
	Name, Args, Help string
	Timing           Timing
	Run              Handler // nil for one that is about the screen, which a front end may supply
}

// Handler carries out a command, on a goroutine of its own.
type Handler func(ctx context.Context, c *Call) error

// Timing says when a command runs.
type Timing int

// The timings.
const (
	InTurn  Timing = iota // after the work under way, and in a moment
	Lengthy               // likewise, but it waits for the model
	Anytime               // at once, beside the work under way
)

// Table lists the commands, in the order of the help.
func Table() []Command {
	return []Command{
		{"tree", "", "see, price and jump between the branches", InTurn, nil},
		{"undo", "", "go back before the last prompt, with the files", InTurn, undo},
		{"redo", "", "take the last jump back", InTurn, redo},
		{"retry", "", "send the last prompt again, as a new branch", InTurn, retry},
		{"try", "[N] [--check COMMAND] PROMPT", "make several attempts side by side, and keep one", Lengthy, tryPrompt},
		{"bring", "[NODE]", "add a summary of the branch that you left", Lengthy, bring},
		{"branch", "[NAME]", "start a named branch here, or go to one", InTurn, branch},
		{"label", "NAME", "name this point", InTurn, label},
		{"diff", "[turn|branch|NAME]", "show what changed in the files", Anytime, diff},
		{"fork", "", "continue in a copy of this branch", InTurn, fork},
		{"new", "", "start an empty session", InTurn, newSession},
		{"resume", "[WORDS]", "search the other sessions, and go to one", InTurn, resume},
		{"rename", "[TITLE]", "give this session a title", Anytime, rename},
		{"plan", "[PROMPT]", "switch to plan mode", InTurn, plan},
		{"cost", "", "show what the turn, the session and the day have cost", Anytime, showCost},
		{"cache", "", "show what the cache lost, why, and each request", Anytime, showCache},
		{"context", "", "show what fills the window", Anytime, showContext},
		{"compact", "[FOCUS]", "replace the history by a summary", Lengthy, compact},
		{"model", "[NAME]", "change the model", InTurn, model},
		{"effort", "[LEVEL]", "change the thinking effort", InTurn, effort},
		{"reload", "", "freeze the instructions and skills anew", InTurn, reload},
		{"btw", "QUESTION", "ask on the side, leaving the conversation as it is", Anytime, sideQuestion},
		{"skills", "", "list the skills", Anytime, showSkills},
		{"remember", "[--project] TEXT", "keep a preference", Anytime, remember},
		{"pin", "TEXT [--deny RULE]", "hold this branch to a constraint", InTurn, pin},
		{"unpin", "[NUMBER]", "drop a pin", InTurn, unpin},
		{"memory", "", "show and edit preferences, pins and recent history", InTurn, nil},
		{"permissions", "", "show and remove rules", Anytime, nil},
		{"mcp", "[SERVER]", "show the MCP servers and their tools, or one in full", Anytime, showServers},
		{"jobs", "[N|stop N|fg N]", "follow the background jobs, stop one, or type into one", Anytime, jobs},
		{"agents", "[N]", "follow the sub-agents' steps", Anytime, agents},
		{"status", "", "show the session, the model and the mode", Anytime, showStatus},
		{"config", "", "show the settings, and where to change them", Anytime, showConfig},
		{"copy", "", "copy the last answer", Anytime, nil},
		{"help", "", "list the keys and commands", Anytime, nil},
		{"quit", "", "leave", Anytime, nil},
	}
}

// aliases are the names that other agents have taught people.
var aliases = map[string]string{"exit": "quit", "clear": "new", "rewind": "tree"}

// commonNames are those that people have often given a skill of their own, which then keeps its name.
var commonNames = []string{"agents", "bring", "config", "cost", "plan", "rename", "status", "try"}

// Find looks a command up by its name or an alias, in any letter case.
func Find(name string) (Command, bool) {
	all := Table()
	name = strings.ToLower(name)
	name = cmp.Or(aliases[name], name)
	if i := slices.IndexFunc(all, func(c Command) bool { return c.Name == name }); i >= 0 {
		return all[i], true
	}
	return Command{}, false
}

// Usage is the command as the help writes it.
func (c Command) Usage() string { return strings.TrimSpace("/" + c.Name + " " + c.Args) }

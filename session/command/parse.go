package command

import (
	"strings"

	"stet/session/input"
)

// Invocation is a command with its arguments.
type Invocation struct {
	Command Command
	Args    string
}

// Line is the invocation as it is typed.
func (i Invocation) Line() string { return strings.TrimSpace("/" + i.Command.Name + " " + i.Args) }

// UsageError is input that cannot be carried out as it was given.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Parse understands a line that the person typed at the prompt. If it is a prompt, piped goes with it.
func Parse(typed, piped string) input.Input {
	if command, ok := strings.CutPrefix(typed, "!"); ok && strings.TrimSpace(command) != "" {
		return input.Shell{Command: strings.TrimSpace(command)}
	}
	if invocation, ok := invocationIn(typed); ok {
		return invocation
	}
	return input.NewPrompt(typed, piped)
}

// ParseArgument understands the prompt of a command line. That is never a shell line, since scripts pass on other
// people's text, which may well start with a Markdown image.
func ParseArgument(typed, piped string) (input.Input, error) {
	invocation, ok := invocationIn(typed)
	switch {
	case !ok:
		p := input.NewPrompt(typed, piped)
		p.AtStart = true
		return p, nil
	case strings.TrimSpace(piped) != "":
		return nil, UsageError("/" + invocation.Command.Name + " takes no piped text; a space before the slash sends it as a prompt")
	}
	return invocation, nil
}

func invocationIn(typed string) (Invocation, bool) {
	name, args := input.SplitCommand(typed)
	command, ok := Find(name)
	return Invocation{command, args}, ok
}

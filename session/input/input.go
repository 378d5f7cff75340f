// Package input holds what the person enters, as typed values. Text is interpreted once, when a value is made, and
// only what was typed is: piped text is data.
package input

import (
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/store"
)

// Input is a Prompt, a Shell line or a command.
type Input interface {
	// Line is the text that, typed again, gives the same input.
	Line() string
}

// Shell is a command that the person runs themselves.
type Shell struct{ Command string }

// Line puts the ! back.
func (s Shell) Line() string { return "!" + s.Command }

// Prompt is a message for the model.
type Prompt struct {
	Typed, Piped     string
	Skill, SkillArgs string       // Typed starts with /Skill; whether there is such a skill shows when it is sent
	Attachments      []Attachment // likewise for whether each is a file
	Images           []llm.Image  // pasted, and already scaled for the model
	Filled           *Filled      // by the session
	// TitledByTyped is set where Piped holds attachments, which would make a poor title.
	TitledByTyped bool
	// AtStart is set for a prompt from the command line, for which the skills and instructions have just been read.
	AtStart bool
}

// Filled is what a prompt's skill and MCP servers have given. It is kept, since to get it again would run commands again.
type Filled struct {
	Parts     []string
	Images    []llm.Image
	Skill     bool     // the prompt did name a skill, or a server's prompt
	Resources []string // the attachments that were a server's
}

// MaxSize is the most bytes that a prompt may have, attachments included.
const MaxSize = 8 << 20

// NewPrompt finds the skill and the files that typed names.
func NewPrompt(typed, piped string) Prompt {
	p := Prompt{Typed: typed, Piped: piped, Attachments: attachmentsIn(typed)}
	p.Skill, p.SkillArgs = SplitCommand(typed)
	return p
}

// Empty reports whether the prompt says nothing.
func (p Prompt) Empty() bool {
	return strings.TrimSpace(p.Typed) == "" && strings.TrimSpace(p.Piped) == ""
}

// Line leaves out the piped text. A space goes before a prompt that would otherwise pass for a command.
func (p Prompt) Line() string {
	name, _ := SplitCommand(p.Typed)
	if strings.HasPrefix(p.Typed, "!") || name != p.Skill {
		return " " + p.Typed
	}
	return p.Typed
}

// Stored gives back the input of a node that opens a turn. It expands no more than was expanded the first time.
func Stored(body *store.Body) Input {
	if body.Entry == nil {
		return Shell{body.Command}
	}
	p := NewPrompt(body.Entry.Typed, body.Piped())
	p.Images = body.Pasted()
	if body.Entry.Skill == "" {
		p.Skill, p.SkillArgs = "", ""
	}
	p.Attachments = slices.DeleteFunc(p.Attachments, func(a Attachment) bool { return !slices.Contains(body.Entry.Attached, a.Name) })
	return p
}

// SplitCommand parts "/name arguments". The name is empty for other text, such as a path.
func SplitCommand(text string) (name, args string) {
	name, ok := strings.CutPrefix(text, "/")
	if end := strings.IndexAny(name, " \t\n"); end >= 0 {
		name, args = name[:end], strings.TrimSpace(name[end:])
	}
	if !ok || name == "" || strings.ContainsAny(name, "/.") {
		return "", ""
	}
	return name, args
}

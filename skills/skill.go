// Package skills finds the skills and slash commands of a project and its user, in the Agent Skills format.
package skills

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"stet/internal/text/plain"
)

// Skill is a set of instructions that a sub-agent or a slash command runs.
type Skill struct {
	Name, Description, Body string
	Dir                     string   // real; empty for built-in skills and commands
	Tools                   []string // tool names and rules that limit it; empty for no limit
	ReadOnly                bool
	Fork                    bool   // starts from the parent's whole history
	Model                   string // as written; empty for the parent's
	FromProject             bool
	UserOnly                bool // a slash command that the model is not told of
}

var (
	// A sum such as $10 or $1.50 is matched whole, so that it is not taken for $1.
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$(ARGUMENTS\[\d\]|ARGUMENTS\b|\{ARGUMENTS\}|\{CLAUDE_SKILL_DIR\}|[1-9]([.,]?\d)*)`)
	})
	word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`) })
)

// Prompt is the skill's text for a task. Unless the body takes in all the arguments they follow it, so none is lost.
func (s Skill) Prompt(args string) string {
	args = strings.TrimSpace(args)
	words := word().FindAllStringSubmatch(args, 11)
	taken, whole := make([]bool, len(words)), false
	nth := func(i byte, missing string) string {
		if int(i) >= len(words) {
			return missing
		}
		taken[i] = true
		return strings.Join(words[i][1:], "")
	}
	parts := []string{placeholder().ReplaceAllStringFunc(s.Body, func(found string) string {
		switch {
		case found == "$ARGUMENTS" || found == "${ARGUMENTS}":
			whole = true
			return args
		case strings.HasSuffix(found, "]"):
			return nth(found[len(found)-2]-'0', "")
		case len(found) == 2:
			return nth(found[1]-'1', found) // with no such argument it may be awk's or a shell's
		case found == "${CLAUDE_SKILL_DIR}" && s.Dir != "":
			return s.Dir
		}
		return found
	})}
	if files, _ := os.ReadDir(s.Dir); len(files) > 1 {
		parts = append(parts, "This skill's files are in "+s.Dir)
	}
	if !whole && slices.Contains(taken, false) {
		parts = append(parts, "Task: "+args)
	}
	return plain.Valid(strings.Join(parts, "\n\n"))
}

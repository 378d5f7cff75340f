package skills

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"stet/internal/text/plain"
	"stet/skills/frontmatter"
)

const (
	maxName        = 64
	maxDescription = 1024 // characters, as the format allows
)

type mistake = frontmatter.Mistake

// unsupported says, by its key, why a field that matters in Claude Code does nothing here.
func unsupported(key string) string {
	switch key {
	case "hooks":
		return "hooks are read from settings and plugins only"
	case "mcpservers":
		return "a sub-agent has the session's MCP servers"
	case "context":
		return "it runs as a sub-agent only when the model gives it a task"
	case "memory":
		return "sub-agents keep no memory of their own"
	case "isolation":
		return "sub-agents work in the project's own folder"
	case "background":
		return "the parent waits for its sub-agents"
	case "effort":
		return "another effort would miss the cache that a sub-agent shares with its parent"
	}
	return ""
}

// reader is what is known of a file before it is read.
type reader struct {
	name      string // unless it says otherwise
	kind      Kind
	variables []string // for its rules: each, and then its value
	servers   []string
}

// parsed is what a file gave. One that is usable may still have mistakes.
type parsed struct {
	Skill
	reader
	usable    bool
	described bool // by its front matter
	mistakes  []mistake
	ignored   []frontmatter.Field
}

func (r reader) parse(text string) (p parsed) {
	fields, body, broken := frontmatter.Split(text)
	if broken != nil {
		return parsed{mistakes: []mistake{*broken}}
	}
	p.reader, p.Kind, p.Name, p.Body = r, r.kind, slug(r.name), strings.TrimSpace(body)
	modelLine := 0
	for _, f := range fields {
		if r.kind == Command && !slices.Contains([]string{"description", "argumenthint", "arguments", "hooks"}, f.Key) {
			continue // it never runs as a sub-agent
		}
		if err := p.set(f); err != nil {
			return parsed{mistakes: []mistake{{Line: f.Line, Reason: fmt.Sprintf("%s %v", f.Written, err)}}}
		}
		if f.Key == "model" {
			modelLine = f.Line
		}
	}
	if p.Fork && p.Model != "" {
		p.Model = ""
		p.mistakes = append(p.mistakes, mistake{Line: modelLine, Reason: "model is ignored, since a fork reads the cache of its parent's model"})
	}
	p.Body = cmp.Or(p.Body, p.Description)
	if p.Body == "" {
		return parsed{mistakes: []mistake{{Line: 1, Reason: "has neither a description nor instructions"}}}
	}
	p.described = p.Description != ""
	first, _, _ := strings.Cut(strings.TrimLeft(p.Body, "# \n"), "\n")
	p.Description, p.usable = plain.Line(cmp.Or(p.Description, first), maxDescription), true
	return p
}

func (p *parsed) set(f frontmatter.Field) (err error) {
	var value string
	var yes bool
	switch f.Key {
	case "name":
		// A title such as "PDF tools" cannot follow a slash, so the folder's name stands.
		value, err = f.Text()
		if value != "" && slug(value) == strings.ToLower(value) {
			p.Name = slug(value)
		}
	case "description":
		value, err = f.Text()
		p.Description = strings.TrimSpace(value + " " + p.Description)
	case "whentouse":
		value, err = f.Text()
		p.Description = strings.TrimSpace(p.Description + " " + value)
	case "argumenthint":
		p.Hint = plain.Line(f.Raw(), 100)
	case "arguments":
		p.Arguments, _ = f.Entries(", \n") // other tools give this key other shapes
	case "model":
		p.Model, err = f.Text()
		if strings.EqualFold(p.Model, "inherit") {
			p.Model = ""
		}
	case "allowedtools", "tools":
		p.Tools, err = p.rules(f, false)
	case "disallowedtools":
		p.Denied, err = p.rules(f, true)
	case "agent", "permissionmode":
		value, err = f.Text()
		p.ReadOnly = p.ReadOnly || strings.EqualFold(value, "explore") || strings.EqualFold(value, "plan")
	case "readonly":
		yes, err = f.Flag()
		p.ReadOnly = p.ReadOnly || yes
	case "fork":
		p.Fork, err = f.Flag()
	case "disablemodelinvocation":
		p.UserOnly, err = f.Flag()
	case "userinvocable":
		yes, err = f.Flag()
		p.ModelOnly = !yes && f.Raw() != ""
	case "skills":
		p.Preload, err = f.Entries(", \n")
	case "maxturns":
		p.MaxSteps, err = positive(f)
	default:
		if unsupported(f.Key) != "" {
			p.ignored = append(p.ignored, f)
		}
	}
	return err
}

func positive(f frontmatter.Field) (int, error) {
	value, err := f.Text()
	if value == "" {
		return 0, err
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 {
		return 0, errors.New("must be a whole number above 0")
	}
	return n, nil
}

// slug makes a name that can follow a slash.
func slug(name string) string {
	runes := []rune(strings.ToLower(name))
	for i, r := range runes {
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("_.:", r) {
			runes[i] = '-'
		}
	}
	return string(runes[:min(len(runes), maxName)])
}

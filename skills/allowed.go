package skills

import (
	"fmt"
	"slices"
	"strings"

	"stet/skills/frontmatter"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// rules turns a list of tools, in stet's names or Claude Code's, into rules. Tools that stet lacks are dropped.
func (p *parsed) rules(f frontmatter.Field, deny bool) (rules []string, err error) {
	entries, err := f.Entries(", \t\n")
	if entries == nil || !deny && slices.Contains(entries, "*") {
		return nil, err
	}
	for _, entry := range entries {
		for _, rule := range translate(entry) {
			err := permit.CheckRule(rule)
			switch {
			case err != nil && deny:
				return nil, fmt.Errorf("cannot be kept to: %w", err)
			case err != nil:
				p.mistakes = append(p.mistakes, mistake{Line: f.Line, Reason: err.Error()})
			case !slices.Contains(rules, rule):
				rules = append(rules, rule)
			}
		}
	}
	if rules == nil && !deny {
		return []string{toolinfo.Todo}, nil // no rules would mean no limit
	}
	return rules, nil
}

func translate(entry string) []string {
	if rest, ok := strings.CutPrefix(entry, "mcp__"); ok {
		if !strings.Contains(rest, "__") {
			rest += "__*"
		}
		return []string{"mcp(" + strings.Replace(rest, "__", "/", 1) + ")"}
	}
	name, pattern, hasPattern := strings.Cut(entry, "(")
	tool := toolinfo.Meant(strings.TrimSpace(name))
	switch {
	case strings.EqualFold(tool, "ls"):
		tool = toolinfo.Glob
	case tool == toolinfo.Fetch:
		pattern = strings.TrimPrefix(pattern, "domain:")
	}
	if !toolinfo.Of(tool).Exists {
		return nil
	}
	if !hasPattern || pattern == "*)" {
		return []string{tool}
	}
	if tool != toolinfo.Bash {
		return []string{tool + "(" + pattern}
	}
	// Bash(git add:*, git commit:*) is two rules, and :* is the older way to write " *".
	pattern = strings.ReplaceAll(pattern, ":*,", ":*)\n")
	var rules []string
	for part := range strings.SplitSeq(pattern, "\n") {
		if command, ok := strings.CutSuffix(part, ":*)"); ok {
			part = command + " *)"
		}
		rules = append(rules, "bash("+strings.TrimSpace(part))
	}
	return rules
}

package skills

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/config/claude"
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
		for _, rule := range p.translate(entry, deny) {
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

// translate gives nothing for a tool that stet lacks.
func (r reader) translate(entry string, deny bool) (rules []string) {
	if strings.Contains(entry, "${") {
		entry = strings.NewReplacer(r.variables...).Replace(entry)
	}
	name, pattern, hasPattern := strings.Cut(entry, "(")
	name = strings.TrimSpace(name)
	tool := toolinfo.Meant(name)
	switch {
	case strings.EqualFold(name, "ls"):
		return []string{toolinfo.Glob}
	case toolinfo.SearchesWeb(name):
		return []string{toolinfo.WebSearch}
	case !toolinfo.Of(tool).Exists:
		return nil
	case !hasPattern && tool != toolinfo.MCP || pattern == "*)":
		return []string{tool}
	case !hasPattern:
		if translated, err := (claude.Rules{Servers: r.servers}).Translate(name); err == nil {
			return translated
		}
		return []string{tool}
	}
	// Bash(git add:*, git commit:*) is two rules, and so is Agent(a, b).
	pattern = strings.ReplaceAll(pattern, ":*,", ":*)\n")
	if tool == toolinfo.InvokeSkill {
		pattern = strings.ReplaceAll(pattern, ",", ")\n")
	}
	for part := range strings.SplitSeq(pattern, "\n") {
		part = "(" + strings.TrimSpace(part)
		translated, err := claude.Rules{Restrict: deny}.Translate(name + part)
		if err != nil || name == tool && tool != toolinfo.Bash {
			translated = []string{tool + part} // in stet's own words
		}
		rules = append(rules, translated...)
	}
	return rules
}

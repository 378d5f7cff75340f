package skills

import (
	"slices"
	"strings"

	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// toolRules turns allowed-tools, in stet's names or Claude Code's, into rules. Tools that stet lacks are dropped.
func toolRules(written []string) (rules, refused []string) {
	// A flow list splits Bash(a, b) at its comma, so the entries are joined and split afresh.
	for _, entry := range splitEntries(strings.Join(written, ",")) {
		if entry == "*" {
			return nil, nil
		}
		for _, rule := range translate(entry) {
			if err := permit.CheckRule(rule); err != nil {
				refused = append(refused, err.Error())
			} else if !slices.Contains(rules, rule) {
				rules = append(rules, rule)
			}
		}
	}
	if rules == nil {
		return []string{toolinfo.Todo}, refused // no rules would mean no limit
	}
	return rules, refused
}

// splitEntries splits at commas and spaces outside brackets.
func splitEntries(text string) (entries []string) {
	depth, start := 0, 0
	for i, r := range text + " " {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth = max(depth-1, 0)
		case i == len(text), depth == 0 && strings.ContainsRune(", \t\n", r) && !strings.HasPrefix(text[i:], " ("):
			if entry := strings.Trim(text[start:i], `"'`); entry != "" {
				entries = append(entries, entry)
			}
			start = i + 1
		}
	}
	return entries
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

package permit

import (
	"fmt"
	"slices"
	"strings"
)

// uncovered asks about the parts of a command that rules do not allow.
func (t *trial) uncovered(s *script, f footprint, rules []*rule) (d Decision) {
	switch {
	case t.matching(rules, func(r *rule) bool { return r.pattern == "" || r.pattern == wildcard }) != nil:
		return d
	case s.opaque != "":
		return question("the command cannot be judged, because " + s.opaque)
	case s.intricate:
		return question("no rule can vouch for a command with functions, arithmetic or the like")
	case f.writesUnknown:
		return question("the command writes to a file that is known only when it runs")
	}
	var parts []string
	unlisted := 0
	add := func(part string, always []string) {
		if len(parts) > maxParts {
			unlisted++
		} else {
			parts, d = append(parts, part), d.and(question("", always...))
		}
	}
	for _, c := range s.calls {
		staysInside := len(c.env) == 0 && c.words[0].text == "cd" && len(s.calls) > 1 && !f.strays
		if !c.wraps && !staysInside && t.matching(rules, func(r *rule) bool { return r.matchesWords(c.all()) }) == nil {
			add(c.brief(), c.narrowRule())
		}
	}
	for _, at := range f.redirected {
		if !t.ruled(rules, "", Write, at.real) {
			add("writing "+t.show(at.real), t.fileRule(Write, at.real, false))
		}
	}
	if len(parts) > maxParts {
		d.Always = nil // too many to review
	}
	if len(parts) > 0 {
		d.Reason = "no rule allows " + strings.Join(slices.Compact(parts), ", ")
	}
	if unlisted > 0 {
		d.Reason += fmt.Sprintf(" and %d more", unlisted)
	}
	return d
}

const maxParts = 6

// narrowRule covers a call and its near kin: any arguments for a plain reader or a known subcommand, else only these.
func (c call) narrowRule() []string {
	keep := 0
	switch name := c.name(); {
	case oneOf(name, alwaysReading), oneOf(name, "pytest jest vitest tsc eslint mypy gofmt"):
		keep = 1
	case len(c.words) > 2 && oneOf(name, "npm pnpm yarn") && c.words[1].text == "run":
		keep = 3
	case len(c.words) > 1 && oneOf(name, "git go cargo npm pnpm yarn dotnet mvn gradle gradlew") &&
		oneOf(c.words[1].text, "status diff log show blame add commit test build vet check clippy fmt lint list doc"):
		keep = 2
	}
	head := call{env: c.env, words: c.words[:keep]}
	if keep == 0 || head.exactRule() == nil || strings.HasPrefix(c.words[keep-1].text, "-") {
		return c.exactRule()
	}
	return []string{"bash(" + head.String() + " *)"}
}

// exactRule is the rule for this call alone, if its words are all known.
func (c call) exactRule() []string {
	text := "bash(" + c.String() + ")"
	if r, err := parseRule(text, "/"); err != nil || !c.known() || r.pattern != canonical(c.all()) {
		return nil
	}
	return []string{text}
}

package permit

import (
	"slices"
	"strings"

	"stet/tools/toolinfo"
)

// line is not a tool: its rules deny or ask about a command line by its text, pipes and redirections included.
const line = "line"

// matchesLine looks at the whole text, and at each of the commands that follow one another in it.
func (r *rule) matchesLine(text string) bool {
	if r.tool != line {
		return false
	}
	parts := strings.Split(strings.NewReplacer("&&", "\n", "||", "\n", ";", "\n").Replace(text), "\n")
	return slices.ContainsFunc(append(parts, text), func(part string) bool { return wildMatch(r.pattern, evenlySpaced(part)) })
}

// evenlySpaced makes the spaces between words and around pipes and redirections of no account.
func evenlySpaced(text string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("|", " | ", ">", " > ", "<", " < ").Replace(text)), " ")
}

// Matches reports whether a rule, read as one that denies, is or may be about an action.
func (p *Policy) Matches(text string, a Action) bool {
	t := trial{state: p.current.Load(), Action: a}
	r, err := t.rule(text)
	return err == nil && t.restricting([]*rule{r}) != nil
}

// restricting finds the first of rules that is or may be about the action. It reads them as widely as deny rules.
func (t *trial) restricting(rules []*rule) *rule {
	if len(rules) == 0 {
		return nil
	}
	switch t.Kind {
	case Read, Write:
		at := t.locate(t.root, t.Target)
		return first(rules, func(r *rule) bool { return r.kind == t.Kind && r.covers(t.Tool, t.Kind) && r.forbidsPath(at) })
	case Command:
		s := parseScript(t.Target)
		f := t.footprint(s)
		return first(rules, func(r *rule) bool {
			denying, _ := t.deniedCommand([]*rule{r}, s, f)
			return denying != nil || r.covers(t.Tool, Command) && r.doubt(s) != ""
		})
	case Fetch:
		name, port := hostAndPort(t.Target)
		return t.matching(rules, func(r *rule) bool { return r.matchesHost(name, port) })
	case Connect:
		target := connectTarget(t.Target)
		return t.matching(rules, func(r *rule) bool { return r.matchesName(target) })
	}
	return t.matching(rules, func(r *rule) bool { return r.matchesName(t.Target) })
}

// ownKind reports whether the action is what its tool is for, and not something that a command does on the way.
func (a Action) ownKind() bool {
	if a.Tool == toolinfo.Bash {
		return a.Kind == Command
	}
	return a.Kind == Write || !toolinfo.Of(a.Tool).EditsFiles
}

// insist turns leave into a question where an ask rule or a hook wants one. That holds in every mode, and no rule
// that the person could add would spare it.
func (t *trial) insist(d Decision) Decision {
	if d.Verdict == Deny {
		return d
	}
	why := ""
	if t.ownKind() {
		why = t.Doubt
	}
	// What a command reads and writes was looked at before it started.
	if t.ownKind() || t.Tool != toolinfo.Bash || t.Kind == Connect {
		if r := t.restricting(t.ask); r != nil {
			why = "the rule " + r.text + " asks first"
		}
	}
	if why != "" {
		d.Verdict, d.Reason, d.Always, d.Insisted = Ask, strings.TrimSuffix(why+"; "+d.Reason, "; "), nil, true
	}
	return d
}

// vouch gives one judgement a rule that allows every call of its tool. What such a rule leaves asked is still asked.
func (t *trial) vouch() {
	if !t.Vouched || !t.ownKind() {
		return
	}
	if r, err := t.rule(t.Tool); err == nil {
		s := *t.state
		s.allow = append(slices.Clip(s.allow), r)
		t.state = &s
	}
}

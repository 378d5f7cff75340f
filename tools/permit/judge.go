package permit

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/tools/sandbox"
	"stet/tools/toolinfo"
)

// Kind is what a call does.
type Kind int

// The kinds.
const (
	Read Kind = iota
	Write
	Command
	Fetch
	Connect // a command's connection, to host:port or to the path of a Unix socket
	MCP     // a call of a server's tool; listing and describing are Other
	Other
)

// Action is a tool call, as far as permissions go.
type Action struct {
	Tool   string
	Kind   Kind
	Target string // a path, a command line, a URL, host:port or server/tool
	// What a hook has said of the call: that it needs no question, or why it needs one.
	Vouched bool
	Doubt   string
}

// Limits come from skills and pins. They only ever tighten, in every mode.
type Limits struct {
	ReadOnly bool
	Only     [][]string // each list must admit the call, by a tool's name or a rule
	Deny     []string
}

// Verdict is what becomes of a call.
type Verdict int

// The verdicts, from the mildest.
const (
	Allow Verdict = iota
	Ask
	Deny
)

func (v Verdict) String() string { return [...]string{"allow", "ask", "deny"}[v] }

// Decision is a verdict with what the caller needs to act on it.
type Decision struct {
	Verdict  Verdict
	Reason   string   // for the person and the model
	Always   []string // narrow rules that would spare this question; empty if there are none
	Insisted bool     // an ask rule or a hook wants the question
	Path     string   // a file's real, absolute path, also if it is new
	// Confine is how a command runs once allowed or approved, and Scope what it then sees.
	Confine  sandbox.Level
	Scope    sandbox.Scope
	Heading  string   // for the question, if it is about more than the call itself
	Notes    []string // what the model is to know of the paths that the command names
	ReadOnly bool     // the command is known to change nothing
	Deletes  bool     // it removes files, and is asked about if that cannot be recorded
	Reached  []string // the first few files and folders of the project that the command enters, reads or writes
}

// A trial is one judgement.
type trial struct {
	*state
	Action
	denials  []*rule
	only     [][]*rule
	readOnly string // why nothing may change, if so
}

// Judge decides on one call.
func (p *Policy) Judge(a Action, l Limits) Decision {
	t := trial{state: p.current.Load(), Action: a}
	pinned, err := t.rules(l.Deny)
	if err != nil {
		return refuse("a pinned rule cannot be enforced, so nothing runs until it is removed: %v", err)
	}
	t.denials = slices.Concat(t.deny, pinned)
	for _, list := range l.Only {
		rules, _ := t.rules(list) // another agent's tool admits nothing here
		t.only = append(t.only, rules)
	}
	if t.mode == config.ModePlan {
		t.readOnly = "plan mode changes nothing"
	} else if l.ReadOnly {
		t.readOnly = "this skill is read-only"
	}
	t.vouch()
	return t.insist(t.decide())
}

func (t *trial) decide() Decision {
	switch t.Kind {
	case Read, Write:
		at := t.locate(t.root, t.Target)
		d := t.file(at)
		d.Path = t.sight(at.real).Host
		return d
	case Command:
		return t.command()
	case Fetch:
		return t.fetch()
	case Connect:
		return t.connect()
	}
	return t.named()
}

func refuse(format string, args ...any) Decision {
	return Decision{Verdict: Deny, Reason: fmt.Sprintf(format, args...)}
}

func question(reason string, always ...string) Decision {
	return Decision{Verdict: Ask, Reason: reason, Always: always}
}

const maxReason = 600

// and joins two decisions that allow or ask. Rules are offered only if they would spare both questions.
func (d Decision) and(other Decision) Decision {
	switch {
	case d.Verdict == Allow:
		return other
	case other.Verdict == Allow:
		return d
	}
	if !strings.Contains(d.Reason, other.Reason) && len(d.Reason) < maxReason {
		d.Reason += "; " + other.Reason
	}
	if len(d.Always) == 0 || len(other.Always) == 0 {
		d.Always = nil
	} else {
		d.Always = slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.Always, other.Always))))
	}
	return d
}

// matching finds a rule about this tool that match accepts.
func (t *trial) matching(rules []*rule, match func(*rule) bool) *rule {
	return first(rules, func(r *rule) bool { return r.covers(t.Tool, t.Kind) && match(r) })
}

// beyondSkill refuses a call that one of the lists of Limits.Only does not admit.
func (t *trial) beyondSkill(admits func([]*rule) bool) (Decision, bool) {
	for _, rules := range t.only {
		if !admits(rules) {
			texts := []string{}
			for _, r := range rules {
				texts = append(texts, r.text)
			}
			return refuse("this skill may use only: %s", cmp.Or(strings.Join(texts, ", "), "no tools")), true
		}
	}
	return Decision{}, false
}

// barred applies the deny rules and the limits to a call that is one thing.
func (t *trial) barred(what string, forbids, allows func(*rule) bool) (Decision, bool) {
	if r := t.matching(t.denials, forbids); r != nil {
		return refuse("the rule %s denies %s", r.text, what), true
	}
	if t.readOnly != "" && (t.Kind == Write || t.Kind == MCP) {
		return refuse("%s: describe the change instead of making it", t.readOnly), true
	}
	return t.beyondSkill(func(rules []*rule) bool { return t.matching(rules, allows) != nil })
}

func (t *trial) fetch() Decision {
	u, err := url.Parse(t.Target)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return refuse("%q is not an http or https address", t.Target)
	}
	name, port := hostAndPort(t.Target)
	matches := func(r *rule) bool { return r.matchesHost(name, port) }
	if d, barred := t.barred(strings.ToLower(u.Host), matches, matches); barred {
		return d
	}
	// A search has a fee, which leave to fetch does not cover.
	allows := func(r *rule) bool { return matches(r) && (t.Tool != toolinfo.WebSearch || r.tool == t.Tool) }
	if t.mode == config.ModeYolo || t.matching(t.allow, allows) != nil {
		return Decision{}
	}
	if u.Port() != "" {
		name += ":" + port
	}
	if t.Tool == toolinfo.WebSearch {
		return question("no rule allows searching the web, which sends the query to "+name, toolinfo.WebSearch)
	}
	return question("no rule allows fetching from "+name, literalRule("fetch", name)...)
}

// hostAndPort spells where a URL leads in the one way that rules are matched against.
func hostAndPort(address string) (name, port string) {
	u, err := url.Parse(address)
	if err != nil {
		return "", ""
	}
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":"+u.Port()), ".")
	return name, cmp.Or(strings.TrimLeft(u.Port(), "0"), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

func (r *rule) matchesHost(name, port string) bool {
	return r.matchesName(name) || r.matchesName(name+":"+port)
}

// named judges MCP calls, and the tools that touch nothing outside the conversation.
func (t *trial) named() Decision {
	matches := func(r *rule) bool { return r.matchesName(t.Target) }
	// Whoever may use some of a tool may also look at what it offers, and at the jobs that it started.
	if t.Kind == Other && (t.Tool == toolinfo.MCP || t.Tool == toolinfo.Job) {
		kind := map[string]Kind{toolinfo.MCP: MCP, toolinfo.Job: Command}[t.Tool]
		t.only = slices.DeleteFunc(t.only, func(rules []*rule) bool {
			return first(rules, func(r *rule) bool { return r.kind == kind }) != nil
		})
	}
	if d, barred := t.barred(cmp.Or(t.Target, t.Tool), matches, matches); barred {
		return d
	}
	if t.Kind == Other || t.mode == config.ModeYolo || t.matching(t.allow, matches) != nil {
		return Decision{}
	}
	return question("no rule allows the MCP tool "+t.Target+", which runs outside the sandbox", literalRule("mcp", t.Target)...)
}

// literalRule is the rule for exactly this name, if one can be written.
func literalRule(tool, name string) []string {
	text := tool + "(" + name + ")"
	if strings.ContainsAny(name, "*"+wildcard) || tool == toolinfo.MCP && !strings.Contains(name, "/") || CheckRule(text) != nil {
		return nil
	}
	return []string{text}
}

package claude

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// Rules says how to put Claude Code's permission rules into stet's words.
type Rules struct {
	Base     string   // where a path that begins with one slash starts; empty for the project
	Restrict bool     // they deny or ask, and so are read more widely than those that allow
	Servers  []string // the MCP servers, by stet's names
	// Check says what is wrong with a rule of stet's. It may be nil.
	Check func(rule string) error
}

// claudeTool is one of Claude Code's tools, with stet's.
type claudeTool struct{ name, tool string }

func claudeTools() []claudeTool {
	return []claudeTool{
		{"Bash", "bash"}, {"Read", "read"}, {"Edit", "edit"}, {"Write", "write"}, {"MultiEdit", "edit"}, {"Glob", "glob"}, {"Grep", "grep"},
		{"WebFetch", "fetch"}, {"WebSearch", "web_search"}, {"Agent", "invoke_skill"}, {"Task", "invoke_skill"}, {"Skill", "invoke_skill"}, {"TodoWrite", "todo"},
		{"AskUserQuestion", "ask"}, {"TaskOutput", "job"}, {"TaskStop", "job"}, {"BashOutput", "job"}, {"KillShell", "job"},
	}
}

// ErrNoTool is a rule about a tool that stet lacks, and so has nothing to govern.
var ErrNoTool = errors.New("stet has no such tool")

// Translate gives the rules that mean the same, or says why there are none.
func (r Rules) Translate(written string) (rules []string, err error) {
	name, spec, hasSpec := strings.Cut(strings.TrimSpace(written), "(")
	spec, closed := strings.CutSuffix(spec, ")")
	name, spec = strings.TrimSpace(name), strings.TrimSpace(spec)
	if spec == "*" {
		spec = ""
	}
	switch {
	case hasSpec && !closed:
		return nil, errors.New("it must end with )")
	case isParameter(spec):
		return nil, errors.New("stet's rules do not look at a tool's options")
	case strings.HasPrefix(name, "mcp__") && spec != "":
		return nil, errors.New("a rule for an MCP tool takes nothing in brackets")
	case strings.HasPrefix(name, "mcp__"):
		rules = []string{r.mcp(strings.TrimPrefix(name, "mcp__"))}
	case strings.Contains(name, "*"):
		rules, err = r.manyTools(name, spec)
	default:
		rules, err = r.oneTool(name, spec)
	}
	for _, rule := range rules {
		err = errors.Join(err, r.check(rule))
	}
	if err != nil {
		return nil, err
	}
	return rules, nil
}

func (r Rules) check(rule string) error {
	if r.Check == nil {
		return nil
	}
	return r.Check(rule)
}

// isParameter recognises the form Tool(param:value).
func isParameter(spec string) bool {
	name, _, ok := strings.Cut(spec, ":")
	return ok && slices.Contains([]string{"run_in_background", "dangerouslyDisableSandbox", "model", "isolation", "subagent_type", "replace_all"}, name)
}

func (r Rules) manyTools(glob, spec string) (rules []string, err error) {
	if !r.Restrict {
		return nil, errors.New("only rules that deny or ask may have a * in the tool's name")
	}
	for _, t := range claudeTools() {
		if matches, _ := path.Match(glob, t.name); matches {
			more, _ := r.oneTool(t.name, spec) // the others still count
			rules = append(rules, more...)
		}
	}
	if matches, _ := path.Match(glob, "mcp__"); matches {
		rules = append(rules, "mcp")
	}
	if rules == nil {
		return nil, ErrNoTool
	}
	return slices.Compact(slices.Sorted(slices.Values(rules))), nil
}

func (r Rules) oneTool(name, spec string) ([]string, error) {
	if strings.EqualFold(name, "NotebookEdit") && spec == "" {
		name, spec = "Edit", "*.ipynb"
	} else if strings.EqualFold(name, "NotebookEdit") {
		name = "Write"
	}
	i := slices.IndexFunc(claudeTools(), func(t claudeTool) bool { return strings.EqualFold(t.name, name) })
	if i < 0 {
		return nil, ErrNoTool
	}
	t := claudeTools()[i]
	if spec == "" {
		return []string{t.tool}, nil
	}
	switch t.tool {
	case "bash":
		return r.command(spec)
	case "read", "edit", "write", "glob", "grep":
		// Claude Code consults no path of the other tools. Someone who denied one still meant it.
		if !r.Restrict && t.name != "Read" && t.name != "Edit" {
			return nil, errors.New("only Read and Edit rules allow a path, in Claude Code too")
		}
		pattern, err := r.path(spec)
		return []string{t.tool + "(" + pattern + ")"}, err
	case "fetch":
		return []string{"fetch(" + strings.TrimPrefix(spec, "domain:") + ")"}, nil
	case "invoke_skill":
		skill, _, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(spec, "/")), " ")
		if group, ok := strings.CutSuffix(skill, ":*"); ok {
			return []string{"invoke_skill(" + group + ")", "invoke_skill(" + skill + ")"}, nil
		}
		return []string{"invoke_skill(" + skill + ")"}, nil
	}
	return nil, errors.New("a rule for this tool takes nothing in brackets")
}

// command falls back on the line's text for a pattern that is more than one simple command.
func (r Rules) command(spec string) ([]string, error) {
	spec = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(spec)
	prefix, open := strings.CutSuffix(spec, ":*")
	if open {
		spec = strings.TrimSpace(prefix) + " *"
	}
	switch {
	case r.check("bash("+spec+")") == nil:
		return []string{"bash(" + spec + ")"}, nil
	case !r.Restrict:
		return nil, errors.New("stet allows each part of a command line on its own")
	case open:
		return []string{"line(" + prefix + ")", "line(" + spec + ")"}, nil
	}
	return []string{"line(" + spec + ")"}, nil
}

func (r Rules) path(spec string) (string, error) {
	switch {
	case strings.HasPrefix(spec, "!"):
		return "", errors.New("stet's patterns cannot be negated")
	case strings.HasPrefix(spec, "//"):
		return spec[1:], nil
	case strings.HasPrefix(spec, "/") && r.Base == "":
		return "." + spec, nil
	case strings.HasPrefix(spec, "/"):
		return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(r.Base) + spec, nil
	case !r.Restrict:
		return spec, nil
	}
	// A name alone is denied at any depth, with or without ./ before it and /** after it.
	rest := strings.TrimPrefix(spec, "./")
	name := strings.TrimSuffix(strings.TrimSuffix(rest, "/**"), "/")
	if strings.Contains(name, "/") || slices.Contains([]string{"", ".", "..", "~", "**"}, name) {
		return spec, nil
	}
	return "**/" + rest, nil
}

// mcp reads SERVER, SERVER__* or SERVER__TOOL.
func (r Rules) mcp(name string) string {
	server, tool, _ := strings.Cut(name, "__")
	for _, known := range r.Servers {
		if rest, ok := strings.CutPrefix(name+"__", ServerName(known)+"__"); ok {
			server, tool = known, strings.TrimSuffix(rest, "__")
		}
	}
	if tool == "" {
		tool = "*"
	}
	return "mcp(" + server + "/" + tool + ")"
}

// ServerName is how Claude Code spells a server within a tool's name. A plugin's server is PLUGIN:SERVER to stet.
func ServerName(server string) string {
	if strings.Contains(server, ":") && !strings.HasPrefix(server, "plugin:") {
		server = "plugin:" + server
	}
	return sanitised(server, '_')
}

// sanitised replaces all but ASCII letters, digits, - and _.
func sanitised(text string, with rune) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return with
	}, text)
}

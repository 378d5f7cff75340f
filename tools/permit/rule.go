package permit

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/tools/toolinfo"

	"github.com/bmatcuk/doublestar/v4"
)

// A rule names a tool and, unless pattern is empty, some of its calls.
type rule struct {
	text    string
	tool    string
	kind    Kind
	pattern string // a command in canonical form, a host, an MCP tool, or a glob beneath dir
	// For files: the folder that the pattern starts with, as written and with its links resolved.
	dir place
}

// wildcard stands for a rule's unquoted *, which leaves a quoted one literal.
const wildcard = "\x01"

// unconfined is not a tool: its rules let commands run outside the sandbox.
const unconfined = "unconfined"

// CheckRule says what is wrong with a rule, if anything.
func CheckRule(text string) error {
	_, err := parseRule(text, "/")
	return err
}

func parseRule(text, root string) (*rule, error) {
	tool, pattern, hasPattern := strings.Cut(strings.TrimSpace(text), "(")
	pattern, closed := strings.CutSuffix(pattern, ")")
	pattern = strings.TrimSpace(pattern)
	r := &rule{text: text, tool: strings.ToLower(strings.TrimSpace(tool))}
	var err error
	switch traits := toolinfo.Of(r.tool); {
	case r.tool == toolinfo.Bash, r.tool == unconfined, r.tool == line && hasPattern:
		r.kind = Command
	case traits.ReadsFiles:
		r.kind = Read
	case traits.EditsFiles:
		r.kind = Write
	case r.tool == toolinfo.Fetch, r.tool == toolinfo.WebSearch:
		r.kind = Fetch
	case r.tool == connect:
		r.kind = Connect
	case r.tool == toolinfo.MCP:
		r.kind = MCP
	case traits.Exists:
		r.kind = Other
	default:
		err = errors.New("it must start with a tool, as in bash(git log *), read(secrets/**), edit(src/**), fetch(example.com), web_search, connect(localhost:5432) or mcp(server/*)")
	}
	switch {
	case err != nil, !hasPattern:
	case r.tool == toolinfo.WebSearch:
		err = errors.New("it takes nothing in brackets")
	case !closed:
		err = errors.New("it must end with )")
	case pattern == "":
		err = fmt.Errorf("it has nothing in its brackets; %s alone means every call", r.tool)
	case r.tool == line:
		r.pattern = strings.ReplaceAll(evenlySpaced(pattern), "*", wildcard)
	case r.kind == Command:
		r.pattern, err = commandPattern(pattern)
	case r.kind == Read, r.kind == Write:
		err = r.setPath(pattern, root)
	case r.kind == Fetch:
		r.pattern, err = hostPattern(pattern)
	case r.kind == Connect:
		r.pattern, err = destinationPattern(pattern)
	default:
		if r.kind == MCP && !strings.Contains(pattern, "/") {
			pattern += "/*"
		}
		r.pattern = strings.ReplaceAll(pattern, "*", wildcard)
	}
	if err != nil {
		return nil, fmt.Errorf("rule %q: %w", text, err)
	}
	return r, nil
}

func hostPattern(pattern string) (string, error) {
	pattern = strings.TrimPrefix(pattern, "domain:")
	if u, err := url.Parse("//" + pattern); err != nil || u.Host != pattern {
		return "", errors.New("it must name a host alone, as in fetch(example.com) or fetch(*.example.com)")
	}
	return strings.ReplaceAll(strings.ToLower(pattern), "*", wildcard), nil
}

// setPath reads a pattern as .gitignore would: one without a slash matches at any depth.
func (r *rule) setPath(pattern, root string) error {
	if !doublestar.ValidatePattern(pattern) {
		return errors.New("its pattern has an unmatched [ or {, or ends in a backslash")
	}
	if rest, ok := home.Cut(pattern); ok {
		root, pattern = realpath.Of(home.Dir()), "./"+rest
	} else if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") && pattern != "." && pattern != ".." {
		pattern = "**/" + pattern
	}
	dir, glob := doublestar.SplitPattern(filepath.Clean(pattern) + "/")
	r.pattern = strings.TrimSuffix(glob, "/")
	if r.pattern == "" {
		r.pattern = "**"
	}
	if filepath.IsAbs(dir) {
		root = "/"
		dir = filepath.Join(realpath.Of(filepath.Dir(dir)), filepath.Base(dir))
	}
	r.dir.given = filepath.Join(root, dir)
	r.dir.real = realpath.Of(r.dir.given)
	if root == "/" {
		r.dir.given = r.dir.real // the person's own absolute path, whose links a project cannot have planted
	}
	return nil
}

// covers reports whether the rule is about a tool. Rules for read bind every tool that reads, and edit and write are one.
func (r *rule) covers(tool string, kind Kind) bool {
	if r.tool == unconfined || r.tool == line {
		return false
	}
	if r.pattern == "" && r.tool == tool && kind != Connect { // leave to run a command is none to connect
		return true
	}
	narrow := r.kind == Other || r.pattern == "" && (r.tool == toolinfo.Grep || r.tool == toolinfo.Glob || r.tool == toolinfo.WebSearch)
	return r.kind == kind && (!narrow || r.tool == tool)
}

// allowsPath does not follow a link in the rule's own folder: a cloned project could point src anywhere.
func (r *rule) allowsPath(path string) bool {
	return r.pattern == "" || beneath(r.dir.given, r.pattern, path)
}

// forbidsPath takes every reading, and ignores letter case as some file systems do.
func (r *rule) forbidsPath(at place) bool {
	match := func(dir, path string) bool {
		return len(path) >= len(dir) && strings.EqualFold(path[:len(dir)], dir) &&
			beneath(path[:len(dir)], strings.ToLower(r.pattern), path[:len(dir)]+strings.ToLower(path[len(dir):]))
	}
	return r.pattern == "" || match(r.dir.real, at.real) || (at.given != at.real || r.dir.given != r.dir.real) && match(r.dir.given, at.given)
}

// beneath reports whether path, or a folder on the way to it from dir, matches glob.
func beneath(dir, glob, path string) bool {
	if !realpath.Inside(dir, path) {
		return false
	}
	rest := strings.TrimPrefix(path[len(dir):], "/")
	if glob == "**" {
		return true
	}
	if name, ok := strings.CutPrefix(glob, "**/"); ok && !strings.Contains(name, "/") {
		for part := range strings.SplitSeq(rest, "/") {
			if part != "" && doublestar.MatchUnvalidated(name, part) {
				return true
			}
		}
		return false
	}
	for ; rest != "" && rest != "."; rest = filepath.Dir(rest) {
		if doublestar.MatchUnvalidated(glob, rest) {
			return true
		}
	}
	return false
}

// forbidding finds the deny rule against reading or writing a file. What may not be read may not be replaced either.
func forbidding(deny []*rule, kind Kind, at place) *rule {
	return first(deny, func(r *rule) bool { return (r.covers("", Read) || r.covers("", kind)) && r.forbidsPath(at) })
}

func (r *rule) matchesName(name string) bool { return r.pattern == "" || wildMatch(r.pattern, name) }

// wildMatch matches text against a pattern in which wildcard stands for anything.
func wildMatch(pattern, text string) bool {
	head, pattern, wild := strings.Cut(pattern, wildcard)
	text, ok := strings.CutPrefix(text, head)
	if !wild {
		return ok && text == ""
	}
	for ok {
		head, pattern, wild = strings.Cut(pattern, wildcard)
		if !wild {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}

func first(rules []*rule, match func(*rule) bool) *rule {
	if i := slices.IndexFunc(rules, match); i >= 0 {
		return rules[i]
	}
	return nil
}

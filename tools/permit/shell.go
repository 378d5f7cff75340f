package permit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxCommand is what Linux takes as one argument, which is how bash gets the command.
	maxCommand = 128<<10 - 1
	maxNesting = 8
)

// A script is all that a command line can do, whichever of its branches run.
type script struct {
	calls        []call
	redirections []redirection
	opaque       string   // why some of what it runs cannot be told
	unparsed     bool     // that is so for a part of its own text
	intricate    bool     // has syntax that can change what its calls do, so no pattern vouches for it
	backgrounds  bool     // starts something with &
	at           position // while it is being read
}

type redirection struct {
	file   word
	writes bool
	dir    string // as in a call
}

func parseShell(text string) (*syntax.File, error) {
	// To bash a carriage return is a letter, and to the parser a space.
	if strings.ContainsAny(text, marks+"\r") {
		return nil, errors.New("it holds control characters")
	}
	return syntax.NewParser().Parse(strings.NewReader(text), "")
}

func parseScript(text string) *script {
	s := new(script)
	s.add(text, 0)
	return s
}

func (s *script) obscure(format string, args ...any) {
	s.opaque = cmp.Or(s.opaque, fmt.Sprintf(format, args...))
}

func (s *script) add(text string, depth int) {
	if len(text) > maxCommand {
		s.obscure("it is too long")
		return
	}
	file, err := parseShell(text)
	if err != nil {
		s.obscure("it cannot be parsed (%v)", err)
		s.unparsed = true
		return
	}
	s.walk(file, depth)
}

// walk reads what one shell runs.
func (s *script) walk(top syntax.Node, depth int) {
	outer := s.at
	defer func() { s.at = outer }()
	syntax.Walk(top, func(node syntax.Node) bool {
		if node != top && ownShell(node) {
			s.walk(node, depth)
			return false
		}
		switch node := node.(type) {
		case *syntax.Stmt:
			s.backgrounds = s.backgrounds || node.Background
			for _, r := range node.Redirs {
				s.redirect(r)
			}
			if c, ok := readCall(node.Cmd); ok {
				s.call(c, node, depth)
			}
		case *syntax.WordIter:
			s.intricate = s.intricate || !localName(node.Name.Value)
		case *syntax.Assign:
			s.intricate = s.intricate || node.Index != nil || node.Array != nil
		case *syntax.ParamExp:
			s.intricate = s.intricate || !inertParam(node)
		case *syntax.CmdSubst:
			s.intricate = s.intricate || node.TempFile || node.ReplyVar
		case *syntax.FuncDecl, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop,
			*syntax.TestClause, *syntax.CoprocClause, *syntax.ExtGlob:
			s.intricate = true // arithmetic and [[ ]] evaluate the values of variables
		}
		return true
	})
}

// localName reports whether setting a variable leaves programs as they are. Those that they heed are in upper case,
// but for a few families.
func localName(name string) bool {
	return len(name) == 1 && name != "_" || name == strings.ToLower(name) && syntax.ValidName(name) && name != "_" &&
		!strings.HasSuffix(name, "_proxy") && !strings.HasPrefix(name, "npm_")
}

func readCall(cmd syntax.Command) (c call, ok bool) {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		for _, a := range cmd.Assigns {
			c.env = append(c.env, readAssign(a))
		}
		for _, w := range cmd.Args {
			c.words = append(c.words, readWord(w))
		}
	case *syntax.DeclClause:
		c.words = []word{literal(cmd.Variant.Value)}
		for _, a := range cmd.Args {
			c.words = append(c.words, readAssign(a))
		}
	default:
		return c, false
	}
	return c, true
}

func readAssign(a *syntax.Assign) (w word) {
	if a.Value != nil {
		w = readWord(a.Value)
	}
	if a.Name == nil {
		return w
	}
	name := a.Name.Value
	if !a.Naked {
		name += "="
	}
	return word{text: name + w.text, shape: name + w.shape}
}

func (s *script) redirect(r *syntax.Redirect) {
	target := readWord(r.Word)
	s.intricate = s.intricate || r.N != nil && strings.HasPrefix(r.N.Value, "{")
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplIn:
	case syntax.RdrIn:
		// Bash opens a connection for /dev/tcp and /dev/udp.
		s.intricate = s.intricate || strings.HasPrefix(target.text, "/dev/tcp") || strings.HasPrefix(target.text, "/dev/udp")
		s.redirections = append(s.redirections, redirection{file: target, dir: s.at.dir})
	default:
		descriptor := r.Op == syntax.DplOut && target.text != "" && strings.Trim(strings.TrimSuffix(target.text, "-"), "0123456789") == ""
		if descriptor || slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, target.text) {
			return
		}
		s.redirections = append(s.redirections, redirection{file: target, writes: true, dir: s.at.dir})
	}
}

// call records c, and the commands that it runs in turn.
func (s *script) call(c call, stmt *syntax.Stmt, depth int) {
	if len(c.words) == 0 && !slices.ContainsFunc(c.env, func(w word) bool { return !localName(assigned(w)) }) {
		return
	}
	at := len(s.calls)
	c.dir, s.at = s.at.dir, s.at.after(c)
	s.calls = append(s.calls, c)
	switch {
	case len(c.words) == 0:
		return
	case strings.Contains(path.Base(c.words[0].shape), unknown):
		s.obscure("the name of %s is known only when it runs", c)
		return
	case depth == maxNesting:
		s.obscure("it nests commands too deeply")
		return
	}
	s.intricate = s.intricate || !c.words[0].known() // as in $(go env GOPATH)/bin/tool
	inner, transparent := s.unwrap(c, stmt, depth+1)
	s.calls[at].wraps = transparent && c.words[0].text == c.name() && len(c.env) == 0
	for _, words := range inner {
		s.call(call{words: words}, stmt, depth+1)
	}
}

func assigned(w word) string {
	name, _, _ := strings.Cut(w.text, "=")
	return name
}

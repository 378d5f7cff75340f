package permit

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/home"

	"mvdan.cc/sh/v3/syntax"
)

// Marks within the text of words. A command that holds one of these bytes itself is not parsed.
const (
	unknown = "\x00" // a part that only running the command would tell
	gap     = "\x02" // between words
	marks   = unknown + wildcard + gap
)

// A word is one argument, with its quotes removed.
type word struct {
	text   string
	shape  string // text with unknown in place of each unquoted glob or brace character
	splits bool   // holds an unquoted expansion, so it may become any number of words
}

func literal(text string) word { return word{text: text, shape: text} }

// from is the word without its first i bytes.
func (w word) from(i int) word { return word{text: w.text[i:], shape: w.shape[i:], splits: w.splits} }

func (w word) known() bool { return !strings.Contains(w.shape, unknown) }

// mayBeFlag reports whether running the command could turn the word into an option that it does not spell.
func (w word) mayBeFlag() bool {
	return w.splits || !w.known() && strings.IndexAny(w.shape, "-"+unknown) == 0
}

func readWord(w *syntax.Word) word {
	var text, shape strings.Builder
	var splits bool
	add := func(s string) { text.WriteString(s); shape.WriteString(s) }
	var read func(parts []syntax.WordPart, quoted bool)
	read = func(parts []syntax.WordPart, quoted bool) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				for s := part.Value; s != ""; s = s[1:] {
					switch {
					case s[0] == '\\' && len(s) > 1 && (!quoted || strings.ContainsAny(s[1:2], "$`\"\\")):
						s = s[1:]
						add(s[:1])
					case !quoted && expands(s, w):
						text.WriteByte(s[0])
						shape.WriteString(unknown)
					default:
						add(s[:1])
					}
				}
			case *syntax.SglQuoted:
				if before, _, escapes := strings.Cut(part.Value, `\`); escapes && part.Dollar {
					add(before + unknown)
				} else {
					add(part.Value)
				}
			case *syntax.DblQuoted:
				read(part.Parts, true)
			case *syntax.ParamExp:
				if text.Len() == 0 && plainParam(part) && part.Param.Value == "HOME" {
					add("~")
					continue
				}
				add(unknown)
				splits = splits || !quoted || part.Param == nil || part.Param.Value == "@"
			case *syntax.ProcSubst:
				add("/dev/fd/63")
			default:
				add(unknown)
				splits = splits || !quoted
			}
		}
	}
	read(w.Parts, false)
	if s := text.String(); strings.HasPrefix(s, "~") {
		if _, home := home.Cut(s); !home { // another user's home, or a former folder
			return word{text: unknown + s[1:], shape: unknown + s[1:], splits: splits}
		}
	}
	return word{text.String(), shape.String(), splits}
}

// expands reports whether the unquoted character that s starts with begins a glob or a brace list in w.
func expands(s string, w *syntax.Word) bool {
	switch s[0] {
	case '*', '?':
		return true
	case '[':
		return len(w.Parts) > 1 || strings.Contains(s, "]")
	case '{':
		return len(w.Parts) > 1 || strings.Contains(s, ",") || strings.Contains(s, "..")
	}
	return false
}

// plainParam reports whether an expansion is $name or ${name}.
func plainParam(p *syntax.ParamExp) bool {
	return inertParam(p) && p.Exp == nil && p.Repl == nil && !p.Length
}

// inertParam rules out the forms that assign, or that evaluate a variable's value and so can run what it holds.
func inertParam(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && p.Index == nil && p.Slice == nil && p.Names == 0 &&
		(p.Exp == nil || !slices.Contains([]syntax.ParExpOperator{syntax.OtherParamOps, syntax.AssignUnset, syntax.AssignUnsetOrNull}, p.Exp.Op))
}

// A call is one simple command.
type call struct {
	env   []word // assignments before it
	words []word // empty if there are only assignments
	wraps bool   // it only passes on to the command within, which is a call of its own
	dir   string // where the shell most likely is, as in a position
}

// name is the program without its folder, in lower case since some file systems would find it so.
func (c call) name() string {
	if len(c.words) == 0 {
		return ""
	}
	return strings.ToLower(filepath.Base(c.words[0].text))
}

func (c call) args() []word { return c.words[min(1, len(c.words)):] }

func (c call) all() []word { return slices.Concat(c.env, c.words) }

func (c call) known() bool {
	return !slices.ContainsFunc(c.all(), func(w word) bool { return !w.known() })
}

// String gives the call as it could be typed.
func (c call) String() string { return typed(c.all()) }

func typed(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = strings.ReplaceAll(w.text, unknown, "…")
		if w.known() && (w.text == "" || strings.ContainsAny(w.text, " \t\r\n'\"\\$`*?[]{}()<>|&;#!")) {
			name, value, assigns := strings.Cut(w.text, "=")
			name += "="
			if !assigns || !syntax.ValidName(name[:len(name)-1]) {
				name, value = "", w.text
			}
			texts[i] = name + "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
	}
	return strings.Join(texts, " ")
}

// canonical joins words so that quoting and spacing do not matter to a rule, while the borders of words do.
func canonical(words []word) string {
	shapes := make([]string, len(words))
	for i, w := range words {
		shapes[i] = w.shape
	}
	return strings.Join(shapes, gap)
}

// commandPattern reads a rule's command as the shell would.
func commandPattern(pattern string) (string, error) {
	if rest, ok := strings.CutSuffix(pattern, ":*"); ok && !strings.Contains(rest, " run ") {
		pattern = rest + " *" // as other agents write it
	}
	file, err := parseShell(pattern)
	if err != nil {
		return "", err
	}
	var c call
	if len(file.Stmts) == 1 && len(file.Stmts[0].Redirs) == 0 && !file.Stmts[0].Background && !file.Stmts[0].Negated {
		c, _ = readCall(file.Stmts[0].Cmd)
	}
	words := c.all()
	if len(words) == 0 || slices.ContainsFunc(words, func(w word) bool { return strings.Contains(w.text, unknown) }) {
		return "", errors.New("it must be one command, without pipes, redirections or variables: each part of a command line is judged on its own")
	}
	for i, w := range words {
		shape := []byte(w.shape)
		for j := range shape {
			if shape[j] == unknown[0] && w.text[j] == '*' {
				shape[j] = wildcard[0]
			}
		}
		words[i].shape = string(shape)
	}
	return canonical(words), nil
}

// matchesWords lets a final * stand for no arguments too.
func (r *rule) matchesWords(words []word) bool {
	text := canonical(words)
	short, open := strings.CutSuffix(r.pattern, gap+wildcard)
	return r.matchesName(text) || open && wildMatch(short, text)
}

// mayMatchWords reports whether the words could turn out to match, once their unknown parts are filled in.
func (r *rule) mayMatchWords(words []word) bool {
	head, _, unsure := strings.Cut(canonical(words), unknown)
	start, _, wild := strings.Cut(r.pattern, wildcard)
	return unsure && (strings.HasPrefix(start+gap, head) || wild && strings.HasPrefix(head, start))
}

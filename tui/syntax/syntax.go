// Package syntax colours source code.
package syntax

import (
	"embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"

	"stet/tui/theme"
)

//go:embed lexers/*.xml
var lexerFiles embed.FS

// maxHighlight is the longest line worth colouring; a lexer's time can grow faster than its input.
const maxHighlight = 1000

// language has space-separated lists of its names, the first being its lexer's file, of the marks that open a
// comment or string of several lines, and of the lexers that its own calls on.
type language struct{ names, openers, nested string }

var languages = [...]language{
	{"bash sh shell zsh console", "", ""},
	{"c h", "/*", ""},
	{"cpp c++ cc cxx hh hpp", "/*", ""},
	{"csharp c# cs", "/*", ""},
	{"css scss less", "/*", ""},
	{"diff patch", "", ""},
	{"docker dockerfile", "", "bash json"},
	{"go golang", "/* `", ""},
	{"hcl terraform tf", "/*", ""},
	{"html htm vue svelte", "<!--", "css javascript"},
	{"ini cfg conf env", "", ""},
	{"java", `/* """`, ""},
	{"javascript js jsx mjs cjs", "/* `", ""},
	{"json jsonc jsonl json5", "", ""},
	{"kotlin kt kts", `/* """`, ""},
	{"lua", "", ""},
	{"makefile make mk", "", "bash"},
	{"php", "/*", ""},
	{"python py python3 pyi", `""" '''`, ""},
	{"ruby rb", "", ""},
	{"rust rs", "/*", ""},
	{"sql mysql postgresql sqlite", "/*", ""},
	{"swift", `/* """`, ""},
	{"toml", `""" '''`, ""},
	{"typescript ts tsx mts cts", "/* `", ""},
	{"xml svg", "<!--", ""},
	{"yaml yml", "", ""},
}

var lexers struct {
	sync.Mutex
	byFile   map[string]chroma.Lexer
	registry *chroma.LexerRegistry
}

func (l language) lexer() chroma.Lexer {
	lexers.Lock()
	defer lexers.Unlock()
	if lexers.byFile == nil {
		lexers.byFile, lexers.registry = map[string]chroma.Lexer{}, chroma.NewLexerRegistry()
	}
	own, _, _ := strings.Cut(l.names, " ")
	for file := range strings.FieldsSeq(own + " " + l.nested) {
		if lexers.byFile[file] == nil {
			lexers.byFile[file] = lexers.registry.Register(chroma.MustNewXMLLexer(lexerFiles, "lexers/"+file+".xml"))
		}
	}
	return lexers.byFile[own]
}

// Highlighter colours code a line at a time, since a printed line cannot wait for those after it.
// Chroma cannot resume, so the only state carried over is an open comment or string.
type Highlighter struct {
	lexer   chroma.Lexer
	openers []string
	open    string
}

// ForFile is For the language that a file's name tells of.
func ForFile(name string) Highlighter {
	base := path.Base(name)
	return For(base[strings.LastIndexByte(base, '.')+1:])
}

// For gives the highlighter of a language. That of an unknown one, like the zero value, colours nothing.
func For(name string) Highlighter {
	name = strings.ToLower(name)
	for _, l := range languages {
		if slices.Contains(strings.Fields(l.names), name) {
			return Highlighter{lexer: l.lexer(), openers: strings.Fields(l.openers)}
		}
	}
	return Highlighter{}
}

func closing(opener string, t *theme.Theme) (string, theme.Style) {
	switch opener {
	case "/*":
		return "*/", t.Comment
	case "<!--":
		return "-->", t.Comment
	}
	return opener, t.String
}

// Line colours the next line, which must be safe to print.
func (h *Highlighter) Line(code string, t *theme.Theme) string {
	if h.lexer == nil || !t.Color || code == "" || len(code) > maxHighlight {
		return code
	}
	if h.open != "" {
		closer, style := closing(h.open, t)
		inside, after, closed := strings.Cut(code, closer)
		if !closed {
			return style(code)
		}
		h.open = ""
		return style(inside+closer) + h.Line(after, t)
	}
	next, err := h.lexer.Tokenise(nil, code+"\n")
	if err != nil {
		return code
	}
	// The text is cut from code, never taken from tokens, so no lexer can alter what is copied.
	var out strings.Builder
	at, closedAt, inString := 0, 0, false
	for token := next(); token != chroma.EOF && at < len(code); token = next() {
		for _, opener := range h.openers {
			rest, opens := strings.CutPrefix(code[at:], opener)
			if !opens || inString || at < closedAt {
				continue
			}
			closer, style := closing(opener, t)
			length := strings.Index(rest, closer)
			if length < 0 {
				h.open = opener
				return out.String() + style(code[at:])
			}
			closedAt = at + len(opener) + length + len(closer)
		}
		if !strings.HasPrefix(code[at:], strings.TrimSuffix(token.Value, "\n")) {
			break
		}
		end := min(at+len(token.Value), len(code))
		out.WriteString(tokenStyle(token.Type, t)(code[at:end]))
		at, inString = end, token.Type.InSubCategory(chroma.String) && token.Type != chroma.StringAffix
	}
	return out.String() + code[at:]
}

func tokenStyle(token chroma.TokenType, t *theme.Theme) theme.Style {
	switch token {
	case chroma.KeywordType, chroma.NameClass, chroma.NameAttribute, chroma.NameException, chroma.NameVariable:
		return t.Type
	case chroma.NameFunction, chroma.NameBuiltin, chroma.NameTag, chroma.NameDecorator, chroma.GenericSubheading:
		return t.Function
	case chroma.KeywordConstant:
		return t.Number
	case chroma.CommentPreproc, chroma.OperatorWord:
		return t.Keyword
	case chroma.GenericInserted:
		return t.Added
	case chroma.GenericDeleted:
		return t.Removed
	}
	switch {
	case token.InCategory(chroma.Keyword):
		return t.Keyword
	case token.InCategory(chroma.Comment):
		return t.Comment
	case token.InSubCategory(chroma.String):
		return t.String
	case token.InSubCategory(chroma.Number):
		return t.Number
	}
	return t.Plain
}

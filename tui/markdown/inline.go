package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"stet/internal/text/plain"
	"stet/tui/theme"
)

// maxInline is the longest text whose marks are read: unmatched ones can take quadratic time.
const maxInline = 32 << 10

// inlineParser knows no HTML, so that Vec<String> and <placeholder> stay as they were written.
var inlineParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewAutoLinkParser(), 3),
			util.Prioritized(cautiousMarks{parser.NewEmphasisParser()}, 4),
			util.Prioritized(cautiousMarks{extension.NewStrikethroughParser()}, 5),
		))
})

// inline styles the text of a paragraph, heading or cell. Its line breaks are kept, as a chat's reader expects.
// Each span of code passes through code.
func inline(s string, code theme.Style, t *theme.Theme) string {
	if len(s) > maxInline || !strings.ContainsAny(s, "*_`[<~&\\") {
		return s
	}
	source := []byte(s)
	return spans{source: source, code: code, t: t}.children(inlineParser().Parse(text.NewReader(source)))
}

type spans struct {
	source []byte
	code   theme.Style
	t      *theme.Theme
	depth  int
}

func (s spans) children(parent ast.Node) string {
	s.depth++
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		out.WriteString(s.node(node))
	}
	return out.String()
}

func (s spans) node(node ast.Node) string {
	// Each style is resumed after every one within it, so unbounded nesting would take cubic time.
	if s.depth > maxDepth && node.HasChildren() {
		return s.children(node)
	}
	switch n := node.(type) {
	case *ast.Text:
		switch value := n.Value(s.source); {
		case n.IsRaw():
			return strings.ReplaceAll(string(value), "\n", " ")
		case n.SoftLineBreak() || n.HardLineBreak():
			return unescape(value) + "\n"
		default:
			return unescape(value)
		}
	case *ast.CodeSpan:
		if !s.t.Color {
			return s.code("`" + s.children(n) + "`")
		}
		return s.t.Code(s.code(s.children(n)))
	case *ast.Emphasis:
		if n.Level == 1 {
			return s.t.Italic(s.children(n))
		}
		return s.t.Bold(s.children(n))
	case *gfm.Strikethrough:
		return s.t.Strike(s.children(n))
	case *ast.AutoLink:
		return s.t.Link(string(n.Label(s.source)))
	case *ast.Link:
		return s.link(s.children(n), unescape(n.Destination))
	case *ast.Image:
		return "image: " + s.link(s.children(n), unescape(n.Destination))
	}
	return s.children(node)
}

// link shows the target, so that a label cannot disguise it.
func (s spans) link(label, target string) string {
	if label == "" || target == "" || label == target {
		return s.t.Link(max(label, target))
	}
	return s.t.Link(label) + " " + s.t.Dim("("+target+")")
}

// unescape resolves backslashes and entities. An entity can name a control character, hence the second filter.
func unescape(source []byte) string {
	resolve := func(b []byte) []byte { return util.ResolveNumericReferences(util.ResolveEntityNames(b)) }
	var out []byte
	start := 0
	for i := 0; i+1 < len(source); i++ {
		if source[i] == '\\' && util.IsPunct(source[i+1]) {
			out = append(append(out, resolve(source[start:i])...), source[i+1])
			i++
			start = i + 1
		}
	}
	return plain.Visible(string(append(out, resolve(source[start:])...)))
}

// settled is whether the marks in s pair up, so that none is waiting for its partner on a later line.
func settled(s string) bool {
	odd := func(mark string) bool { return strings.Count(s, mark)%2 == 1 }
	return !odd("`") && !odd("*") && !odd("**") && !odd("_") && !odd("__") && !odd("~~") &&
		strings.Count(s, "[") <= strings.Count(s, "]")
}

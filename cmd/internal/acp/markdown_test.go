package acp

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"stet/internal/property"
)

func TestOutsideTextStaysTextInMarkdown(t *testing.T) {
	piece := rapid.SampledFrom([]string{"`", "```", "~~~", "\n", "\r", " ", "\\", "a", "*", "_", "![a](http://x/y)", "<img src=x>", "<http://x>", "[a]: b", "[a]"})
	property.Check(t, func(t *rapid.T) {
		outside := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		for _, markdown := range []string{fenced("", outside), escaped(outside), quoted(outside), paragraphs(escaped(outside), fenced("", outside))} {
			root := goldmark.DefaultParser().Parse(text.NewReader([]byte(markdown)))
			_ = ast.Walk(root, func(n ast.Node, _ bool) (ast.WalkStatus, error) { // the visitor gives no error
				switch n.Kind() {
				case ast.KindLink, ast.KindImage, ast.KindAutoLink, ast.KindRawHTML, ast.KindHTMLBlock, ast.KindEmphasis:
					t.Fatalf("%q holds a %s", markdown, n.Kind())
				}
				return ast.WalkContinue, nil
			})
		}
	})
}

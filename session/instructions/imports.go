package instructions

import (
	"os"
	"path/filepath"
	"strings"

	"stet/internal/files/home"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// imports lists the files that a document names with @ outside code. A relative name starts at one of dirs.
func imports(document string, dirs []string) (paths []string) {
	if len(mentions(document)) == 0 {
		return nil
	}
	for _, name := range mentions(withoutCode(document)) {
		if path := locate(name, dirs); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// mentions gives the words that start with @, without it. "\ " is a space within a word.
func mentions(document string) (names []string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(document, `\ `, "\x00")) {
		if name, ok := strings.CutPrefix(strings.TrimLeft(word, `([*_"'“‘`), "@"); ok && name != "" {
			names = append(names, strings.ReplaceAll(name, "\x00", " "))
		}
	}
	return names
}

// locate takes the name as written, then without a #section, a link's target or the sentence's punctuation.
func locate(name string, dirs []string) string {
	bare := name
	if end := strings.IndexAny(name, "#]"); end >= 0 {
		bare = name[:end]
	}
	for _, name := range []string{name, strings.TrimRight(bare, `.,;:!?)*_"'”’。，`)} {
		for _, dir := range dirs {
			path := filepath.Clean(home.Resolve(dir, name))
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return path
			}
		}
	}
	return ""
}

// withoutCode blanks code spans, code blocks and comments.
func withoutCode(document string) string {
	source := []byte(document)
	root := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 0)),
	).Parse(text.NewReader(source))
	blank := func(segments ...text.Segment) {
		for _, s := range segments {
			copy(source[s.Start:s.Stop], strings.Repeat(" ", s.Stop-s.Start))
		}
	}
	_ = ast.Walk(root, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		html, _ := node.(*ast.HTMLBlock)
		if inner, ok := node.(*ast.Text); ok && node.Parent().Kind() == ast.KindCodeSpan {
			blank(inner.Segment)
		} else if html != nil && html.HTMLBlockType == ast.HTMLBlockType2 || node.Kind() == ast.KindCodeBlock || node.Kind() == ast.KindFencedCodeBlock {
			blank(node.Lines().Sliced(0, node.Lines().Len())...)
		}
		return ast.WalkContinue, nil
	})
	return string(source)
}

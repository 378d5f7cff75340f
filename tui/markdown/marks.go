package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// codeWord matches a name such as __init__, or a glob that starts with two stars.
var codeWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:__[a-z][a-z0-9_]{0,60}__|\*\*/(?:\*[^*]|[^\s*]{1,200}(?:/\*\*|\*\.)))`)
})

// cautiousMarks reads *, _ and ~ more narrowly than Markdown does. Models write paths, globs and sums without backticks,
// and a mark that is taken for emphasis vanishes from them.
type cautiousMarks struct{ parser.InlineParser }

func (p cautiousMarks) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, at := block.PeekLine()
	if n := len(codeWord().Find(line)); n > 0 {
		block.Advance(n)
		return ast.NewTextSegment(at.WithStop(at.Start + n))
	}
	node := p.InlineParser.Parse(parent, block, pc)
	if mark, ok := node.(*parser.Delimiter); ok {
		after, _ := utf8.DecodeRune(line[mark.Length:])
		mark.CanOpen = mark.CanOpen && startsPhrase(before, after, mark.Length)
		mark.CanClose = mark.CanClose && (mark.Length > 1 || before != '/')
	}
	return node
}

// startsPhrase reports whether a run of marks stands between characters where a writer would begin emphasis.
func startsPhrase(before, after rune, marks int) bool {
	inWord := before <= unicode.MaxASCII && (unicode.IsLetter(before) || unicode.IsDigit(before) || before == ')' || before == ']')
	if marks == 1 {
		return !inWord && !strings.ContainsRune("/.", before) && !strings.ContainsRune("/.", after)
	}
	return !inWord && (before != '/' || after != '/' && after != '.')
}

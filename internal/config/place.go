package config

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// place is where a key is written, so that a mistake can name its line.
type place struct {
	key          []string
	item         bool // the key's last part is a string in a list
	line, column int
}

// deepestKey is beyond any valid key.
const deepestKey = 6

// placeFinder walks a document from top to bottom.
type placeFinder struct {
	text                    string
	offset, line, lineStart int
	found                   []place
}

// findPlaces covers the text up to its first syntax error.
func findPlaces(text string) []place {
	finder := placeFinder{text: text, line: 1}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table []string
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			finder.visit(table, node)
		} else {
			table = finder.visit(nil, node)
		}
	}
	return finder.found
}

func (f *placeFinder) visit(key []string, node *unstable.Node) []string {
	switch node.Kind {
	case unstable.Table, unstable.ArrayTable, unstable.KeyValue:
		for parts := node.Key(); parts.Next(); {
			key = f.add(key, parts.Node())
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind != unstable.String {
			f.visit(key, node.Value())
		}
	case unstable.InlineTable, unstable.Array:
		for children := node.Children(); children.Next(); {
			f.visit(key, children.Node())
		}
	case unstable.String:
		f.add(key, node)
	}
	return key
}

func (f *placeFinder) add(key []string, node *unstable.Node) []string {
	if len(key) == deepestKey {
		return key
	}
	for ; f.offset < int(node.Raw.Offset); f.offset++ {
		if f.text[f.offset] == '\n' {
			f.line, f.lineStart = f.line+1, f.offset+1
		}
	}
	key = append(slices.Clip(key), string(node.Data))
	f.found = append(f.found, place{key, node.Kind == unstable.String, f.line, f.offset - f.lineStart + 1})
	return key
}

func (l *layer) lineOf(key ...string) int {
	for _, p := range l.places {
		if slices.EqualFunc(p.key, key, strings.EqualFold) {
			return p.line
		}
	}
	return 1
}

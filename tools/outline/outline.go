// Package outline picks the lines by which one finds one's way in a long file: declarations and headings.
package outline

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const width = 80

type entry struct {
	line, depth int
	text        string
}

var (
	declaration = lazy(`^(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|async|unsafe|` +
		`extern|open|override|data|sealed|declare|local|typedef|suspend|partial|inline) +)*` +
		`(?:func|function\*?|fun|fn|def|defp|defmodule|sub|proc|class|struct|enum|union|trait|impl|interface|protocol|extension|object|` +
		`record|type|module|mod|namespace|macro_rules!|message|service|resource)[ <]+[\w("*&<'$]` +
		`|^(?:describe|it|test|context)(?:\.\w+)?[( ]["'` + "`" + `]` +
		`|^(?:(?:export|const|let|var) +)*[\w$.]+ *[=:] *(?:async +)?(?:function\b|\(.*=> *[{(]?$)` +
		`|^(?i:create +(?:or +replace +)?(?:table|view|function|procedure|trigger) )`)
	// Functions and methods of the C family have no keyword.
	signature = lazy(`^(?:[\w<>\[\],.?:*&~@$]+ +)*[*&#]*[\w:~$]+(?:<.*>)? ?\([^;]*$`)
	statement = lazy(`^(?:if|else|for|foreach|while|do|switch|case|catch|try|return|throw|new|await|yield|with|match|go|defer|using|lock|synchronized)\b`)
	heading   = lazy(`^(?:(#{1,6}) |(={1,6}) |\\(?:chapter|(?:sub)*section)\b)`)
	part      = lazy(`^\[(?:cell|page) \d+|^(?:#+|def|class) \w`)
	section   = lazy(`^(?:\[.*\]|"?[\w./$@{} -]+"? ?: ?[\[{]?)$`)
)

func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Of gives numbered lines of text from the line first on, in at most about limit bytes. It prefers outer declarations
// to inner ones, and says whether it had to leave any out.
func Of(name, text string, first, limit int) (outline string, partial bool) {
	entries := slices.DeleteFunc(entriesOf(strings.ToLower(filepath.Ext(name)), text), func(e entry) bool { return e.line < first })
	all := len(entries)
	for size(entries) > limit {
		deepest := slices.MaxFunc(entries, func(a, b entry) int { return a.depth - b.depth }).depth
		outer := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.depth == deepest })
		// A few outer lines, such as a file's one class, would be no guide.
		if size(outer) < limit/8 {
			break
		}
		entries = outer
	}
	if size(entries) > limit {
		for i := range entries {
			entries[i].text = withoutParameters(entries[i].text)
		}
	}
	// What is still too much is thinned out evenly.
	shown := len(entries) * limit / max(size(entries), limit)
	var out strings.Builder
	for i := range shown {
		e := entries[i*len(entries)/shown]
		fmt.Fprintf(&out, "%d:%s\n", e.line, e.text)
	}
	return out.String(), shown < all
}

func size(entries []entry) (n int) {
	for _, e := range entries {
		n += len(e.text) + 6
	}
	return n
}

// withoutParameters passes over a Go method's receiver, and keeps a test's title.
func withoutParameters(text string) string {
	from := min(len("func ("), len(text))
	if i := strings.IndexByte(text[from:], '('); i >= 0 && !strings.ContainsAny(text, "'\"`") {
		return strings.TrimSpace(text[:from+i])
	}
	return text
}

func entriesOf(extension, text string) (entries []entry) {
	depthOf := depthInCode
	switch extension {
	case ".go", ".py", ".rs", ".rb", ".kt", ".swift", ".scala", ".ex", ".lua", ".pl", ".sql":
		depthOf = depthByKeyword
	case ".ipynb", ".pdf":
		depthOf = func(line string, _ int) (int, bool) { return 0, part().MatchString(line) }
	case ".md", ".markdown", ".mdx", ".adoc", ".tex":
		depthOf = depthInProse()
	case ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg":
		depthOf = depthInData
	case ".log", ".csv", ".tsv", ".jsonl", ".txt":
		return nil
	}
	n := 0
	for line := range strings.Lines(text) {
		n++
		bare := strings.TrimSpace(line)
		if bare == "" || len(bare) > 400 {
			continue
		}
		if depth, ok := depthOf(bare, strings.Index(line, bare)); ok {
			bare = strings.TrimRight(bare, " {:")
			entries = append(entries, entry{n, depth, strings.ToValidUTF8(bare[:min(len(bare), width)], "")})
		}
	}
	return entries
}

func depthByKeyword(line string, indent int) (int, bool) {
	return indent, indent <= 8 && strings.ContainsAny(line, " (") && declaration().MatchString(line)
}

func depthInCode(line string, indent int) (int, bool) {
	if _, ok := depthByKeyword(line, indent); ok {
		return indent, true
	}
	if strings.ContainsAny(line[:1], "*/#@") { // comments, directives and annotations
		return 0, false
	}
	if indent == 0 {
		line = strings.TrimSuffix(line, ";") // a prototype
	}
	// Without a body or a type before it, the line is a call.
	opens := strings.HasSuffix(line, "{") && !strings.Contains(line, "=>") && strings.Count(line, "(") == strings.Count(line, ")")
	before, _, isCall := strings.Cut(line, "(")
	typed := strings.Contains(strings.TrimSpace(before), " ") && (strings.HasSuffix(line, ")") || strings.HasSuffix(line, ","))
	return indent, isCall && indent <= 4 && (opens || typed || indent == 0 && strings.HasSuffix(line, ")")) &&
		signature().MatchString(line) && !statement().MatchString(line)
}

func depthInData(line string, indent int) (int, bool) {
	return indent, indent <= 4 && section().MatchString(line)
}

func depthInProse() func(string, int) (int, bool) {
	fenced := false
	return func(line string, indent int) (int, bool) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		match := heading().FindStringSubmatch(line)
		if match == nil || fenced || indent > 0 {
			return 0, false
		}
		return len(match[1]) + len(match[2]), true
	}
}

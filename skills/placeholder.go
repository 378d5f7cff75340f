package skills

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	// A sum such as $10 or $1.50 is matched whole, so that it is not taken for $1.
	variable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\?\$(?:(ARGUMENTS\[\d+\]|[A-Za-z_]\w*|\d(?:[.,]?\d)*)|\{(\w+)(?::-([^{}]*))?\})`)
	})
	price = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[kKMB]\b| ?(?:/|per |a )(?:mo|month|year|yr|day|hour|hr|user|seat|GB)\b| [mb]illion)`)
	})
	word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`) })
)

// Words splits arguments at spaces, except within quotes.
func Words(args string) (words []string) {
	for _, parts := range word().FindAllStringSubmatch(args, -1) {
		words = append(words, strings.Join(parts[1:], ""))
	}
	return words
}

// placeholder is a $name in a region. Whether it stands for anything shows later.
type placeholder struct {
	start, end     int
	name, fallback string
}

func placeholders(text string) (all []placeholder) {
	if !strings.Contains(text, "$") {
		return nil
	}
	for _, m := range variable().FindAllStringSubmatchIndex(text, -1) {
		group := func(i int) string { return text[max(m[2*i], 0):max(m[2*i+1], 0)] }
		p := placeholder{m[0], m[1], group(1) + group(2), group(3)}
		if text[p.start] != '\\' && (p.digit() < 0 || !price().MatchString(text[p.end:])) {
			all = append(all, p)
		}
	}
	return all
}

// digit gives the N of $N, or -1.
func (p placeholder) digit() int {
	if n, err := strconv.Atoi(p.name); err == nil && len(p.name) == 1 {
		return n
	}
	return -1
}

// meansArgument reports whether a $N is the author's way to name an argument, rather than part of some code.
// Code blocks and lines of code are never taken so, since shells, awk, SQL and regular expressions all have a $1.
func (s Skill) meansArgument(r region, p placeholder) bool {
	before, after := r.text[:p.start], r.text[p.end:]
	switch r.kind {
	case shell:
		return quotingAt(r.text, p.start) != singleQuoted && !strings.Contains(before, "()")
	case codeSpan:
		// A name or a path, as in `legacy/$1`, in a file that is known to take arguments.
		return (s.Kind == Command || s.Hint != "" || s.Arguments != nil) && !strings.ContainsAny(r.text, " {}'\"=")
	case prose:
		inBraces := strings.LastIndexByte(before, '{') > strings.LastIndexByte(before, '}') && strings.Contains(after, "}")
		indentedCode := strings.HasPrefix(before, "\t") || strings.HasPrefix(before, "    ")
		if text := strings.TrimSpace(before); text != "" && strings.ContainsAny(text[:1], "-*+0123456789") {
			indentedCode = false // an item of a list
		}
		return !inBraces && !indentedCode
	}
	return false
}

// numbering is how a file counts its arguments.
type numbering struct {
	first int // 0 since Claude Code changed it, 1 in older files and in Codex's
	count int // how many it names, without a gap; a $5 after no $4 is a price
}

func (s Skill) numbering(all []region) numbering {
	var meant, anywhere [11]bool
	for _, r := range all {
		for _, p := range placeholders(r.text) {
			if n := p.digit(); n >= 0 {
				anywhere[n], meant[n] = true, meant[n] || s.meansArgument(r, p)
			}
		}
	}
	n := numbering{first: 1}
	if meant[0] || s.Arguments != nil {
		n.first = 0
	}
	// A file that takes arguments by its hint may name them in code alone.
	if slices.Contains(meant[:], true) || s.Hint != "" && !strings.Contains(s.Body, "$ARGUMENTS") {
		n.count = max(slices.Index(anywhere[n.first:], false), len(s.Arguments)+1)
		if meant[2] && n.first == 1 {
			n.count = max(n.count, 2)
		}
	}
	return n
}

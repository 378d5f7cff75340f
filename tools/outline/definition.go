package outline

import (
	"path/filepath"
	"strings"
)

// maxEnclosing is the most lines that are worth showing for the sake of one within them.
const maxEnclosing = 100

// Definition gives the lines, counted from 0 and both included, of what is defined at a line or around it, with the
// comment above. It goes by indentation, and in Markdown by headings.
func Definition(name string, lines []string, at int) (from, to int) {
	if extension := strings.ToLower(filepath.Ext(name)); extension == ".md" || extension == ".mdx" {
		return chapter(lines, at)
	}
	match := at
	for at+1 < len(lines) && at < match+maxEnclosing && isComment(lines[at]) {
		at++
	}
	from, to = at, end(lines, at, len(lines))
	for !declares(lines[from]) {
		outer := parent(lines, from)
		if outer < 0 {
			break
		}
		last := end(lines, outer, outer+maxEnclosing+1)
		if last-outer >= maxEnclosing || last < at {
			break
		}
		from, to = outer, last
	}
	return min(commentAbove(lines, from), match), to
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func declares(line string) bool {
	bare := strings.TrimSpace(line)
	if bare == "" || len(bare) > 400 {
		return false
	}
	_, ok := depthInCode(bare, min(indentOf(line), 4))
	return ok
}

func hasPrefix(line string, prefixes ...string) bool {
	bare := strings.TrimSpace(line) + " "
	for _, prefix := range prefixes {
		if strings.HasPrefix(bare, prefix) {
			return true
		}
	}
	return false
}

// isComment takes in decorators and attributes.
func isComment(line string) bool {
	return hasPrefix(line, "//", "/*", "* ", "*/", "** ", "# ", "#[", "@", "-- ")
}

// continues reports whether a line belongs to one above it that is indented as far.
func continues(line string) bool { return hasPrefix(line, "{", "}", ")", "]", "end ", "where ") }

// parent gives the line that opens the block in which a line stands, or -1.
func parent(lines []string, at int) int {
	depth := indentOf(lines[at])
	if continues(lines[at]) || strings.TrimSpace(lines[at]) == "" {
		depth++
	}
	for i := at - 1; i >= max(at-maxEnclosing, 0) && depth > 0; i-- {
		bare := strings.TrimSpace(lines[i])
		isLabel := strings.HasSuffix(bare, ":") && !strings.Contains(bare, " ") && lines[i] == bare && i > 0 && strings.HasSuffix(nearestAbove(lines, i), ";")
		if bare != "" && indentOf(lines[i]) < depth && !continues(bare) && !isComment(bare) && bare[0] != '#' && !isLabel {
			return i
		}
	}
	return -1
}

func nearestAbove(lines []string, at int) (bare string) {
	for i := at - 1; i >= 0 && bare == ""; i-- {
		bare = strings.TrimSpace(lines[i])
	}
	return bare
}

// end gives the last line of the block that a line opens, looking no further than limit. Between braces, and in strings
// of several lines, indentation says nothing: labels and directives stand at the margin.
func end(lines []string, start, limit int) (last int) {
	depth, braced, quote := indentOf(lines[start]), false, ""
	last = start
	for i := start; i < min(limit, len(lines)); i++ {
		bare := strings.TrimSpace(lines[i])
		outer := bare != "" && quote == "" && indentOf(lines[i]) <= depth
		if quote != "" || !isComment(bare) {
			quote = quoteAfter(bare, quote)
		}
		switch {
		case bare == "":
			continue
		case !outer, braced && bare[0] != '}':
		case i == start, continues(bare) && indentOf(lines[i]) == depth:
			code, _, _ := strings.Cut(bare, " //")
			braced = strings.HasSuffix(strings.TrimSpace(code), "{")
		default:
			return last
		}
		last = i
	}
	return last
}

// quoteAfter gives the quote of a string of several lines that is open after a line, given the one open before it.
func quoteAfter(line, quote string) string {
	for i := 0; i < len(line); i++ {
		rest := line[i:]
		switch {
		case rest[0] == '\\' && quote != "`":
			i++
		case quote != "":
			if strings.HasPrefix(rest, quote) {
				i, quote = i+len(quote)-1, ""
			}
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "# "):
			return ""
		case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
			i, quote = i+2, rest[:3]
		case strings.IndexByte("\"'`", rest[0]) >= 0:
			quote = rest[:1]
		}
	}
	if quote == `"` || quote == "'" {
		return ""
	}
	return quote
}

// commentAbove gives the line at which the comment on a line starts. One blank line may follow a block comment.
func commentAbove(lines []string, at int) int {
	if at >= 2 && strings.TrimSpace(lines[at-1]) == "" && strings.TrimSpace(lines[at-2]) == "*/" && indentOf(lines[at]) > 0 {
		at--
	}
	for at > 0 && isComment(lines[at-1]) {
		at--
	}
	return at
}

// chapter is the section under a heading. Any other line, in a long section, gives its paragraph.
func chapter(lines []string, at int) (from, to int) {
	depthOf, level := depthInProse(), 0
	to = len(lines) - 1
	for i, line := range lines {
		depth, ok := depthOf(strings.TrimSpace(line), indentOf(line))
		if ok && i <= at {
			from, level = i, depth
		} else if ok && (depth <= level || from != at) {
			to = i - 1
			break
		}
	}
	if from == at || to-from < maxEnclosing {
		return from, to
	}
	from, to = at, at
	for from > 0 && strings.TrimSpace(lines[from-1]) != "" {
		from--
	}
	for to+1 < len(lines) && strings.TrimSpace(lines[to+1]) != "" {
		to++
	}
	return from, to
}

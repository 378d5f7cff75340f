package lean

import "strings"

// grouped names a file once above a run of its `path:line:text` and `path-line-text` lines. Nothing is lost.
func grouped(lines []string) string {
	// owners[i] is the file of line i. A line of context belongs to the match before or after it.
	owners := make([]string, len(lines))
	for i, line := range lines {
		path, _, _ := strings.Cut(line, ":")
		if strings.ContainsAny(path, "./") && !strings.ContainsAny(path, " \t") && digits(path) == 0 && numbered(line, path, ':') {
			owners[i] = path
		}
	}
	adopt := func(i, neighbour int) {
		if owners[i] == "" && numbered(lines[i], owners[neighbour], '-') {
			owners[i] = owners[neighbour]
		}
	}
	for i := 1; i < len(lines); i++ {
		adopt(i, i-1)
	}
	for i := len(lines) - 2; i >= 0; i-- {
		adopt(i, i+1)
	}

	var text strings.Builder
	open := ""
	for i, line := range lines {
		if i > 0 {
			text.WriteByte('\n')
		}
		owner := owners[i]
		if owner != open && line != "--" {
			if open != "" && owner == "" && digits(line) > 0 {
				text.WriteByte('\n') // or this line would pass for one of the group
			}
			open = ""
			if owner != "" && i+1 < len(lines) && owners[i+1] == owner {
				open = owner
				text.WriteString(owner + "\n")
			}
		}
		if open != "" && owner == open {
			line = line[len(open)+1:]
		}
		text.WriteString(line)
	}
	return text.String()
}

// numbered reports whether line starts with path and then a number between two separators.
func numbered(line, path string, separator byte) bool {
	rest, ok := strings.CutPrefix(line, path)
	if !ok || path == "" || rest == "" || rest[0] != separator {
		return false
	}
	n := digits(rest[1:])
	return n > 0 && n+1 < len(rest) && rest[n+1] == separator
}

func digits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }

package markdown

import "strings"

// This file recognises the marks that begin a block, each from one line without its indentation.

// indentation returns the columns of white space that begin line, and the text after them.
func indentation(line string) (columns int, text string) {
	text = strings.TrimLeft(line, " \t")
	for _, c := range line[:len(line)-len(text)] {
		columns++
		if c == '\t' {
			columns = (columns + 3) / 4 * 4
		}
	}
	return columns, text
}

// outdent removes up to so many columns of white space.
func outdent(line string, columns int) string {
	for columns > 0 && line != "" {
		switch line[0] {
		case ' ':
			columns--
		case '\t':
			columns -= 4
		default:
			return line
		}
		line = line[1:]
	}
	return strings.Repeat(" ", max(-columns, 0)) + line
}

// run counts the bytes from set that begin s.
func run(s, set string) int { return len(s) - len(strings.TrimLeft(s, set)) }

func isRule(text string) bool {
	return run(text, "-*_") > 0 && run(text, text[:1]+" \t") == len(text) && strings.Count(text, text[:1]) >= 3
}

// underline returns the level of the heading that text makes of the line above, or 0.
func underline(text string) int {
	text = strings.TrimRight(text, " \t")
	if len(text) < 2 || run(text, text[:1]) < len(text) {
		return 0
	}
	return strings.IndexByte("=-", text[0]) + 1
}

// heading returns the level of a heading, or 0, and its title.
func heading(text string) (level int, title string) {
	level = run(text, "#")
	if level > 6 || level < len(text) && run(text[level:], " \t") == 0 {
		return 0, ""
	}
	title = strings.TrimRight(text[level:], " \t")
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
		title = open
	}
	return level, strings.TrimSpace(title)
}

// fenceMark returns the backticks or tildes that open a code block, or "", and what follows them.
func fenceMark(text string) (mark, info string) {
	n := max(run(text, "`"), run(text, "~"))
	if n < 3 || text[0] == '`' && strings.Contains(text[n:], "`") {
		return "", ""
	}
	return text[:n], strings.TrimSpace(text[n:])
}

// itemMark returns the bullet or number that begins a list item, or "".
func itemMark(text string) string {
	digits, ends := run(text, "0123456789"), "-+*"
	if digits > 0 {
		ends = ".)"
	}
	if digits > 9 || run(text[digits:], ends) != 1 || digits+1 < len(text) && run(text[digits+1:], " \t") == 0 {
		return ""
	}
	return text[:digits+1]
}

// cells splits a table's row at the pipes that are not escaped.
func cells(row string) []string {
	// The source has no control characters left, so NUL can stand for an escaped pipe.
	row = strings.ReplaceAll(strings.TrimSpace(row), `\|`, "\x00")
	parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.TrimSpace(part), "\x00", "|")
	}
	return parts
}

// delimiters returns the cells of the row that divides a table's head from its body, or nil.
func delimiters(text string) []string {
	if run(text, "|:- \t") < len(text) || !strings.Contains(text, "|") {
		return nil
	}
	parts := cells(text)
	for _, part := range parts {
		if dashes := strings.Trim(part, ":"); dashes == "" || run(dashes, "-") < len(dashes) {
			return nil
		}
	}
	return parts
}

package memory

import (
	"strings"
	"unicode"
)

// entry is a preference and its lines [from, to).
type entry struct {
	text     string
	from, to int
}

// parse takes each list item, with what is wrapped, nested or fenced under it, and each line of plain text.
// Headings, rules and comments are for the reader.
func parse(text string) []entry {
	var entries []entry
	var margin int    // of the last entry
	var listed bool   // the last entry is a list item that may go on
	var closer string // ends the open fence or comment
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace))
		_, bullet := cutBullet(content)
		last := len(entries) - 1
		adjoins := last >= 0 && entries[last].to == i
		switch {
		case closer == "-->" || closer == "" && strings.HasPrefix(content, "<!--"):
			closer = "-->"
			if strings.Contains(content, closer) {
				closer = ""
			}
			listed = false
		case closer != "":
			entries[last].to = i + 1
			if strings.HasPrefix(content, closer) {
				closer = ""
			}
		case content == "":
		case isRule(content):
			if adjoins && !listed && entries[last].from == i-1 {
				entries = entries[:last] // an underlined heading
			}
			listed = false
		case strings.HasPrefix(strings.TrimLeft(content, "#")+" ", " "):
			listed = false
		default:
			fence := (strings.HasPrefix(content, "```") || strings.HasPrefix(content, "~~~")) && !strings.Contains(strings.TrimLeft(content, "`"), "`")
			if fence {
				closer = content[:3]
			}
			if listed && (indent > margin || !bullet && adjoins) || fence && adjoins {
				entries[last].to = i + 1
			} else {
				entries, margin, listed = append(entries, entry{from: i, to: i + 1}), indent, bullet
			}
		}
	}
	kept := entries[:0]
	for _, e := range entries {
		own := make([]string, 0, e.to-e.from)
		for _, line := range lines[e.from:e.to] {
			own = append(own, strings.TrimRightFunc(line, unicode.IsSpace))
		}
		own[0], _ = cutBullet(strings.TrimSpace(own[0]))
		e.text = strings.TrimSpace(strings.Join(own, "\n"))
		if e.text != "" {
			kept = append(kept, e)
		}
	}
	return kept
}

func isRule(line string) bool { return len(line) >= 3 && strings.Trim(line, "-=*_ ") == "" }

// cutBullet removes a list marker, if the line has one.
func cutBullet(line string) (string, bool) {
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	marker := line[:end]
	number := strings.TrimLeft(marker, "0123456789")
	if marker == "-" || marker == "*" || marker == "+" || marker == "•" || marker == "–" || number != marker && (number == "." || number == ")") {
		return strings.TrimSpace(line[end:]), true
	}
	return line, false
}

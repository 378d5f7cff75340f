package instructions

import "strings"

// repeats is what the files of one folder have said so far. A CLAUDE.md is often a copy of the AGENTS.md beside it,
// with a few changes.
type repeats map[passage]bool

// passage is a paragraph, a bullet or a code block, with what gives it its meaning.
type passage struct {
	heading, leadIn string
	text            string
}

// without gives a text less the passages that an earlier one had under the same heading, and remembers the rest.
func (said repeats) without(text string) string {
	var kept strings.Builder
	var at passage
	var all []passage
	var heading, leadIn string // said before, so written only if something under them is new
	dropped, ledIn := false, false
	for _, block := range blocks(text) {
		at.text = strings.TrimSpace(block)
		isHeading, isLeadIn := strings.HasPrefix(block, "#"), !isBullet(block) && strings.HasSuffix(at.text, ":")
		if isHeading {
			at.heading, heading = "", ""
		}
		if isHeading || isLeadIn || !ledIn && !isBullet(block) && !isFence(block) {
			at.leadIn, leadIn = "", ""
		}
		all = append(all, at)
		switch {
		case isHeading && namesReader(block):
			heading, at.text = block, ""
		case !said[at]:
			kept.WriteString(heading + leadIn + block)
			heading, leadIn = "", ""
		case isHeading:
			heading = block
		case isLeadIn:
			leadIn = block
		default:
			dropped = true
		}
		if isHeading {
			at.heading = at.text
		} else if isLeadIn {
			at.leadIn = at.text
		}
		ledIn = isLeadIn
	}
	for _, p := range all {
		said[p] = true
	}
	if !dropped {
		return text
	}
	return trim(kept.String())
}

// namesReader reports whether a heading is just the file's name, which is what a copy changes first.
func namesReader(heading string) bool {
	name := strings.TrimSuffix(strings.ToLower(strings.Trim(heading, "# \n")), ".md")
	return name == "claude" || name == "agents"
}

// blocks parts a text into headings and passages, each with the blank lines after it.
func blocks(text string) (all []string) {
	start, offset, fence, ended := 0, 0, "", false
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		atMargin := content != "" && line[0] != ' ' && line[0] != '\t'
		if fence == "" && atMargin && offset > start && (ended || isBullet(line) || isFence(line) || line[0] == '#') {
			all, start = append(all, text[start:offset]), offset
		}
		ended = content == "" || fence == "" && line[0] == '#'
		if fence == "" && isFence(content) {
			fence = content[:len(content)-len(strings.TrimLeft(content, "`~"))]
		} else if fence != "" && strings.HasPrefix(content, fence) {
			fence = ""
		}
		offset += len(line)
	}
	return append(all, text[start:])
}

func isBullet(line string) bool {
	return strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

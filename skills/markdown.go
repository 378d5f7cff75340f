package skills

import "strings"

// region is a stretch of a skill's text.
type region struct {
	kind regionKind
	text string // of a shell region, the command alone
}

type regionKind int

const (
	prose regionKind = iota
	codeSpan
	codeBlock
	shell // !`command`, or a block that opens with ```!
)

// regions parts Markdown. Fences count at any indent, since people put them in lists.
func regions(text string) (all []region) {
	fence, runs := "", false
	var block strings.Builder
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		mark := fenceOf(content)
		switch {
		case fence == "" && mark != "" && !strings.Contains(content[len(mark):], "`"):
			fence, runs = mark, strings.TrimSpace(content[len(mark):]) == "!"
			block.WriteString(line)
		case fence == "":
			all = append(all, inline(line)...)
		case content != mark || !strings.HasPrefix(mark, fence):
			block.WriteString(line)
		case runs:
			_, command, _ := strings.Cut(block.String(), "\n")
			all = append(all, region{shell, strings.TrimSpace(command)}, region{prose, "\n"})
			fence, block = "", strings.Builder{}
		default:
			all = append(all, region{codeBlock, block.String() + line})
			fence, block = "", strings.Builder{}
		}
	}
	return append(all, region{codeBlock, block.String()})
}

func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
}

// inline parts a line into prose, code spans and commands.
func inline(line string) (all []region) {
	for {
		start := strings.IndexByte(line, '`')
		if start < 0 {
			return append(all, region{prose, line})
		}
		before, rest := line[:start], strings.TrimLeft(line[start:], "`")
		ticks := line[start : len(line)-len(rest)]
		inside, after, closed := strings.Cut(rest, ticks)
		lead, marked := strings.CutSuffix(before, "!")
		switch {
		case !closed:
			return append(all, region{prose, line})
		case marked && strings.TrimSpace(inside) != "" && (lead == "" && all == nil || lead != "" && strings.ContainsAny(lead[len(lead)-1:], " \t(:*\"")):
			all = append(all, region{prose, lead}, region{shell, inside})
		default:
			all = append(all, region{prose, before}, region{codeSpan, ticks + inside + ticks})
		}
		line = after
	}
}

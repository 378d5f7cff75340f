package markdown

import (
	"slices"
	"strings"

	"stet/internal/text/plain"
	"stet/tui/syntax"
	"stet/tui/theme"
)

const (
	maxDepth = 16 // of nested lists, quotes or styles
	maxHeld  = 8  // lines of a paragraph that wait for an open mark to close
)

// container is an open quote or list item.
type container struct {
	quote   bool
	indent  int    // source columns that continue an item
	label   string // shown before an item's first line
	started bool   // whether any of it has been shown
}

type fence struct {
	mark   string
	indent int
	code   syntax.Highlighter
}

// blocks turns source lines into screen lines, holding only what a later line may still change.
// It stands in for goldmark's block parser, which needs the whole document and cannot resume.
type blocks struct {
	width int
	t     *theme.Theme
	out   []string

	open      []container
	paragraph []string
	table     table
	fence     fence
	begun     bool // whether anything has been shown
	gap       bool // whether a blank line is due before the next
}

func (b *blocks) clone() *blocks {
	c := *b
	c.open, c.paragraph = slices.Clone(b.open), slices.Clone(b.paragraph)
	c.table.rows, c.table.widths = slices.Clone(b.table.rows), slices.Clone(b.table.widths)
	return &c
}

func (b *blocks) feed(line string) {
	line = plain.Visible(strings.TrimSuffix(line, "\r"))
	if !b.begun {
		line = strings.TrimPrefix(line, "\ufeff")
	}
	line, kept := b.continued(line)
	if b.fence.mark != "" && kept == len(b.open) {
		b.fenced(line)
		return
	}
	for {
		indent, text := indentation(line)
		inParagraph := len(b.paragraph) > 0 && kept == len(b.open)
		if inParagraph && indent < 4 && b.promote(text) {
			return
		}
		inner, rest, ok := b.opening(indent, text, inParagraph)
		if !ok || kept >= maxDepth {
			b.leaf(line, kept)
			return
		}
		b.close(kept)
		b.open, line, kept = append(b.open, inner), rest, kept+1
		if strings.TrimSpace(rest) == "" {
			b.emit("") // an empty item still has its bullet
			return
		}
	}
}

// continued strips the marks by which line stays in the open containers, and counts those it stays in.
func (b *blocks) continued(line string) (rest string, kept int) {
	for i, c := range b.open {
		switch indent, text := indentation(line); {
		case c.quote && indent < 4 && strings.HasPrefix(text, ">"):
			line = outdent(text[1:], 1)
		// Models often leave the code in a list item unindented; the closing fence shows what they meant.
		case !c.quote && (indent >= c.indent || text == "" || b.fence.mark != ""):
			line = outdent(line, c.indent)
		default:
			return line, i
		}
	}
	return line, len(b.open)
}

// opening recognises the start of a quote or a list item.
func (b *blocks) opening(indent int, text string, inParagraph bool) (c container, rest string, ok bool) {
	if indent >= 4 || isRule(text) {
		return c, "", false
	}
	if rest, ok := strings.CutPrefix(text, ">"); ok {
		return container{quote: true}, outdent(rest, 1), true
	}
	mark := itemMark(text)
	spaces, content := indentation(text[len(mark):])
	// Unlike CommonMark, any number may follow a paragraph's line: breaks are kept, so only the indent is at stake.
	if mark == "" || inParagraph && content == "" {
		return c, "", false
	}
	if spaces > 4 || content == "" {
		spaces = 1
	}
	c, rest = container{indent: indent + len(mark) + spaces, label: mark + " "}, outdent(text[len(mark):], spaces)
	if len(mark) == 1 {
		c.label = "• "
	}
	if len(rest) > 4 && slices.Contains([]string{"[ ] ", "[x] ", "[X] "}, rest[:4]) {
		c.label, rest = strings.TrimPrefix(c.label, "• ")+strings.NewReplacer("x", "✓", "X", "✓").Replace(rest[:4]), rest[4:]
	}
	return c, rest, true
}

// promote makes the paragraph's last line a heading or a table's head, if text says that it is one.
func (b *blocks) promote(text string) bool {
	last := b.paragraph[len(b.paragraph)-1]
	level, aligns := underline(text), delimiters(text)
	if level == 0 && (aligns == nil || len(aligns) != len(cells(last))) {
		return false
	}
	b.paragraph = b.paragraph[:len(b.paragraph)-1]
	b.flushParagraph()
	if level > 0 {
		b.heading(level, last)
	} else {
		b.table = table{aligns: aligns, widths: make([]int, len(aligns))}
		b.table.head, b.gap = b.table.measure(last, b.t), true
	}
	return true
}

// leaf handles what is left of a line within the first kept containers.
func (b *blocks) leaf(line string, kept int) {
	indent, text := indentation(line)
	level, title := heading(text)
	mark, info := fenceMark(text)
	switch {
	case text == "":
		b.close(kept)
		b.gap = true
	case mark != "" && (indent < 4 || kept > 0):
		b.close(kept)
		name := info[:strings.IndexAny(info+" ", " \t,:{")]
		b.fence = fence{mark, indent, syntax.For(name)}
		b.fenceRule(info)
	case indent >= 4 && len(b.paragraph) == 0:
		b.close(kept)
		b.code(outdent(line, 4))
	case indent < 4 && level > 0:
		b.close(kept)
		b.heading(level, title)
	case indent < 4 && isRule(text):
		b.close(kept)
		b.emit(b.t.Dim(strings.Repeat("─", b.room())))
	case b.table.head != nil && kept == len(b.open) && strings.Contains(text, "|"):
		if b.table.add(text, b.t) {
			b.emit(b.table.release(b.room(), b.t)...)
		}
	default:
		if len(b.paragraph) == 0 {
			b.close(kept)
		} else if len(b.paragraph) >= maxHeld || settled(strings.Join(b.paragraph, "\n")) {
			b.flushParagraph()
		}
		b.paragraph = append(b.paragraph, strings.TrimRight(text, " \t"))
	}
}

func (b *blocks) fenced(line string) {
	indent, text := indentation(line)
	if mark, info := fenceMark(text); indent < b.fence.indent+4 && info == "" && strings.HasPrefix(mark, b.fence.mark) {
		b.close(len(b.open))
		return
	}
	b.code(b.fence.code.Line(outdent(line, b.fence.indent), b.t))
}

func (b *blocks) fenceRule(info string) {
	b.code(b.t.Dim(theme.Truncate(strings.TrimSpace("─── "+plain.Line(info, 200)), b.width)))
}

// code shows a line as it is, at the left edge, for the terminal to wrap: a copy of it is then exact.
func (b *blocks) code(line string) {
	if slices.ContainsFunc(b.open, func(c container) bool { return !c.quote && !c.started }) {
		b.emit("")
	}
	// Bubble Tea counts no width for a tab, and would lose its place if one made the line wrap.
	if spaced := theme.ExpandTabs(line, 8); spaced != line && theme.Width(spaced) >= b.width {
		line = spaced
	}
	b.separate()
	b.out = append(b.out, line)
}

func (b *blocks) heading(level int, title string) {
	title = inline(title, theme.Unbroken, b.t)
	switch level {
	case 1:
		title = b.t.Heading(b.t.Underline(title))
	case 2:
		title = b.t.Heading(title)
	default:
		title = b.t.Bold(title)
	}
	b.gap = b.gap || len(b.open) == 0
	b.emit(theme.WrapProse(title, b.room())...)
}

func (b *blocks) flushParagraph() {
	if len(b.paragraph) > 0 {
		b.emit(theme.WrapProse(inline(strings.Join(b.paragraph, "\n"), theme.Unbroken, b.t), b.room())...)
		b.paragraph = b.paragraph[:0]
	}
}

// close ends the open paragraph, table or code block, and all containers after the first kept.
func (b *blocks) close(kept int) {
	b.flushParagraph()
	if b.table.head != nil {
		b.emit(b.table.release(b.room(), b.t)...)
		b.table, b.gap = table{}, true
	}
	if b.fence.mark != "" {
		b.fenceRule("")
		b.fence = fence{}
	}
	b.open = b.open[:kept]
}

// margin is what containers put before a line. However deep they are, text keeps a third of the width.
func (b *blocks) margin(open []container) string {
	var margin strings.Builder
	for _, c := range open {
		switch {
		case c.quote:
			margin.WriteString(b.t.Dim("│") + " ")
		case c.started:
			margin.WriteString(theme.Pad("", theme.Width(c.label)))
		default:
			margin.WriteString(b.t.Accent(c.label[:len(c.label)-1]) + " ")
		}
	}
	return theme.Truncate(margin.String(), b.width*2/3)
}

func (b *blocks) room() int { return max(b.width-theme.Width(b.margin(b.open)), 1) }

// separate shows the blank line that is due, within the containers that span it.
func (b *blocks) separate() {
	if b.gap && b.begun {
		spanning := slices.DeleteFunc(slices.Clone(b.open), func(c container) bool { return !c.started })
		b.out = append(b.out, strings.TrimRight(b.margin(spanning), " "))
	}
	b.gap, b.begun = false, true
}

func (b *blocks) emit(lines ...string) {
	for _, line := range lines {
		b.separate()
		b.out = append(b.out, strings.TrimRight(b.margin(b.open)+line, " "))
		for i := range b.open {
			b.open[i].started = true
		}
	}
}

package editor

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stet/internal/text/plain"
	"stet/tui/theme"
)

// cell is what the caret steps over: one character as a reader counts them, or a folded paste.
type cell struct {
	Text string `json:"text"`
	Chip string `json:"chip,omitzero"` // shown in place of Text
}

func split(text string) []cell {
	var cells []cell
	for text != "" {
		char, _ := theme.Next(text)
		cells, text = append(cells, cell{Text: char}), text[len(char):]
	}
	return cells
}

func join(cells []cell) string {
	var text strings.Builder
	for _, c := range cells {
		text.WriteString(c.Text)
	}
	return text.String()
}

// pack joins the cells between chips, for storage.
func pack(cells []cell) []cell {
	var parts []cell
	for len(cells) > 0 {
		n := slices.IndexFunc(cells, func(c cell) bool { return c.Chip != "" })
		if n < 0 {
			n = len(cells)
		}
		n = max(n, 1)
		parts, cells = append(parts, cell{join(cells[:n]), cells[0].Chip}), cells[n:]
	}
	return parts
}

func unpack(parts []cell) []cell {
	var cells []cell
	for _, part := range parts {
		if part.Chip != "" {
			cells = append(cells, part)
		} else {
			cells = append(cells, split(part.Text)...)
		}
	}
	return cells
}

func (c cell) newline() bool { return c.Text == "\n" }

func (c cell) is(class func(rune) bool) bool {
	r, _ := utf8.DecodeRuneInString(c.Text)
	return c.Chip == "" && class(r)
}

func (c cell) space() bool { return c.is(unicode.IsSpace) }

func (c cell) word() bool { return c.is(unicode.IsLetter) || c.is(unicode.IsDigit) }

func (c cell) solid() bool { return c.Chip == "" && !c.space() }

// shown is the cell on a row with so much room.
func (c cell) shown(room int) string {
	switch {
	case c.Chip != "":
		return theme.Truncate(plain.Visible(c.Chip), room)
	case c.newline():
		return ""
	case c.Text == "\t":
		return "    "[:min(4, room)]
	}
	return plain.Visible(c.Text)
}

// edit is one step of undo: put old back in place of the n cells at at.
type edit struct {
	at, n, caret int
	old          []cell
	step         int // unless zero, edits that have the same one are undone together
}

const maxUndo = 500

// buffer is the text, its caret and its layout.
type buffer struct {
	cells      []cell
	caret      int
	size       int // bytes, with pastes expanded
	version    int
	undo, redo []edit
	step       int // of the edits that are being made

	width  int
	starts []int // where the rows after the first begin, as far as they have been needed
}

// apply makes a change and returns the one that reverses it.
func (b *buffer) apply(e edit) edit {
	reverse := edit{e.at, len(e.old), b.caret, slices.Clone(b.cells[e.at : e.at+e.n]), e.step}
	for _, c := range reverse.old {
		b.size -= len(c.Text)
	}
	for _, c := range e.old {
		b.size += len(c.Text)
	}
	b.cells, b.caret = slices.Replace(b.cells, e.at, e.at+e.n, e.old...), e.caret
	// A change can move its word up a row, and that word may have begun on the row before.
	row, _ := slices.BinarySearch(b.starts, e.at)
	b.starts = b.starts[:max(row-2, 0)]
	b.version++
	return reverse
}

// replace puts cells in place of those from start to end, and the caret after them.
func (b *buffer) replace(start, end int, cells []cell) {
	if start < end || len(cells) > 0 {
		b.undo = append(b.undo[max(len(b.undo)-maxUndo, 0):], b.apply(edit{start, end - start, start + len(cells), cells, b.step}))
		b.redo = nil
	}
}

// typeText inserts at the caret. With extend, it is undone together with what was typed just before.
func (b *buffer) typeText(text string, extend bool) {
	start, cells := b.caret, split(text)
	// An accent, a skin tone or half of a flag arrives as a key of its own, and joins the character before it.
	if start > 0 && text[0] >= utf8.RuneSelf && b.cells[start-1].solid() {
		if joined := split(b.cells[start-1].Text + text); len(joined) == len(cells) {
			start, cells = start-1, joined
		}
	}
	n := len(b.undo)
	if !extend || n == 0 || start < b.undo[n-1].at || b.caret != b.undo[n-1].at+b.undo[n-1].n {
		b.replace(start, b.caret, cells)
		return
	}
	b.apply(edit{start, b.caret - start, start + len(cells), cells, b.step})
	b.undo[n-1].n = b.caret - b.undo[n-1].at
}

// revert undoes the last step of from, and records it in to.
func (b *buffer) revert(from, to *[]edit) {
	for last, e := range slices.Backward(*from) {
		*from, *to = (*from)[:last], append(*to, b.apply(e))
		if e.step == 0 || last > 0 && (*from)[last-1].step != e.step {
			break
		}
	}
}

// back returns the start of the run of matching cells that ends at i.
func (b *buffer) back(i int, match func(cell) bool) int {
	for i > 0 && match(b.cells[i-1]) {
		i--
	}
	return i
}

// forth returns the end of the run of matching cells that starts at i.
func (b *buffer) forth(i int, match func(cell) bool) int {
	for i < len(b.cells) && match(b.cells[i]) {
		i++
	}
	return i
}

func inLine(c cell) bool { return !c.newline() }

func (b *buffer) lineStart() int { return b.back(b.caret, inLine) }
func (b *buffer) lineEnd() int   { return b.forth(b.caret, inLine) }
func (b *buffer) previous() int  { return max(b.caret-1, 0) }
func (b *buffer) next() int      { return min(b.caret+1, len(b.cells)) }

// wordStart and wordEnd count a chip as a word.
func (b *buffer) wordStart(word func(cell) bool) int {
	i := b.back(b.caret, func(c cell) bool { return c.Chip == "" && !word(c) })
	return max(min(b.back(i, word), i-1), 0)
}

func (b *buffer) wordEnd() int {
	i := b.forth(b.caret, func(c cell) bool { return c.Chip == "" && !c.word() })
	return min(max(b.forth(i, cell.word), i+1), len(b.cells))
}

package editor

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/tui/editor/vim"
)

// mode is one of Vim's. Without that option the editor never leaves the first.
type mode int

const (
	inserting mode = iota
	normal
	selecting
	selectingLines
)

// modal is what the editor remembers for Vim's modes.
type modal struct {
	mode     mode
	pending  []string // the keys of a command that is not yet whole
	anchor   int      // the selection's other end
	register register
	search   vim.Command // the last one for a character

	// The last change, for the dot: its command, and what was typed after it from typedAt on.
	change  vim.Command
	typed   []cell
	typedAt int
}

// register is what was last cut or copied.
type register struct {
	cells []cell
	lines bool
}

// chipChar stands for a folded paste, which is one character and no letter.
const chipChar = "\uFFFC"

func (e *Editor) text() vim.Text {
	return vim.Text{Len: len(e.cells), Char: func(i int) string {
		if e.cells[i].Chip != "" {
			return chipChar
		}
		return e.cells[i].Text
	}}
}

// Takes is whether a key that the screen would act on belongs to Vim's modes just now.
func (e *Editor) Takes(key string) bool {
	if !e.opts.Vim {
		return false
	}
	if key == "esc" || key == "alt+esc" {
		return len(e.vim.pending) > 0 || e.vim.mode != normal && !e.Empty()
	}
	return len(e.vim.pending) > 0 && len(key) == 1
}

// modalKey handles a key as Vim would, and reports whether it has. The others do what they do without Vim's modes.
func (e *Editor) modalKey(key tea.KeyPressMsg) (taken bool) {
	v, name := &e.vim, key.String()
	// A terminal sends Alt with a key just as it sends Esc and then that key.
	afterEsc, escaped := strings.CutPrefix(name, "alt+")
	if letter, shifted := strings.CutPrefix(afterEsc, "shift+"); shifted {
		afterEsc = strings.ToUpper(letter)
	}
	switch {
	case name == "esc" || name == "alt+esc":
		e.escape()
	case escaped && len(afterEsc) == 1:
		e.escape()
		e.command(afterEsc)
	case v.mode == inserting:
		return false
	case e.Empty() && len(v.pending) == 0 && slices.Contains([]string{"/", "!", "@"}, key.Text):
		e.insertAt(0)
		return false
	case key.Text != "":
		e.command(key.Text)
	case name == "ctrl+r":
		e.command(name)
	case name == "backspace":
		e.command("h")
	default:
		v.pending = nil
		return false
	}
	return true
}

func (e *Editor) escape() {
	v := &e.vim
	e.menu.close()
	if v.mode == inserting {
		v.typed = slices.Clone(e.cells[min(v.typedAt, e.caret):e.caret])
		if slices.Contains([]string{"i", "a", "I", "A"}, v.change.Name) {
			e.putCells(e.caret, v.typed, v.change.Times()-1)
		}
		e.caret = max(e.previous(), e.lineStart())
	}
	v.mode, v.pending, e.step = normal, nil, 0
}

// ResumeTyping goes back to insert mode.
func (e *Editor) ResumeTyping() { e.vim, e.step = modal{register: e.vim.register}, 0 }

func (e *Editor) insertAt(at int) { e.vim.mode, e.vim.typedAt, e.caret = inserting, at, at }

// command takes one more key of a command, and carries that out once it is whole.
func (e *Editor) command(key string) {
	v := &e.vim
	v.pending = append(v.pending, key)
	c, whole := vim.Parse(v.pending, v.mode != normal)
	if !whole {
		return
	}
	v.pending = nil
	switch c.Name {
	case "f", "F", "t", "T":
		v.search = c
	case ";", ",":
		c = c.Repeated(v.search)
	}
	e.step = e.version + 1
	switch {
	case v.mode != normal:
		e.onSelection(c)
	case c.Operator == "" && c.Name == ".":
		e.repeatChange(c.Count)
	case e.edit(c):
		v.change = c
	case c.Operator == "":
		e.navigate(c)
	}
	if v.mode != inserting {
		e.step = 0
	}
}

func (e *Editor) repeatChange(count int) {
	v := &e.vim
	v.change.Count = cmp.Or(count, v.change.Count)
	if e.edit(v.change) && v.mode == inserting {
		e.putCells(e.caret, v.typed, 1)
		e.escape()
	}
}

// navigate carries out the commands that are no change to repeat.
func (e *Editor) navigate(c vim.Command) {
	v := &e.vim
	switch c.Name {
	case "v":
		v.mode, v.anchor = selecting, e.caret
	case "V":
		v.mode, v.anchor = selectingLines, e.caret
	case "u", "ctrl+r":
		from, to := &e.undo, &e.redo
		if c.Name != "u" {
			from, to = to, from
		}
		for range c.Times() {
			e.revert(from, to)
		}
	case "j", "k":
		by := map[string]int{"j": 1, "k": -1}[c.Name]
		if c.Count == 0 && v.mode == normal { // as the arrows: by the rows on the screen, and on into the history
			e.climb(by)
			return
		}
		fallthrough
	default:
		e.caret, _ = e.text().Move(e.caret, c)
	}
}

// selection is empty outside the modes that have one.
func (e *Editor) selection() vim.Span {
	anchor := min(e.vim.anchor, len(e.cells))
	start, end := min(anchor, e.caret), max(anchor, e.caret)
	switch e.vim.mode {
	case selecting:
		return vim.Span{Start: start, End: min(end+1, len(e.cells))}
	case selectingLines:
		return e.text().Lines(start, end)
	}
	return vim.Span{}
}

func (e *Editor) onSelection(c vim.Command) {
	v, span := &e.vim, e.selection()
	object, isObject := e.text().Object(e.caret, c)
	operator := map[string]string{"d": "d", "x": "d", "c": "c", "s": "c", "y": "y"}[strings.ToLower(c.Name)]
	switch wanted := map[string]mode{"v": selecting, "V": selectingLines}[c.Name]; {
	case wanted == v.mode:
		v.mode = normal
	case wanted != inserting:
		v.mode = wanted
	case isObject:
		v.mode, v.anchor, e.caret = selecting, object.Start, max(object.End-1, object.Start)
	case c.Name == "o":
		v.anchor, e.caret = e.caret, min(v.anchor, len(e.cells))
	case operator != "":
		if c.Name != strings.ToLower(c.Name) {
			span = e.text().Lines(span.Start, max(span.End-1, span.Start))
		}
		v.mode, v.change = normal, vim.Command{}
		e.operate(operator, span)
	case c.Name == "p" || c.Name == "P":
		v.mode = normal
		e.replaceSelection(span)
	case c.Name == "~" || c.Name == "u" || c.Name == "U":
		v.mode = normal
		e.changeCase(span.Start, span.End, c.Name)
		e.caret = span.Start
	default:
		e.navigate(c)
	}
}

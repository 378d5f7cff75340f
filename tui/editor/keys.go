package editor

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config/keymap"
)

// gesture is a kind of key that behaves differently when repeated.
type gesture int

const (
	other gesture = iota
	typing
	killing
	yanking
	climbing
)

const maxKills = 16

func (e *Editor) press(key tea.KeyPressMsg) tea.Cmd {
	name, version := key.String(), e.version
	if e.Busy() && e.menu.list.Move(name, menuRows) {
		e.menu.moved = true
		return nil
	}
	switch action := e.opts.Keys.InEditor(name); {
	case name == "esc":
		e.menu.close()
		return nil
	case name == "enter" && e.completes():
		e.accept()
	case name == "enter" && e.afterBackslash():
		e.replace(e.caret-1, e.caret, split("\n"))
	case action == keymap.Complete:
		if e.menu.awaitsArguments() {
			e.resume = e.acceptMatch
		}
		e.acceptMatch()
		return e.complete()
	case action == keymap.Up:
		e.climb(-1)
		return nil
	case action == keymap.Down:
		e.climb(1)
		return nil
	case action == keymap.Search:
		e.withHistory(e.openSearch)
		return nil
	case action == keymap.EditOutside:
		return editOutside(e.Value())
	case action == keymap.PasteImage:
		return readClipboard
	case action != "":
		e.move(action)
		e.change(action)
	case key.Text != "":
		e.typeText(clean(key.Text), e.last == typing && key.Text != " ")
		e.this = typing
	}
	if e.version == version {
		e.menu.close()
		return nil
	}
	return e.complete()
}

func (e *Editor) afterBackslash() bool { return e.caret > 0 && e.cells[e.caret-1].Text == `\` }

// move carries out an action if it is one that moves the caret.
func (e *Editor) move(action keymap.Action) {
	switch action {
	case keymap.Left:
		e.caret = e.previous()
	case keymap.Right:
		e.caret = e.next()
	case keymap.WordLeft:
		e.caret = e.wordStart(cell.word)
	case keymap.WordRight:
		e.caret = e.wordEnd()
	case keymap.LineStart:
		e.caret = e.lineStart()
	case keymap.LineEnd:
		e.caret = e.lineEnd()
	case keymap.TextStart:
		e.caret = 0
	case keymap.TextEnd:
		e.caret = len(e.cells)
	}
}

// change carries out an action if it is one that edits.
func (e *Editor) change(action keymap.Action) {
	switch action {
	case keymap.NewLine:
		e.typeText("\n", false)
	case keymap.DeleteLeft:
		e.replace(e.previous(), e.caret, nil)
	case keymap.DeleteRight:
		e.replace(e.caret, e.next(), nil)
	case keymap.CutToSpace:
		e.kill(e.wordStart(cell.solid), e.caret)
	case keymap.CutWordLeft:
		e.kill(e.wordStart(cell.word), e.caret)
	case keymap.CutWordRight:
		e.kill(e.caret, e.wordEnd())
	case keymap.CutLineStart:
		e.kill(min(e.lineStart(), e.previous()), e.caret)
	case keymap.CutLineEnd:
		e.kill(e.caret, max(e.lineEnd(), e.next()))
	case keymap.PutBack, keymap.PutBackOlder:
		e.yank(action == keymap.PutBackOlder)
	case keymap.SwapCharacter:
		if end := min(e.next(), e.lineEnd()); end-2 >= e.lineStart() {
			e.replace(end-2, end, []cell{e.cells[end-1], e.cells[end-2]})
		}
	case keymap.Undo:
		e.revert(&e.undo, &e.redo)
	case keymap.Redo:
		e.revert(&e.redo, &e.undo)
	}
}

// kill cuts cells into the ring. Cuts in a row make one entry.
func (e *Editor) kill(start, end int) {
	cut, newest := slices.Clone(e.cells[start:end]), len(e.kills)-1
	switch {
	case start == end:
		e.this = e.last
		return
	case e.last != killing:
		e.kills = append(e.kills[max(len(e.kills)-maxKills, 0):], cut)
	case start < e.caret:
		e.kills[newest] = append(cut, e.kills[newest]...)
	default:
		e.kills[newest] = append(e.kills[newest], cut...)
	}
	e.replace(start, end, nil)
	e.this = killing
}

// yank puts back the newest cut, or with older swaps what was just put back for the cut before it.
func (e *Editor) yank(older bool) {
	start, newest := e.caret, len(e.kills)-1
	if newest < 0 || older && e.last != yanking {
		return
	}
	if older {
		start -= len(e.kills[newest])
		e.kills = slices.Concat(e.kills[newest:], e.kills[:newest])
	}
	if e.fits(start, e.caret, len(join(e.kills[newest]))) {
		e.replace(start, e.caret, e.kills[newest])
		e.this = yanking
	}
}

// climb moves by a row, and past the first or last row into the history.
func (e *Editor) climb(by int) {
	x, y := e.position()
	if e.last != climbing {
		e.column = x
	}
	e.this = climbing
	if !e.moveTo(e.column, y+by) {
		e.recall(-by)
	}
}

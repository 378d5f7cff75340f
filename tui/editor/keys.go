package editor

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// Key is one row of the help.
type Key struct{ Keys, Help string }

// Keys lists what the editor's keys do.
func Keys() []Key {
	return []Key{
		{"Shift+Enter, Ctrl+J", `new line (also \ then Enter)`},
		{"/", "complete a command, then its argument"},
		{"@", "mention a file"},
		{"Tab", "accept a completion"},
		{"Up, Down", "earlier and later prompts"},
		{"Ctrl+R", "search earlier prompts"},
		{"Ctrl+G", "edit in $VISUAL or $EDITOR"},
		{"Ctrl+V", "paste an image"},
		{"Ctrl+A, Ctrl+E", "start, end of the line"},
		{"Alt+B, Alt+F", "back, forward a word"},
		{"Ctrl+W, Alt+D", "cut the word before, after"},
		{"Ctrl+U, Ctrl+K", "cut to the line's start, end"},
		{"Ctrl+Y, Alt+Y", "put back the last cut, an older one"},
		{"Ctrl+_, Alt+_", "undo, redo"},
		{"Ctrl+T", "swap two characters"},
	}
}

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
	switch name {
	case "esc":
		e.menu.close()
		return nil
	case "tab":
		if e.menu.awaitsArguments() {
			e.resume = e.acceptMatch
		}
		e.acceptMatch()
		return e.complete()
	case "enter":
		if e.completes() {
			e.accept()
		} else if e.afterBackslash() {
			e.replace(e.caret-1, e.caret, split("\n"))
		}
	case "up", "ctrl+p":
		e.climb(-1)
		return nil
	case "down", "ctrl+n":
		e.climb(1)
		return nil
	case "ctrl+r":
		e.withHistory(e.openSearch)
		return nil
	case "ctrl+g":
		return editOutside(e.Value())
	case "ctrl+v":
		return readClipboard
	default:
		if target, ok := e.motion(name); ok {
			e.caret = target
		} else if !e.change(name) && key.Text != "" {
			e.typeText(clean(key.Text), e.last == typing && key.Text != " ")
			e.this = typing
		}
	}
	if e.version == version {
		e.menu.close()
		return nil
	}
	return e.complete()
}

func (e *Editor) afterBackslash() bool { return e.caret > 0 && e.cells[e.caret-1].Text == `\` }

// motion returns where a key takes the caret.
func (e *Editor) motion(key string) (int, bool) {
	switch key {
	case "left", "ctrl+b":
		return e.previous(), true
	case "right", "ctrl+f":
		return e.next(), true
	case "alt+b", "alt+left", "ctrl+left":
		return e.wordStart(cell.word), true
	case "alt+f", "alt+right", "ctrl+right":
		return e.wordEnd(), true
	case "home", "ctrl+a":
		return e.lineStart(), true
	case "end", "ctrl+e":
		return e.lineEnd(), true
	case "ctrl+home", "alt+<", "alt+shift+,":
		return 0, true
	case "ctrl+end", "alt+>", "alt+shift+.":
		return len(e.cells), true
	}
	return 0, false
}

// change handles a key that edits, and reports whether it was one.
func (e *Editor) change(key string) bool {
	switch key {
	case "shift+enter", "ctrl+j":
		e.typeText("\n", false)
	case "backspace", "shift+backspace", "ctrl+h":
		e.replace(e.previous(), e.caret, nil)
	case "delete", "ctrl+d":
		e.replace(e.caret, e.next(), nil)
	case "ctrl+w":
		e.kill(e.wordStart(cell.solid), e.caret)
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordStart(cell.word), e.caret)
	case "alt+d", "alt+delete", "ctrl+delete":
		e.kill(e.caret, e.wordEnd())
	case "ctrl+u":
		e.kill(min(e.lineStart(), e.previous()), e.caret)
	case "ctrl+k":
		e.kill(e.caret, max(e.lineEnd(), e.next()))
	case "ctrl+y":
		e.yank(false)
	case "alt+y":
		e.yank(true)
	case "ctrl+t":
		if end := min(e.next(), e.lineEnd()); end-2 >= e.lineStart() {
			e.replace(end-2, end, []cell{e.cells[end-1], e.cells[end-2]})
		}
	// Terminals report these two in several ways.
	case "ctrl+_", "ctrl+-", "ctrl+shift+-", "ctrl+/", "ctrl+z":
		e.revert(&e.undo, &e.redo)
	case "alt+_", "alt+shift+-", "ctrl+shift+z":
		e.revert(&e.redo, &e.undo)
	default:
		return false
	}
	return true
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

package editor

import (
	"slices"
	"strings"

	"stet/tui/editor/vim"
)

// edit carries out a command of Vim's that changes the text, and reports whether it was one that the dot repeats.
func (e *Editor) edit(c vim.Command) bool {
	text, lineEnd := e.text(), e.lineEnd()
	if c.Operator != "" {
		span, ok := text.Cover(e.caret, c)
		if ok {
			e.operate(c.Operator, span)
		}
		return ok && c.Operator != "y"
	}
	switch c.Name {
	case "i":
		e.insertAt(e.caret)
	case "a":
		e.insertAt(min(e.caret+1, lineEnd))
	case "I":
		e.insertAt(text.Indented(e.caret))
	case "A":
		e.insertAt(lineEnd)
	case "o":
		e.putCells(lineEnd, split("\n"), 1)
		e.insertAt(e.caret)
	case "O":
		start := e.lineStart()
		e.putCells(start, split("\n"), 1)
		e.insertAt(start)
	case "p", "P":
		e.putRegister(c.Name == "p", c.Times())
	case "r":
		if e.caret+c.Times() > lineEnd {
			return false
		}
		e.replace(e.caret, e.caret+c.Times(), slices.Repeat(split(clean(c.Char)), c.Times()))
		e.caret = e.previous()
	case "~":
		e.changeCase(e.caret, min(e.caret+c.Times(), lineEnd), c.Name)
	case "J":
		for range max(c.Times()-1, 1) {
			e.joinLine()
		}
	default:
		return false
	}
	return true
}

func (e *Editor) operate(operator string, span vim.Span) {
	if span.Start < span.End || span.Lines {
		e.vim.register = register{slices.Clone(e.cells[span.Start:span.End]), span.Lines}
	}
	switch {
	case operator == "y":
		if !span.Lines || span.Start < e.lineStart() {
			e.caret = span.Start
		}
	case operator == "c":
		e.replace(span.Start, span.End, nil)
		e.insertAt(span.Start)
	case !span.Lines:
		e.replace(span.Start, span.End, nil)
		e.caret = span.Start
	default:
		if span.End < len(e.cells) {
			span.End++
		} else {
			span.Start = max(span.Start-1, 0)
		}
		e.replace(span.Start, span.End, nil)
		e.caret = e.text().Indented(span.Start)
	}
}

// putCells inserts cells so many times over, if they fit, and reports whether they did.
func (e *Editor) putCells(at int, cells []cell, times int) bool {
	fits := e.fits(at, at, len(join(cells))*times)
	if fits {
		e.replace(at, at, slices.Repeat(cells, times))
	}
	return fits
}

func (e *Editor) putRegister(after bool, times int) {
	held, at := e.vim.register, e.caret
	cells := held.cells
	switch {
	case held.lines && after:
		at, cells = e.lineEnd(), slices.Concat(split("\n"), cells)
	case held.lines:
		at, cells = e.lineStart(), slices.Concat(cells, split("\n"))
	case after:
		at = min(at+1, e.lineEnd())
	}
	switch {
	case len(cells) == 0 || !e.putCells(at, cells, times):
	case held.lines && after:
		e.caret = e.text().Indented(at + 1)
	case held.lines:
		e.caret = e.text().Indented(at)
	case slices.ContainsFunc(cells, cell.newline):
		e.caret = at
	default:
		e.caret--
	}
}

func (e *Editor) replaceSelection(span vim.Span) {
	cells := e.vim.register.cells
	if e.fits(span.Start, span.End, len(join(cells))) {
		e.vim.register = register{slices.Clone(e.cells[span.Start:span.End]), span.Lines}
		e.replace(span.Start, span.End, cells)
		e.caret = max(e.previous(), span.Start)
	}
}

// changeCase makes letters small for u, capital for U, and the other way round for anything else.
func (e *Editor) changeCase(start, end int, how string) {
	cells := slices.Clone(e.cells[start:end])
	for i, c := range cells {
		switch lower := strings.ToLower(c.Text); {
		case c.Chip != "":
		case how == "u", how != "U" && c.Text != lower:
			cells[i].Text = lower
		default:
			cells[i].Text = strings.ToUpper(c.Text)
		}
	}
	e.replace(start, end, cells)
}

func (e *Editor) joinLine() {
	end := e.lineEnd()
	if end == len(e.cells) {
		return
	}
	next, gap := e.text().Indented(end+1), split(" ")
	if end == e.lineStart() || e.cells[end-1].space() || next == e.text().LineEnd(next) || e.cells[next].Text == ")" {
		gap = nil
	}
	e.replace(end, next, gap)
	e.caret = end
}

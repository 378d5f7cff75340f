package shell

import (
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"stet/internal/text/redact"
)

const (
	maxSequence = 4 << 10 // bytes; a longer one is taken for text
	maxLine     = 1 << 16 // cells; a longer one is passed on in pieces
	// wideRest fills the second cell of a wide character. Other negative cells hold bytes that are not UTF-8.
	wideRest   = rune(-1)
	fullScreen = "[a full-screen program ran here; what it showed is left out]"
)

// asksForSecret matches a prompt whose answer is not to be recorded, even if it is echoed.
var asksForSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(pass(word|phrase|code)|secret|token|(\b|_|api)key\b|\bpin\b).{0,80}[:=?] *["']?$`)
})

// display turns what a program draws on a terminal into the text that stays there. Unlike a terminal it never breaks a
// line, since half of a secret could not be recognised and blanked.
type display struct {
	columns, rows int

	lines     [][]rune // those that the cursor can still reach
	spare     []rune   // the room of the last line that became final
	row, cell int
	rest      []byte // an unfinished character or sequence
	parser    *ansi.Parser
	alternate bool // a full-screen program is drawing
	secret    bool // until the line ends
	blanked   bool // the blank for it has been written
}

// write gives the text that has become final.
func (d *display) write(printed []byte) []byte {
	if d.lines == nil {
		d.lines, d.parser = make([][]rune, 1), ansi.NewParser()
		d.parser.SetDataSize(0)
	}
	rest, final := slices.Concat(d.rest, printed), make([]byte, 0, len(printed))
	for len(rest) > 0 {
		n := d.next(rest)
		if n == 0 {
			break
		}
		rest = rest[n:]
		for len(d.lines) > d.rows && d.row > 0 {
			final = append(appendCells(final, d.lines[0]), '\n')
			d.spare, d.lines, d.row = d.lines[0][:0], d.lines[1:], d.row-1
		}
		if d.cell > maxLine {
			final = append(final, d.take()...)
		}
	}
	d.rest = slices.Clone(rest)
	return final
}

// next handles a character or a sequence, and gives its length, or 0 if it is unfinished.
func (d *display) next(text []byte) int {
	if text[0] == ansi.ESC {
		sequence, _, n, state := ansi.DecodeSequence(text[:min(len(text), maxSequence)], ansi.NormalState, d.parser)
		switch {
		case state == ansi.NormalState && ansi.HasCsiPrefix(sequence):
			d.obey(ansi.Cmd(d.parser.Command()))
		case state != ansi.NormalState && len(text) < maxSequence:
			return 0
		case state != ansi.NormalState:
			return 1
		}
		return max(n, 1)
	}
	if n := d.extend(text); n > 0 {
		return n
	}
	if !utf8.FullRune(text) {
		return 0
	}
	r, n := utf8.DecodeRune(text)
	switch {
	case d.alternate, r == ansi.BEL, r == ansi.SI, r == ansi.SO:
	case r == '\n':
		d.moveTo(d.row+1, 0)
		d.secret = false
	case r == '\r':
		d.cell = d.rowStart()
	case r == '\b':
		d.cell = max(d.cell-1, 0)
	case d.secret && !d.blanked:
		d.blanked = true
		d.print(redact.Blank)
	case d.secret:
	case r == utf8.RuneError && n == 1:
		d.put(-rune(text[0]))
	case n > 2 && ansi.StringWidth(string(r)) == 2:
		d.put(r)
		d.put(wideRest)
	default:
		d.put(r)
	}
	return n
}

// extend is the quick way for most output: plain ASCII at the end of a line. It gives how many bytes it took.
func (d *display) extend(text []byte) (n int) {
	line := d.lines[d.row]
	if d.alternate || d.secret || d.cell != len(line) {
		return 0
	}
	for ; n < len(text) && text[n] >= ' ' && text[n] <= '~'; n++ {
		line = append(line, rune(text[n]))
	}
	d.lines[d.row], d.cell = line, len(line)
	return n
}

// obey carries out the sequences that move the cursor, erase or change screens.
func (d *display) obey(cmd ansi.Cmd) {
	first, _ := d.parser.Param(0, 0)
	count, line := min(max(first, 1), d.columns+d.rows), d.lines[d.row]
	switch final := cmd.Final(); {
	case cmd.Prefix() == '?' && (final == 'h' || final == 'l') && (first == 1049 || first == 1047 || first == 47):
		if final == 'h' && !d.alternate {
			d.remark(fullScreen)
		}
		d.alternate = final == 'h'
	case d.alternate || cmd.Prefix() != 0 || cmd.Intermediate() != 0:
	case final == 'A', final == 'F':
		d.up(count)
		if final == 'F' {
			d.cell = d.rowStart()
		}
	case final == 'B':
		d.moveTo(d.row+min(count, d.rows), d.cell%d.columns)
	case final == 'C':
		d.cell += count
	case final == 'D':
		d.cell = max(d.cell-count, d.rowStart())
	case final == 'G':
		d.cell = d.rowStart() + count - 1
	case final == 'H':
		column, _ := d.parser.Param(1, 1)
		d.moveTo(min(count, d.rows)-1, min(max(column, 1), d.columns)-1)
	case final == 'J' && first == 2:
		d.lines = make([][]rune, d.row+1)
	case final == 'J' && first == 0:
		d.lines = append(d.lines[:d.row], line[:min(d.cell, len(line))])
	case final == 'K' && first == 0:
		d.lines[d.row] = line[:min(d.cell, len(line))]
	case final == 'K' && first == 2:
		d.lines[d.row] = line[:min(d.rowStart(), len(line))]
	case final == 'P' && d.cell < len(line):
		d.lines[d.row] = slices.Delete(line, d.cell, min(d.cell+count, len(line)))
	case final == '@' && d.cell < len(line) && len(line) < maxLine:
		d.lines[d.row] = slices.Insert(line, d.cell, slices.Repeat([]rune{' '}, count)...)
	}
}

// rowStart is the first cell of the terminal's row that the cursor is on, in a line that the terminal has wrapped.
func (d *display) rowStart() int { return max(d.cell-1, 0) / d.columns * d.columns }

func (d *display) up(rows int) {
	for range rows {
		if d.cell >= d.columns {
			d.cell -= d.columns
		} else if d.row > 0 {
			d.row--
			d.cell += max(len(d.lines[d.row])-1, 0) / d.columns * d.columns
		}
	}
}

func (d *display) moveTo(row, cell int) {
	for len(d.lines) <= row {
		d.lines, d.spare = append(d.lines, d.spare), nil
	}
	d.row, d.cell = row, cell
}

func (d *display) put(r rune) {
	line := d.lines[d.row]
	for len(line) <= d.cell {
		line = append(line, ' ')
	}
	line[d.cell] = r
	d.lines[d.row], d.cell = line, d.cell+1
}

func (d *display) print(text string) {
	for _, r := range text {
		d.put(r)
	}
}

// remark adds a line of stet's own.
func (d *display) remark(text string) {
	if len(d.lines[d.row]) > 0 {
		d.moveTo(d.row+1, 0)
	}
	d.cell = 0
	d.print(text)
	d.moveTo(d.row+1, 0)
}

// typing is told before each key.
func (d *display) typing() {
	if d.lines != nil && !d.secret && !d.alternate {
		line := d.lines[d.row]
		d.secret, d.blanked = asksForSecret().Match(appendCells(nil, line[:min(d.cell, len(line))])), false
	}
}

// text is what is not final yet. A nil display has none.
func (d *display) text() (text []byte) {
	if d == nil {
		return nil
	}
	for i, line := range d.lines {
		if i > 0 {
			text = append(text, '\n')
		}
		text = appendCells(text, line)
	}
	return text
}

// take makes all the text final.
func (d *display) take() []byte {
	text := d.text()
	if text != nil {
		d.lines, d.row, d.cell = make([][]rune, 1), 0, 0
	}
	return text
}

func appendCells(text []byte, cells []rune) []byte {
	for _, r := range cells {
		if r >= 0 {
			text = utf8.AppendRune(text, r)
		} else if r != wideRest {
			text = append(text, byte(-r))
		}
	}
	return text
}

// tidy gives what undoes the settings of a program that may have been killed, and starts a new line.
func (d *display) tidy() (text string) {
	if d.alternate {
		text, d.alternate = ansi.ResetModeAltScreenSaveCursor, false
	}
	text += ansi.SaveCursor + ansi.SetTopBottomMargins(0, 0) + ansi.RestoreCursor + ansi.ResetStyle + ansi.KeypadNumericMode +
		ansi.SetMode(ansi.ModeTextCursorEnable, ansi.ModeAutoWrap) +
		ansi.ResetMode(ansi.ModeCursorKeys, ansi.ModeMouseNormal, ansi.ModeMouseButtonEvent, ansi.ModeMouseAnyEvent, ansi.ModeMouseExtSgr)
	if d.cell > 0 {
		text += "\r\n"
	}
	return text + "\r" + ansi.EraseScreenBelow
}

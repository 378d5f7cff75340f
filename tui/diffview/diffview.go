// Package diffview renders unified diffs as terminal lines.
package diffview

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"stet/internal/text/plain"
	"stet/tui/theme"
)

// Options say how much of a diff is drawn. The zero value draws all of it.
type Options struct {
	Rows     int  // the most to draw, if not 0
	Unnamed  bool // no headings, since the file has been named already
	NoSyntax bool // the code has no colour, which takes most of the time
}

// Render returns the lines of an untrusted diff of one or many files. Hunks without file names get no heading.
func Render(unified string, width int, t *theme.Theme) []string {
	rows, _ := Options{}.Render(unified, width, t)
	return rows
}

// Render also counts the lines that its rows do not show whole.
func (o Options) Render(unified string, width int, t *theme.Theme) (out []string, hidden int) {
	limit, colorable := cmp.Or(o.Rows, math.MaxInt), MaxColored
	if o.NoSyntax {
		colorable = 0
	}
	for _, f := range parse(unified) {
		if (f.from != "" || f.to != "") && !o.Unnamed {
			if len(out) > 0 {
				out = append(out, "")
			}
			out = append(out, theme.Wrap(f.heading(t), width)...)
		}
		rows, left := f.rows(limit-len(out), colorable, width, t)
		out, hidden, colorable = append(out, rows...), hidden+left, colorable-len(f.lines)
	}
	return out[:min(len(out), limit)], hidden
}

func (f *file) heading(t *theme.Theme) string {
	name, remark := f.to, ""
	switch {
	case f.to == "/dev/null":
		name, remark = f.from, " (deleted)"
	case f.from == "/dev/null":
		remark = " (new)"
	case f.from != "" && f.from != f.to:
		name = f.from + " → " + f.to
	}
	heading := t.Bold(plain.Line(name, 4096)) + t.Dim(remark)
	if f.added > 0 {
		heading += " " + t.Added("+"+strconv.Itoa(f.added))
	}
	if f.removed > 0 {
		heading += " " + t.Removed("-"+strconv.Itoa(f.removed))
	}
	return heading
}

// rows draws at most limit rows, with syntax colour in the first so many lines, and counts the lines that are left.
func (f *file) rows(limit, colorable, width int, t *theme.Theme) (out []string, left int) {
	f.prepare(limit)
	digits := 3
	for _, l := range f.lines {
		digits = max(digits, len(strconv.Itoa(l.number)))
	}
	blank, room := strings.Repeat(" ", digits), max(width-digits-3, 1)
	code := newSides(f, t)
	for i, l := range f.lines {
		if len(out) >= limit {
			return out, len(f.lines) - i
		}
		text := l.text
		if left := limit - len(out); len(text)/utf8.UTFMax/room > left {
			text = plain.Valid(text[:(left+1)*room*utf8.UTFMax])
		}
		if i < colorable {
			text = code.color(l.kind, text)
		}
		number, sign, ink, band := strconv.Itoa(l.number), string(l.kind), t.Dim, theme.Style(nil)
		switch l.kind {
		case '+':
			text, ink, band = marked(text, l.changed, t.AddedWord), t.AddedMargin, t.AddedBand
		case '-':
			text, ink, band = marked(text, l.changed, t.RemovedWord), t.RemovedMargin, t.RemovedBand
		case skip:
			out = append(out, blank[1:]+t.Dim("…"))
			continue
		case note:
			number, sign, text = "", " ", t.Dim(text)
		}
		// Every row of a wrapped line has the sign, so that none is told by colour alone.
		for _, row := range theme.WrapCode(text, room) {
			if len(out) == limit {
				return out, len(f.lines) - i
			}
			row, number = ink(blank[len(number):]+number+" "+sign)+" "+row, ""
			if band != nil {
				row = t.Band(band, row, width)
			}
			out = append(out, row)
		}
	}
	return out, 0
}

// prepare makes the text of the first so many lines visible, and finds the changed words in them.
func (f *file) prepare(limit int) {
	leading := func(lines []line, kind byte) (run, rest []line) {
		n := 0
		for n < len(lines) && lines[n].kind == kind {
			n++
		}
		return lines[:n], lines[n:]
	}
	for rest := f.lines; len(rest) > 0 && len(f.lines)-len(rest) < limit; {
		removed, after := leading(rest, '-')
		_, after = leading(after, note)
		added, after := leading(after, '+')
		run := rest[:max(len(rest)-len(after), 1)]
		showReturns := endsDiffer(removed, added)
		for i, l := range run {
			if !showReturns {
				l.text = strings.TrimSuffix(l.text, "\r")
			}
			run[i].text = plain.Visible(l.text)
		}
		findChanges(removed[:min(len(removed), limit)], added)
		rest = rest[len(run):]
	}
}

// endsDiffer reports whether a change is one of line ends, so that its carriage returns are worth showing.
func endsDiffer(removed, added []line) bool {
	ends := func(lines []line) (crlf, lf bool) {
		for _, l := range lines {
			returns := strings.HasSuffix(l.text, "\r")
			crlf, lf = crlf || returns, lf || !returns && !l.unended
		}
		return crlf, lf
	}
	wasCRLF, wasLF := ends(removed)
	isCRLF, isLF := ends(added)
	return (wasCRLF && isLF) != (wasLF && isCRLF)
}

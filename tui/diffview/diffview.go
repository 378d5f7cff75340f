// Package diffview renders unified diffs as terminal lines.
package diffview

import (
	"slices"
	"strconv"
	"strings"

	"stet/internal/text/plain"
	"stet/tui/theme"
)

// Render returns the lines of an untrusted diff of one or many files. Hunks without file names get no heading.
func Render(unified string, width int, t *theme.Theme) []string {
	var out []string
	for _, f := range parse(unified) {
		if f.from != "" || f.to != "" {
			if len(out) > 0 {
				out = append(out, "")
			}
			out = append(out, theme.Wrap(f.heading(t), width)...)
		}
		out = f.appendBody(out, width, t)
	}
	return out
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

func (f *file) appendBody(out []string, width int, t *theme.Theme) []string {
	f.style(t)
	digits := 3
	for _, l := range f.lines {
		digits = max(digits, len(strconv.Itoa(l.number)))
	}
	blank := strings.Repeat(" ", digits)
	for _, l := range f.lines {
		number, sign, style := strconv.Itoa(l.number), string(l.kind), t.Plain
		switch l.kind {
		case '+':
			style = t.Added
		case '-':
			style = t.Removed
		case skip:
			out = append(out, blank[1:]+t.Dim("⋮"))
			continue
		case note:
			number, sign, style = "", " ", t.Dim
		}
		gutter := blank[len(number):] + t.Dim(number)
		// Every row of a wrapped line has the sign, so that none is told by colour alone.
		for _, row := range theme.HardWrap(l.text, width-digits-3) {
			out, gutter = append(out, gutter+" "+style(sign+" "+row)), blank
		}
	}
	return out
}

// style makes each line's text visible, and marks the changed words.
func (f *file) style(t *theme.Theme) {
	// Carriage returns are shown only where lines differ in having one.
	mixed := slices.ContainsFunc(f.lines, func(l line) bool {
		return (l.kind == '+' || l.kind == '-') && !strings.HasSuffix(l.text, "\r")
	})
	for i, l := range f.lines {
		if !mixed || l.kind == ' ' {
			l.text = strings.TrimSuffix(l.text, "\r")
		}
		f.lines[i].text = plain.Visible(l.text)
	}
	leading := func(lines []line, kind byte) (run, rest []line) {
		n := 0
		for n < len(lines) && lines[n].kind == kind {
			n++
		}
		return lines[:n], lines[n:]
	}
	for rest := f.lines; len(rest) > 0; {
		var removed, added []line
		removed, rest = leading(rest, '-')
		if len(removed) == 0 {
			rest = rest[1:]
			continue
		}
		_, rest = leading(rest, note)
		added, rest = leading(rest, '+')
		markWords(removed, added, t)
	}
}

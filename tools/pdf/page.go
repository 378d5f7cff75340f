package pdf

import (
	"bytes"
	"math"
	"strings"
)

// matrix maps a point x, y to x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5].
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func (m matrix) moved(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y}.then(m) }

func matrixOf(numbers []object) (m matrix) {
	if len(numbers) != len(m) {
		return identity
	}
	for i := range m {
		m[i] = numbers[i].number
	}
	return m
}

// state is what the operators q and Q save and restore.
type state struct {
	toPage                                     matrix
	font                                       *font
	size, leading, charSpace, wordSpace, scale float64
}

// page follows the operators that draw text. A PDF has no spaces or lines as such, so they are inferred from the gaps.
type page struct {
	*file
	state
	at, lineStart matrix
	out           []byte
	endX, endY    float64 // of the text so far
	forms         int     // how deep they are nested
}

var ligatures = []string{"ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "\x00", "", "\u00a0", " ", " \n", "\n"}

func (f *file) pageText(node, resources object) string {
	var content []byte
	for _, part := range f.all(f.get(node, "Contents")) {
		content = append(append(content, f.unpack(part)...), '\n')
	}
	p := page{file: f, state: state{toPage: identity, scale: 1}}
	p.draw(content, resources)
	text := strings.TrimSpace(strings.NewReplacer(ligatures...).Replace(string(p.out)))
	if 2*strings.Count(text, "\uFFFD") > len([]rune(text)) {
		return "" // its fonts do not say which characters they draw
	}
	return text
}

func (p *page) draw(content []byte, resources object) {
	var saved []state
	var operands []object
	for l := p.lexer(content); len(l.rest) > 0 && !p.exhausted(); {
		word := l.next()
		switch {
		case word.kind != keyword:
			operands = append(operands[max(len(operands)-5, 0):], word)
			continue
		case word.is("ID"): // an image's bytes
			_, l.rest, _ = bytes.Cut(l.rest, []byte("EI"))
		case word.is("q") && len(saved) < 1000:
			saved = append(saved, p.state)
		case word.is("Q") && len(saved) > 0:
			p.state, saved = saved[len(saved)-1], saved[:len(saved)-1]
		default:
			p.operate(word.text, operands, resources)
		}
		operands = operands[:0]
	}
}

func (p *page) operate(operator string, operands []object, resources object) {
	var given [3]object
	copy(given[:], operands)
	x, y := given[0].number, given[1].number
	switch operator {
	case "cm":
		p.toPage = matrixOf(operands).then(p.toPage)
	case "BT", "Tm":
		p.startLine(matrixOf(operands))
	case "Td":
		p.startLine(p.lineStart.moved(x, y))
	case "TD":
		p.leading = -y
		p.startLine(p.lineStart.moved(x, y))
	case "T*", "'", `"`:
		p.startLine(p.lineStart.moved(0, -p.leading))
		p.show(operands[max(len(operands)-1, 0):])
	case "Tj":
		p.show(operands)
	case "TJ":
		p.show(given[0].items)
	case "Tf":
		p.state.font, p.size = p.file.font(p.get(resources, "Font").entries[given[0].text]), y
	case "TL":
		p.leading = x
	case "Tc":
		p.charSpace = x
	case "Tw":
		p.wordSpace = x
	case "Tz":
		p.scale = x / 100
	case "Do":
		p.drawForm(p.get(resources, "XObject", given[0].text), resources)
	}
}

func (p *page) startLine(at matrix) { p.at, p.lineStart = at, at }

func (p *page) drawForm(form, resources object) {
	if p.get(form, "Subtype").text != "Form" || p.forms > 8 {
		return
	}
	if own := p.get(form, "Resources"); own.kind != null {
		resources = own
	}
	outer := p.state
	p.toPage = matrixOf(p.all(form.entries["Matrix"])).then(p.toPage)
	p.forms++
	p.draw(p.unpack(form), resources)
	p.forms--
	p.state = outer
}

// show draws strings, and moves back by the numbers between them.
func (p *page) show(items []object) {
	ft := p.state.font
	for _, item := range items {
		p.at = p.at.moved(-item.number/1000*p.size*p.scale, 0)
		for rest := item.text; ft != nil && len(rest) >= ft.codeSize; rest = rest[ft.codeSize:] {
			p.glyph(ft, codeOf(rest[:ft.codeSize]))
		}
	}
}

func (p *page) glyph(ft *font, code int) {
	text, known := ft.text[code]
	if !known && ft.unicode {
		text = string(rune(code))
	} else if !known {
		text = "\uFFFD"
	}
	width, known := ft.widths[code]
	if !known {
		width = ft.width
	}
	gap := p.gap()
	if n := len(p.out); n > 0 && (gap != " " || p.out[n-1] != ' ' && text != " ") {
		p.out = append(p.out, gap...)
	}
	p.out = append(p.out, text...)
	p.work += len(text)

	advance := width/1000*p.size + p.charSpace
	if code == ' ' && ft.codeSize == 1 {
		advance += p.wordSpace
	}
	// Spacing by Tc is part of the glyph only while it is small: some programs part words with it.
	end := p.at.moved((advance-max(p.charSpace-p.size/5, 0))*p.scale, 0).then(p.toPage)
	p.at, p.endX, p.endY = p.at.moved(advance*p.scale, 0), end[4], end[5]
}

// gap is what stands for the distance from the last glyph, measured along and across the line in units of the font's size.
func (p *page) gap() string {
	m := p.at.then(p.toPage)
	dx, dy := m[4]-p.endX, m[5]-p.endY
	unit := (m[0]*m[0] + m[1]*m[1]) * math.Abs(p.size)
	along, across := (dx*m[0]+dy*m[1])/unit, math.Abs(dy*m[0]-dx*m[1])/unit
	switch {
	case across > 2:
		return "\n\n"
	case across > 0.7:
		return "\n"
	case math.Abs(along) > 1.5:
		return "  "
	case along > 0.15:
		return " "
	}
	return ""
}

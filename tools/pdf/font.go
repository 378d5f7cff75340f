package pdf

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// font turns the codes in a string into text and widths.
type font struct {
	codeSize int
	text     map[int]string
	widths   map[int]float64 // in thousandths of the font's size
	width    float64         // of any other code
	unicode  bool            // the codes are UTF-16
}

const maxCodes = 1 << 16

func (f *file) font(ref object) *font {
	if known := f.fonts[int(ref.number)]; known != nil && ref.kind == reference {
		return known
	}
	ft := &font{codeSize: 1, text: map[int]string{}, widths: map[int]float64{}, width: 500}
	if descendants := f.all(f.get(ref, "DescendantFonts")); len(descendants) > 0 {
		encoding := f.get(ref, "Encoding").text
		ft.codeSize, ft.unicode = 2, strings.Contains(encoding, "UCS2") || strings.Contains(encoding, "UTF16")
		ft.width = cmp.Or(f.get(descendants[0], "DW").number, 1000)
		f.readWideWidths(ft, f.all(f.get(descendants[0], "W")))
	} else {
		f.readSimple(ft, ref)
	}
	f.readUnicodeMap(ft, f.unpack(f.get(ref, "ToUnicode")))
	f.work += 20 * (len(ft.text) + len(ft.widths))
	if ref.kind == reference {
		f.fonts[int(ref.number)] = ft
	}
	return ft
}

func (f *file) readSimple(ft *font, ref object) {
	encoding, base := f.get(ref, "Encoding"), charmap.Windows1252
	if cmp.Or(encoding.text, f.get(encoding, "BaseEncoding").text) == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	for code := ' '; code < 256; code++ {
		ft.text[int(code)] = string(base.DecodeByte(byte(code)))
	}
	if encoding.kind == null {
		f.readOwnEncoding(ft, f.unpack(f.get(ref, "FontDescriptor", "FontFile")))
	}
	code := 0
	for _, item := range f.all(f.get(encoding, "Differences")) {
		if item.kind == number {
			code = int(item.number)
		} else {
			ft.text[code] = cmp.Or(glyphText(item.text), ft.text[code])
			code++
		}
	}
	scale := 1.0
	if matrix := f.all(f.get(ref, "FontMatrix")); len(matrix) > 0 {
		scale = matrix[0].number * 1000
	}
	for i, width := range f.all(f.get(ref, "Widths")) {
		ft.widths[int(f.get(ref, "FirstChar").number)+i] = width.number * scale
	}
}

// readOwnEncoding reads the lines "dup 12 /fi put" of an embedded Type 1 font, on which TeX relies.
func (f *file) readOwnEncoding(ft *font, program []byte) {
	header, _, _ := bytes.Cut(program, []byte("eexec"))
	var last [2]object
	for l := f.lexer(header); len(l.rest) > 0; {
		word := l.next()
		if word.is("put") && last[0].kind == number && last[1].kind == name {
			ft.text[int(last[0].number)] = cmp.Or(glyphText(last[1].text), ft.text[int(last[0].number)])
		}
		last = [2]object{last[1], word}
	}
}

// readWideWidths reads a list of "first [widths]" and "first last width".
func (f *file) readWideWidths(ft *font, list []object) {
	for len(list) >= 2 && !f.exhausted() {
		first := int(list[0].number) & (maxCodes - 1)
		if list[1].kind == array || len(list) == 2 {
			for i, width := range list[1].items {
				ft.widths[first+i] = width.number
			}
			list = list[2:]
			continue
		}
		for code := first; code <= min(int(list[1].number), maxCodes); code++ {
			ft.widths[code] = list[2].number
			f.work += 10
		}
		list = list[3:]
	}
}

func (f *file) readUnicodeMap(ft *font, data []byte) {
	var operands []object
	for l := f.lexer(data); len(l.rest) > 0 && !f.exhausted(); {
		word := l.next()
		if word.kind != keyword {
			operands = append(operands, word)
			f.work += itemWork
			continue
		}
		for ; word.is("endbfchar") && len(operands) >= 2; operands = operands[2:] {
			ft.text[codeOf(operands[0].text)] = fromUTF16(operands[1].text, 0)
		}
		for ; word.is("endbfrange") && len(operands) >= 3 && !f.exhausted(); operands = operands[3:] {
			first, to := codeOf(operands[0].text), operands[2]
			for i := range min(codeOf(operands[1].text)-first+1, maxCodes) {
				f.work += 10
				if to.kind == text {
					ft.text[first+i] = fromUTF16(to.text, i)
				} else if i < len(to.items) {
					ft.text[first+i] = fromUTF16(to.items[i].text, 0)
				}
			}
		}
		operands = nil
	}
}

// fromUTF16 adds offset to the last unit, as a range of codes asks.
func fromUTF16(data string, offset int) string {
	var units []uint16
	for i := 0; i < min(len(data), 32); i += 2 {
		units = append(units, uint16(codeOf(data[i:min(i+2, len(data))])))
	}
	if len(units) > 0 {
		units[len(units)-1] += uint16(offset)
	}
	return string(utf16.Decode(units))
}

// glyphNames are pairs of a name and its text. Letters with accents are named by rule.
const glyphNames = ` exclam ! quotedbl " numbersign # dollar $ percent % ampersand & quotesingle ' quoteright ’ quoteleft ‘ parenleft ( parenright )
 asterisk * plus + comma , hyphen - period . slash / zero 0 one 1 two 2 three 3 four 4 five 5 six 6 seven 7 eight 8 nine 9 colon :
 semicolon ; less < equal = greater > question ? at @ bracketleft [ backslash \ bracketright ] asciicircum ^ underscore _ braceleft {
 bar | braceright } asciitilde ~ quotedblleft “ quotedblright ” endash – emdash — bullet • ellipsis … minus − multiply × periodcentered ·
 fi fi fl fl ff ff ffi ffi ffl ffl germandbls ß ae æ AE Æ oe œ oslash ø Oslash Ø dotlessi ı degree ° copyright © registered ® section §
 dagger † Euro € sterling £ arrowright → arrowleft ← lessequal ≤ greaterequal ≥ plusminus ± infinity ∞ element ∈ asteriskmath *
 alpha α beta β gamma γ delta δ epsilon ε theta θ lambda λ mu μ pi π rho ρ sigma σ tau τ phi φ omega ω Delta Δ Sigma Σ Omega Ω `

// glyphText is empty for a name that it does not know.
func glyphText(glyph string) string {
	glyph, _, _ = strings.Cut(glyph, ".")
	if len(glyph) <= 1 {
		return glyph
	} else if glyph == "space" {
		return " "
	}
	if _, rest, ok := strings.Cut(glyphNames, " "+glyph+" "); ok {
		return strings.TrimSpace(rest[:strings.IndexByte(rest, ' ')])
	}
	accents := map[string]string{
		"grave": "\u0300", "acute": "\u0301", "circumflex": "\u0302", "tilde": "\u0303", "dieresis": "\u0308", "ring": "\u030a",
		"caron": "\u030c", "cedilla": "\u0327",
	}
	if accent := accents[glyph[1:]]; accent != "" {
		return norm.NFC.String(glyph[:1] + accent)
	}
	if digits, ok := strings.CutPrefix(glyph, "u"); ok {
		return hexRune(strings.TrimPrefix(digits, "ni"))
	}
	return ""
}

func codeOf(text string) (code int) {
	for i := range min(len(text), 4) {
		code = code<<8 | int(text[i])
	}
	return code
}

func hexRune(digits string) string {
	if n, err := strconv.ParseUint(digits, 16, 21); err == nil && len(digits) >= 4 {
		return string(rune(n))
	}
	return ""
}

package pdf

import (
	"bytes"
	"encoding/hex"
	"strconv"
)

type kind uint8

const (
	null kind = iota
	number
	text
	name
	array
	dictionary // with a stream, if data is set
	reference
	keyword
)

// object is any value of PDF's syntax. Looking into one of another kind gives nothing, so damage needs no checks.
type object struct {
	kind    kind
	number  float64 // or the number of the object referred to
	text    string  // of a string, a name or a keyword
	items   []object
	entries map[string]object
	data    []byte // the file from where the stream starts
}

func (o object) is(word string) bool { return o.kind == keyword && o.text == word }

const (
	maxNesting = 64
	itemWork   = 50 // an item of a list takes far more memory than its text
)

// lexer reads objects and keywords from a file or from a page's content.
type lexer struct {
	rest  []byte
	depth int
	work  *int // the file's
}

func (f *file) lexer(data []byte) *lexer { return &lexer{rest: data, work: &f.work} }

const (
	spaces     = " \t\r\n\f\x00"
	delimiters = spaces + "()<>[]{}/%"
)

func (l *lexer) skipSpace() {
	l.rest = bytes.TrimLeft(l.rest, spaces)
	for len(l.rest) > 0 && l.rest[0] == '%' {
		l.until("\r\n")
		l.rest = bytes.TrimLeft(l.rest, spaces)
	}
}

func (l *lexer) until(stops string) []byte {
	end := bytes.IndexAny(l.rest, stops)
	if end < 0 {
		end = len(l.rest)
	}
	taken := l.rest[:end]
	l.rest = l.rest[end:]
	return taken
}

func (l *lexer) skip(prefix string) (found bool) {
	l.rest, found = bytes.CutPrefix(l.rest, []byte(prefix))
	return found
}

// next always moves on. At the end it gives null.
func (l *lexer) next() object {
	l.skipSpace()
	switch {
	case len(l.rest) == 0:
		return object{}
	case l.skip("/"):
		return object{kind: name, text: string(l.until(delimiters))}
	case l.skip("("):
		return object{kind: text, text: l.literal()}
	case l.skip("["):
		return object{kind: array, items: l.list("]")}
	case l.skip("<<"):
		items, entries := l.list(">>"), map[string]object{}
		for i := 0; i+1 < len(items); i += 2 {
			entries[items[i].text] = items[i+1]
		}
		return object{kind: dictionary, entries: entries}
	case l.skip("<"):
		digits := l.until(">")
		l.skip(">")
		return object{kind: text, text: string(fromHex(digits))}
	}
	word := string(l.until(delimiters))
	if word == "" { // a stray delimiter
		l.rest = l.rest[1:]
	} else if c := word[0]; c <= '9' {
		if n, err := strconv.ParseFloat(word, 64); err == nil {
			return object{kind: number, number: n}
		}
	}
	return object{kind: keyword, text: word}
}

func (l *lexer) list(end string) (items []object) {
	l.depth++
	defer func() { l.depth-- }()
	for l.skipSpace(); len(l.rest) > 0 && !l.skip(end); l.skipSpace() {
		*l.work += itemWork
		if l.depth > maxNesting || *l.work > maxWork {
			l.rest = nil
		}
		item := l.next()
		if n := len(items); item.is("R") && n >= 2 {
			items = append(items[:n-2], object{kind: reference, number: items[n-2].number})
		} else {
			items = append(items, item)
		}
	}
	return items
}

func (l *lexer) literal() string {
	var out []byte
	for open := 1; len(l.rest) > 0; {
		c := l.rest[0]
		l.rest = l.rest[1:]
		switch c {
		case '\\':
			out = append(out, l.escape()...)
			continue
		case '(':
			open++
		case ')':
			open--
		}
		if open == 0 {
			break
		}
		out = append(out, c)
	}
	return string(out)
}

func (l *lexer) escape() []byte {
	if len(l.rest) == 0 || l.skip("\r\n") || l.skip("\n") || l.skip("\r") {
		return nil
	}
	var octal byte
	digits := 0
	for ; digits < min(3, len(l.rest)) && '0' <= l.rest[digits] && l.rest[digits] <= '7'; digits++ {
		octal = octal*8 + l.rest[digits] - '0'
	}
	c := l.rest[0]
	l.rest = l.rest[max(digits, 1):]
	if digits > 0 {
		return []byte{octal}
	}
	if i := bytes.IndexByte([]byte("nrtbf"), c); i >= 0 {
		c = "\n\r\t\b\f"[i]
	}
	return []byte{c}
}

func fromHex(digits []byte) []byte {
	digits = bytes.Join(bytes.Fields(digits), nil)
	if len(digits)%2 == 1 {
		digits = append(digits, '0')
	}
	data, _ := hex.AppendDecode(nil, digits) // as far as it is valid
	return data
}

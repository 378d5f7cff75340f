package plain

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// SniffSize is how much of a file decides whether it is text. Git looks at as much.
const SniffSize = 8000

// Encoding is the one that a file's byte order mark names, or encoding.Nop if it has no mark. Its decoder drops the
// mark, and its encoder puts it back.
func Encoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// Decode turns a hand-written file into UTF-8 text with LF line ends and no byte order mark.
func Decode[T string | []byte](data T) string {
	text := string(data)
	if e := Encoding([]byte(text[:min(len(text), 3)])); e != encoding.Nop {
		var decoded strings.Builder
		decoded.Grow(len(text))
		_, _ = io.Copy(&decoded, e.NewDecoder().Reader(strings.NewReader(text))) // what is invalid is replaced, so it cannot fail
		text = decoded.String()
	}
	return strings.ReplaceAll(Valid(text), "\r\n", "\n")
}

// Binary reports whether text has a NUL near its start. UTF-16 has many, so it must be decoded first.
func Binary[T string | []byte](text T) bool {
	return strings.IndexByte(string(text[:min(len(text), SniffSize)]), 0) >= 0
}

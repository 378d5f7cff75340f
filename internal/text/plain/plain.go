// Package plain makes outside text safe to use: decoded as people save it, and harmless in a terminal.
package plain

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"
)

// ReadFile decodes a regular file of at most limit bytes.
func ReadFile(path string, limit int64) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limit:
		return "", fmt.Errorf("%s has %d bytes, over the limit of %d", path, info.Size(), limit)
	}
	data, err := os.ReadFile(path)
	return Decode(data), err
}

// Valid replaces what is not UTF-8, which would otherwise encode differently after a reload.
func Valid(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// Visible replaces every character that could act on a terminal by a picture of it. Tabs and line ends stay.
func Visible(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case r == 0x7f:
			return '␡'
		case r >= 0x80 && r <= 0x9f, r >= 0x202a && r <= 0x202e, r >= 0x2066 && r <= 0x2069:
			return utf8.RuneError // C1 controls, and overrides that reorder what is shown
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is s as one visible line of at most limit characters.
func Line(s string, limit int) string {
	line := make([]rune, 0, 256) // on the stack, since the screen calls this for every frame
	for word := range strings.FieldsSeq(s) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		for _, r := range word {
			line = append(line, r)
			if len(line) > limit {
				return Visible(string(line[:max(limit-1, 0)])) + "…"
			}
		}
	}
	return Visible(string(line))
}

// Count is a number with its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Package lookalike matches text whose characters only look the same: quotes, dashes and spaces of other kinds,
// characters without width, and accents stored apart from their letters. Models often cannot tell them apart.
package lookalike

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/unicode/norm"
)

// Plain spells text with the plainest of each set of look-alikes.
func Plain(text string) string {
	if strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for _, plain := range characters(text) {
		out.WriteString(plain)
	}
	return out.String()
}

// characters yields each character of text, with any accents after it, and its plain spelling.
func characters(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for rest := text; rest != ""; {
			size := 1
			if rest[0] >= utf8.RuneSelf || len(rest) > 1 && rest[1] >= utf8.RuneSelf {
				size = max(norm.NFC.NextBoundaryInString(rest, true), 1)
			}
			if !yield(rest[:size], plainCharacter(rest[:size])) {
				return
			}
			rest = rest[size:]
		}
	}
}

func plainCharacter(c string) string {
	r, size := utf8.DecodeRuneInString(c)
	switch {
	case len(c) == 1:
		return c
	case size < len(c):
		return norm.NFC.String(c)
	case strings.ContainsRune("‘’‚‛′ʼ", r):
		return "'"
	case strings.ContainsRune("“”„‟″", r):
		return `"`
	case strings.ContainsRune("‐‑‒–—―−", r):
		return "-"
	case r == '…':
		return "..."
	case unicode.Is(unicode.Zs, r):
		return " "
	case unicode.Is(unicode.Cf, r):
		return ""
	}
	return norm.NFC.String(c)
}

// Find gives the spelling that find has in text, or nothing unless it has exactly one.
func Find(text, find string) (spelling string) {
	plain, find := Plain(text), Plain(find)
	at := strings.Index(plain, find)
	if at < 0 || find == "" {
		return ""
	}
	start, offset, plainOffset := -1, 0, 0
	for c, plainC := range characters(text) {
		if plainOffset == at && plainC != "" {
			start = offset
		}
		offset, plainOffset = offset+len(c), plainOffset+len(plainC)
		if plainOffset < at+len(find) {
			continue
		}
		if start < 0 || plainOffset > at+len(find) || spelling != "" && spelling != text[start:offset] {
			return "" // it starts or ends within a character, or is spelt in two ways
		}
		spelling = text[start:offset]
		next := strings.Index(plain[plainOffset:], find)
		if next < 0 {
			break
		}
		start, at = -1, plainOffset+next
	}
	return spelling
}

// Respell gives the replacement for spelling, a look-alike of find. What the replacement keeps of find keeps that spelling.
func Respell(spelling, find, replacement string) string {
	// inPlain and inSpelling lead from an offset in the plain text, and in find, to that character in spelling.
	inPlain := map[int]int{}
	offset, plainOffset := 0, 0
	for c, plain := range characters(spelling) {
		inPlain[plainOffset] = offset
		offset, plainOffset = offset+len(c), plainOffset+len(plain)
	}
	inPlain[plainOffset] = offset
	inSpelling := map[int]int{len(find): len(spelling)}
	offset, plainOffset = 0, 0
	for c, plain := range characters(find) {
		if at, ok := inPlain[plainOffset]; ok {
			inSpelling[offset] = at
		}
		offset, plainOffset = offset+len(c), plainOffset+len(plain)
	}

	var out strings.Builder
	keep := func(from, to int) {
		start, starts := inSpelling[from]
		end, ends := inSpelling[to]
		if starts && ends {
			out.WriteString(spelling[start:end])
		} else {
			out.WriteString(find[from:to])
		}
	}
	kept := 0
	for _, edit := range udiff.Strings(find, replacement) {
		keep(kept, edit.Start)
		out.WriteString(edit.New)
		kept = edit.End
	}
	keep(kept, len(find))
	return out.String()
}

// Difference names the first character in which a spelling differs from the look-alike that was given for it.
func Difference(spelling, given string) string {
	have, want := []rune(spelling), []rune(given)
	for i := range min(len(have), len(want)) {
		if have[i] != want[i] {
			return fmt.Sprintf("%#U where you gave %#U", have[i], want[i])
		}
	}
	return "a character without width"
}

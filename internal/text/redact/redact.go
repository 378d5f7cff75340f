// Package redact blanks secret values in text.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Blank stands where a secret was.
const Blank = "[secret blanked]"

// Shortest is the least length of a key in ordinary text. Local servers take keys such as "none", and blanking
// those would mangle it.
const Shortest = 8

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Spans replaces each span of text by Blank. Spans that overlap or touch become one.
func Spans(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for i, s := range spans {
		if i == 0 || s.Start > copied {
			out.WriteString(text[copied:s.Start])
			out.WriteString(Blank)
		}
		copied = max(copied, s.End)
	}
	out.WriteString(text[copied:])
	return out.String()
}

// Values blanks each of the secrets that has at least shortest bytes.
func Values(text string, secrets []string, shortest int) string {
	var patterns []Pattern
	for _, secret := range secrets {
		if len(secret) >= shortest {
			patterns = append(patterns, Pattern{Value: secret})
		}
	}
	return Spans(text, NewFinder(patterns).Find(text))
}

// Credential is the secret part of a header's value: what follows a scheme such as Bearer.
func Credential(header string) string { return header[strings.LastIndexByte(header, ' ')+1:] }

// Package redact blanks secret values in text.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Blank stands where a secret was.
const Blank = "[secret blanked]"

// Shortest is the least length of a secret in ordinary text. Local servers take keys such as "none", and blanking
// those would mangle it.
const Shortest = 8

// Values blanks each of the secrets that has at least shortest bytes.
func Values(text string, secrets []string, shortest int) string {
	// Longest first, since one may be a part of another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, Blank)
		}
	}
	return text
}

// Credential is the secret part of a header's value: what follows a scheme such as Bearer.
func Credential(header string) string { return header[strings.LastIndexByte(header, ' ')+1:] }

package diffview

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"stet/tui/theme"
)

const (
	maxCompared = 2000 // bytes in a line whose words are compared
	lookAhead   = 4    // added lines tried as the new form of a removed one
)

// markWords styles the words that differ, in those removed and added lines that are forms of one another.
func markWords(removed, added []line, t *theme.Theme) {
	for i := range removed {
		for j := range min(lookAhead, len(added)) {
			if markPair(&removed[i].text, &added[j].text, t) {
				added = added[j+1:]
				break
			}
		}
	}
}

// markPair leaves alone two lines that have less than half in common, since marks would then be noise.
func markPair(before, after *string, t *theme.Theme) bool {
	if max(len(*before), len(*after)) > maxCompared {
		return false
	}
	a, b := words(*before), words(*after)
	var from, to strings.Builder
	atA, atB, changed := 0, 0, 0
	for _, d := range lcs.DiffLines(a, b) {
		gone, come := strings.Join(a[d.Start:d.End], ""), strings.Join(b[d.ReplStart:d.ReplEnd], "")
		from.WriteString(strings.Join(a[atA:d.Start], "") + t.RemovedWord(gone))
		to.WriteString(strings.Join(b[atB:d.ReplStart], "") + t.AddedWord(come))
		atA, atB, changed = d.End, d.ReplEnd, changed+len(strings.TrimSpace(gone))+len(strings.TrimSpace(come))
	}
	if 2*changed > len(strings.TrimSpace(*before))+len(strings.TrimSpace(*after)) {
		return false
	}
	*before, *after = from.String()+strings.Join(a[atA:], ""), to.String()+strings.Join(b[atB:], "")
	return true
}

// words splits s into runs of letters and digits, and single other characters.
func words(s string) []string {
	var parts []string
	for s != "" {
		rest := strings.TrimLeftFunc(s, func(r rune) bool {
			return r == '_' || unicode.IsDigit(r) || unicode.IsMark(r) || unicode.IsLetter(r) && !unicode.Is(unicode.Han, r)
		})
		if len(rest) == len(s) {
			char, _ := theme.Next(s)
			rest = s[len(char):]
		}
		parts, s = append(parts, s[:len(s)-len(rest)]), rest
	}
	return parts
}

// Package relevance ranks short texts by the words that they share with a prompt.
package relevance

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// commonWords say nothing of a topic, however rare they are in a short list.
const commonWords = " a about all always an and any are as at be but by can do don for from have how i if in is it me my never no not of on or please" +
	" prefer s should so t that the them then this to use we what when with you your" +
	" again could did does has here just now ok thanks there was were where which who why will would yes "

// Match is an item that shares words with the prompt. The rarer those are among the items, the higher its score.
type Match[T any] struct {
	Item  T
	Score float64

	shared []string
	size   int
}

// Best gives at most limit matches, the best first.
func Best[T any](items []T, text func(T) string, prompt string, limit int) (matches []Match[T]) {
	asked := words(prompt)
	frequency := map[string]int{}
	for _, item := range items {
		own := words(text(item))
		m := Match[T]{Item: item, size: len(own)}
		for word := range own {
			if asked[word] {
				m.shared = append(m.shared, word)
				frequency[word]++
			}
		}
		if m.shared != nil {
			slices.Sort(m.shared) // so that the sum below is the same every time
			matches = append(matches, m)
		}
	}
	for i, m := range matches {
		for _, word := range m.shared {
			matches[i].Score += math.Log(float64(len(items)+1) / float64(frequency[word]))
		}
	}
	slices.SortStableFunc(matches, func(a, b Match[T]) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.size-b.size) })
	return matches[:max(0, min(limit, len(matches)))]
}

// words is the set of a text's stems. Scripts without spaces give each pair of neighbouring characters.
func words(text string) map[string]bool {
	set := map[string]bool{}
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }
	boundary := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	for run := range strings.FieldsFuncSeq(strings.ToLower(text), boundary) {
		previous := rune(0)
		for _, r := range run {
			if r < unicode.MaxASCII || !unspaced(r) {
				r = 0
			} else if previous != 0 {
				set[string([]rune{previous, r})] = true
			}
			previous = r
		}
		for word := range strings.FieldsFuncSeq(run, func(r rune) bool { return r > unicode.MaxASCII && unspaced(r) }) {
			if !strings.Contains(commonWords, " "+word+" ") {
				set[stem(word)] = true
			}
		}
	}
	return set
}

// stem lets "commits", "committed" and "committing" meet.
func stem(word string) string {
	for _, ending := range []string{"s", "ing", "ed", "e", "y", "i"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= 3 {
			word = rest
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}

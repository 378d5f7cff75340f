package memory

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// commonWords say nothing of a topic, however rare they are in a short list.
const commonWords = " a about all always an and any are as at be but by can do don for from have how i if in is it me my never no not of on or please" +
	" prefer s should so t that the them then this to use we what when with you your "

// Relevant gives at most limit items, those that share the rarest words with the prompt first. When there are no
// more than limit, all are relevant.
func Relevant(items []Item, prompt string, limit int) []Item {
	if len(items) <= limit {
		return items
	}
	asked := words(prompt)
	type match struct {
		Item
		shared []string
		size   int
		score  float64
	}
	var matches []match
	frequency := map[string]int{}
	for _, item := range items {
		own := words(item.Text)
		m := match{Item: item, size: len(own)}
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
			matches[i].score += math.Log(float64(len(items)+1) / float64(frequency[word]))
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), a.size-b.size) })
	var best []Item
	for _, m := range matches[:max(0, min(limit, len(matches)))] {
		best = append(best, m.Item)
	}
	return best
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

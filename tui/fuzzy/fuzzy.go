// Package fuzzy ranks names and paths against what has been typed.
package fuzzy

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stet/tui/theme"
)

// Index is a list of candidates, prepared for many searches.
type Index []string

// New prepares candidates.
func New(candidates []string) Index {
	index := make(Index, len(candidates))
	for i, c := range candidates {
		index[i] = strings.ToLower(c)
	}
	return index
}

// Find returns the positions of the candidates that hold the letters of each word of query in order, whatever
// their case. The best come first, and equals keep their order.
func (index Index) Find(query string) []int {
	terms := strings.Fields(strings.ToLower(query))
	// A list for each rank sorts in one pass.
	var ranks [none][]int
	for i, candidate := range index {
		worst := exact
		for _, term := range terms {
			worst = max(worst, rank(candidate, term))
			if worst == none {
				break
			}
		}
		if worst != none {
			ranks[worst] = append(ranks[worst], i)
		}
	}
	return slices.Concat(ranks[:]...)
}

// Ranks, best first. A name is the last element of a path.
const (
	exact = iota
	nameStart
	wordStart
	inName
	inPath
	scattered // and one worse for each stray letter, up to none
	none      = scattered + 12
)

func rank(s, term string) int {
	strays, ok := scatter(s, term)
	if !ok {
		return none
	}
	name := s[strings.LastIndexByte(strings.TrimSuffix(s, "/"), '/')+1:]
	switch at := strings.Index(s, term); {
	case s == term:
		return exact
	case strings.HasPrefix(name, term):
		return nameStart
	case at >= 0 && startsWord(s, at):
		return wordStart
	case at >= 0 && strings.Contains(name, term):
		return inName
	case at >= 0:
		return inPath
	}
	if strays, ok := scatter(name, term); ok {
		return min(scattered+strays, none-1)
	}
	return min(scattered+1+strays, none-1)
}

// scatter finds term's letters in s in order, counting those that neither follow the last nor start a word.
func scatter(s, term string) (strays int, ok bool) {
	at := 0
	for _, r := range term {
		skipped := strings.IndexRune(s[at:], r)
		if skipped < 0 {
			return 0, false
		}
		at += skipped
		if skipped > 0 && !startsWord(s, at) {
			strays++
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		at += size
	}
	return strays, true
}

func startsWord(s string, at int) bool { return at == 0 || strings.IndexByte("/ _-.:", s[at-1]) >= 0 }

// Mark styles the parts of s that equal a word of query.
func Mark(s, query string, style theme.Style) string {
	// Letters whose lower case has another length are left, so that offsets carry over.
	lower := strings.Map(func(r rune) rune {
		if l := unicode.ToLower(r); utf8.RuneLen(l) == utf8.RuneLen(r) {
			return l
		}
		return r
	}, s)
	marked, done := "", 0
	for term := range strings.FieldsSeq(strings.ToLower(query)) {
		if at := strings.Index(lower[done:], term); at >= 0 {
			at += done
			marked, done = marked+s[done:at]+style(s[at:at+len(term)]), at+len(term)
		}
	}
	return marked + s[done:]
}

package redact

import "strings"

const (
	// sampleSize is how many bytes of text are looked up at a time. A shorter pattern is never found.
	sampleSize = 4
	// ShortestPart is the least of a secret that is recognised without the rest.
	ShortestPart = 16
	filterBits   = 18
)

// Pattern describes one secret.
type Pattern struct {
	Value string
	// Before and After must stand around Value, and are not blanked.
	Before, After string
	// Word keeps the pattern from matching inside a longer word.
	Word bool
	// Part, if set, says whether a piece of Value counts too, as when a line was cut or wrapped.
	Part func(piece string) bool
}

// Finder searches for many patterns in one pass, at a cost that hardly depends on their number. It samples the text
// at steps so short that no match fits between two samples. It is safe for concurrent use.
type Finder struct {
	step   int
	filter []uint64 // a bit for the hash of each key of places
	places map[uint32][]place
}

// A place is where in a pattern a sample occurs.
type place struct {
	*Pattern
	whole  string
	offset int
}

// NewFinder indexes patterns.
func NewFinder(patterns []Pattern) *Finder {
	f := &Finder{step: ShortestPart - sampleSize + 1, places: map[uint32][]place{}}
	for _, p := range patterns {
		if size := len(p.Before) + len(p.Value) + len(p.After); size >= sampleSize {
			f.step = min(f.step, size-sampleSize+1)
		}
	}
	if len(patterns) > 0 {
		f.filter = make([]uint64, 1<<filterBits/64)
	}
	for _, p := range patterns {
		whole := p.Before + p.Value + p.After
		// A whole match holds a sample among any step places in a row. The last are taken, since keys start alike.
		last := len(whole) - sampleSize
		first := max(last-f.step+1, 0)
		if p.Part != nil {
			first = 0
		}
		for offset := first; offset <= last; offset++ {
			key := sample(whole, offset)
			f.filter[hash(key)/64] |= 1 << (hash(key) % 64)
			f.places[key] = append(f.places[key], place{&p, whole, offset})
		}
	}
	return f
}

func sample(text string, at int) uint32 {
	s := text[at : at+sampleSize]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

func hash(key uint32) uint32 { return key * 0x9e3779b1 >> (32 - filterBits) }

// Find gives the matches in no order. They may overlap.
func (f *Finder) Find(text string) (spans []Span) {
	if f.filter == nil {
		return nil
	}
	filter := (*[1 << filterBits / 64]uint64)(f.filter)
	var last Span
	for at := 0; at+sampleSize <= len(text); at += f.step {
		key := sample(text, at)
		if filter[hash(key)/64]&(1<<(hash(key)%64)) == 0 {
			continue
		}
		for _, p := range f.places[key] {
			// Every sample within a long match would otherwise compare all of it again.
			if start := at - p.offset; start == last.Start && start+len(p.whole) == last.End {
				continue
			}
			if s, ok := p.match(text, at); ok && (s.Start < last.Start || s.End > last.End) {
				spans, last = append(spans, s), s
			}
		}
	}
	return spans
}

// match compares the text around a sample with the pattern around its place.
func (p place) match(text string, at int) (Span, bool) {
	start := at - p.offset
	if start >= 0 && strings.HasPrefix(text[start:], p.whole) {
		end := start + len(p.whole)
		if p.Word && (joins(text, start) && !afterEscape(text, start) || joins(text, end)) {
			return Span{}, false
		}
		return Span{start + len(p.Before), end - len(p.After)}, true
	}
	if p.Part == nil {
		return Span{}, false
	}
	s := Span{at, at + sampleSize}
	for s.Start > max(start, 0) && text[s.Start-1] == p.whole[s.Start-1-start] {
		s.Start--
	}
	for s.End < min(start+len(p.whole), len(text)) && text[s.End] == p.whole[s.End-start] {
		s.End++
	}
	return s, s.End-s.Start >= ShortestPart && p.Part(text[s.Start:s.End])
}

// joins reports whether the bytes on both sides of an offset belong to one word.
func joins(text string, at int) bool {
	return at > 0 && at < len(text) && inWord(text[at-1]) && inWord(text[at])
}

func inWord(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' }

// afterEscape reports whether the letter before an offset ends a colour code or an escape such as \n.
func afterEscape(text string, at int) bool {
	before := text[max(at-24, 0) : at-1]
	return strings.HasSuffix(before, `\`) || strings.HasSuffix(strings.TrimRight(before, "0123456789;"), "\x1b[")
}

// Package found records what stet picked up from other agents' files, and what it left aside and why, so that nothing
// is ignored in silence. `stet doctor` lists it all, and the first start in a project sums it up.
package found

import (
	"fmt"
	"strings"

	"stet/internal/text/plain"
)

// Item is something in one file or folder.
type Item struct {
	Path  string // absolute
	What  string // in use: a noun in the singular, such as "deny rule". Left aside: the thing itself
	Count int    // how many are in use
	Why   string // why it is left aside; empty if it is in use
}

// List is items in the order in which they were found.
type List []Item

// Use records that n things of a kind, such as "skill", are in use.
func (l *List) Use(path string, n int, noun string) {
	if n > 0 {
		*l = append(*l, Item{Path: path, What: noun, Count: n})
	}
}

// Skip records something that is left aside, as in Skip(path, "statusLine", "stet draws its own status bar").
func (l *List) Skip(path, what, why string) {
	*l = append(*l, Item{Path: path, What: plain.Line(what, 200), Why: plain.Line(why, 300)})
}

// Used counts what is in use, by kind: "3 deny rules, 1 hook".
func (l List) Used() string {
	var nouns []string
	counts := map[string]int{}
	for _, item := range l {
		if item.Why != "" {
			continue
		}
		if counts[item.What] == 0 {
			nouns = append(nouns, item.What)
		}
		counts[item.What] += item.Count
	}
	for i, noun := range nouns {
		nouns[i] = plain.Count(counts[noun], noun)
	}
	return strings.Join(nouns, ", ")
}

// Skipped says of each thing that is left aside why that is.
func (l List) Skipped() (lines []string) {
	for _, item := range l {
		if item.Why != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", item.What, item.Why))
		}
	}
	return lines
}

// ByPath parts the list into one for each file or folder.
func (l List) ByPath() (parts []List) {
	index := map[string]int{}
	for _, item := range l {
		i, met := index[item.Path]
		if !met {
			i, parts = len(parts), append(parts, nil)
			index[item.Path] = i
		}
		parts[i] = append(parts[i], item)
	}
	return parts
}

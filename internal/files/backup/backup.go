// Package backup recognises, by their names, the copies of a file that editors, tools and people leave beside it.
package backup

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// endings follow a file's name in that of its copy, with or without a number or a date after them. JetBrains' editors write
// NAME___jb_old___.
var endings = []string{"bak", "bk", "bkp", "backup", "old", "orig", "original", "save", "saved", "prev", "new", "tmp", "temp", "rej", "copy", "jb"}

// Names gives a name, which must be in lower case, and then those of the files that it may be a copy of.
func Names(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		// Vim and Kate put a dot before the name, though not always before another.
		undotted := ""
		if kept, ok := withoutSwapEnding(name); ok && kept[0] == '.' {
			undotted = kept[1:]
		}
		for _, next := range [...]string{name, undotted} {
			for ; next != ""; next = original(next) {
				if !yield(next) {
					return
				}
			}
		}
	}
}

// original takes off one mark of a copy, or gives "" if there is none.
func original(name string) string {
	if kept, ok := withoutSwapEnding(name); ok {
		return kept
	}
	// Emacs has #NAME#, .#NAME and NAME.~1~; others have NAME~, NAME.1, NAME.2027-01-02 and NAME (1).
	if name[0] == '#' || strings.HasPrefix(name, ".#") {
		return strings.TrimLeft(name[1:], "#")
	}
	last := strings.LastIndexFunc(name, isSeparator)
	word := strings.TrimRightFunc(name[last+1:], unicode.IsDigit)
	if last < 0 || word != "" && !slices.Contains(endings, word) {
		return ""
	}
	return strings.TrimRightFunc(name[:last], isSeparator)
}

func isSeparator(r rune) bool {
	return r == '.' || r == '-' || r == '_' || r == ' ' || r == '(' || r == ')' || r == '~' || r == '#'
}

// withoutSwapEnding knows Vim's swap files, from .swp down to .swa, its undo files, and Kate's swap files.
func withoutSwapEnding(name string) (string, bool) {
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return "", false
	}
	ending := name[dot+1:]
	return name[:dot], ending == "un~" || ending == "kate-swp" || len(ending) == 3 && strings.HasPrefix(ending, "sw")
}

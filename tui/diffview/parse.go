package diffview

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Kinds of line, beside the diff's own ' ', '+' and '-'.
const (
	skip = '@' // between two hunks
	note = '\\'
)

type line struct {
	kind   byte
	number int // in the old file for a removed line, else in the new
	text   string

	unended bool  // it is the last, and has no line end
	changed []int // where each stretch of changed words starts and ends in the text
}

type file struct {
	from, to       string
	added, removed int
	lines          []line
}

// parse reads a unified diff. What it does not understand becomes a note, so that nothing is hidden.
func parse(unified string) []*file {
	f := &file{}
	files := []*file{f}
	var from, to span
	announced := false // by a "diff" line, which the "---" line then only repeats
	for text := range strings.Lines(unified) {
		text = strings.TrimSuffix(text, "\n")
		kind, body := byte(' '), ""
		if text != "" && text != "\r" {
			kind, body = text[0], text[1:]
		}
		// Only a hunk's counts tell a removed "-- comment" from the next file's heading.
		inHunk := from.count > 0 || to.count > 0
		word, rest, _ := strings.Cut(strings.TrimSuffix(text, "\r"), " ")
		switch {
		case word == "diff", word == "---" && !inHunk && !announced:
			f, from, to, announced = &file{}, span{}, span{}, word == "diff"
			files = append(files, f)
			if announced {
				f.to = path(rest[max(strings.LastIndex(rest, " b/"), strings.LastIndex(rest, ` "b/`))+1:], "b/")
			} else {
				f.from = path(rest, "a/")
			}
		case word == "---" && !inHunk:
			f.from = path(rest, "a/")
		case word == "+++" && !inHunk:
			f.to = path(rest, "b/")
		case word == "@@":
			before, after, _ := strings.Cut(rest, " +")
			from, to, announced = parseSpan(strings.TrimPrefix(before, "-")), parseSpan(after), false
			if f.added+f.removed > 0 {
				f.lines = append(f.lines, line{kind: skip})
			}
		case kind == '-':
			f.lines, f.removed = append(f.lines, line{kind: kind, number: from.next(), text: body}), f.removed+1
		case kind == '+':
			f.lines, f.added = append(f.lines, line{kind: kind, number: to.next(), text: body}), f.added+1
		case kind == ' ' && inHunk:
			from.next()
			f.lines = append(f.lines, line{kind: kind, number: to.next(), text: body})
		case announced && f.takeHeader(text):
		case word != "index" && strings.TrimSpace(text) != "":
			if kind == note && len(f.lines) > 0 {
				f.lines[len(f.lines)-1].unended = true
			}
			f.lines = append(f.lines, line{kind: note, text: strings.TrimPrefix(text, `\ `)})
		}
	}
	return files
}

// takeHeader puts a line of git's about the whole file into plain words, and reports whether it is one.
func (f *file) takeHeader(text string) bool {
	var said string
	switch {
	case strings.HasPrefix(text, "deleted file mode "):
		f.from, f.to = f.to, os.DevNull
	case text == "new file mode 100755":
		f.from, said = os.DevNull, "executable"
	case strings.HasPrefix(text, "new file mode "):
		f.from = os.DevNull
	case text == "old mode 100644", text == "old mode 100755":
	case text == "new mode 100755":
		said = "now executable"
	case text == "new mode 100644":
		said = "now not executable"
	case strings.HasPrefix(text, "Binary files "):
		said = "not text"
	case strings.HasPrefix(text, "Large files "):
		said = "too large to compare"
	case strings.HasPrefix(text, "Unsaved files "):
		said = "no copy is kept to compare"
	default:
		return false
	}
	if said != "" {
		f.lines = append(f.lines, line{kind: note, text: said})
	}
	return true
}

// span is what remains of one side of a hunk.
type span struct{ start, count int }

func parseSpan(s string) span {
	side := span{count: 1}
	_, _ = fmt.Sscanf(s, "%d,%d", &side.start, &side.count) // a count of one is left out
	return side
}

func (s *span) next() int {
	s.start, s.count = s.start+1, s.count-1
	return s.start - 1
}

func path(s, prefix string) string {
	s, _, _ = strings.Cut(s, "\t")
	if unquoted, err := strconv.Unquote(s); err == nil {
		s = unquoted
	}
	return strings.TrimPrefix(s, prefix)
}

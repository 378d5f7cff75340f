package tools

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
	"stet/tools/lookalike"
	"stet/tools/notebook"
)

type editArgs struct {
	File  string `json:"file" also:"file_path path filename target_file absolute_path notebook_path"`
	Hunks []hunk `json:"hunks" also:"edits changes replacements"`
}

type writeArgs struct {
	File string `json:"file" also:"file_path path filename target_file absolute_path notebook_path"`
	Text string `json:"text" also:"content contents file_text"`
}

func (c call) write(ctx context.Context, args writeArgs) (Outcome, error) {
	return c.change(ctx, args.File, func(old original) (_ edits, remark string, _ error) {
		switch {
		case old.info == nil:
			// The model may well be making a copy under a plainer name, so the other file is only pointed out.
			if other := c.lookalikeOf(old.path); other != "" {
				remark = ". It is a new file that looks like another, whose path has " + lookalike.Difference(other, old.path)
			}
		case old.info.Size() == 0:
		case old.known.hash == "" || old.known.unread:
			return nil, "", fmt.Errorf("%s exists and you have not read it as it is now; read it first", old.name)
		case old.known.hash != old.hash:
			return nil, "", fmt.Errorf("%s has changed since you last saw it; read it again, so that the change is not lost", old.name)
		case !utf8.ValidString(old.text) && strings.Contains(args.Text, "\uFFFD"):
			return nil, "", fmt.Errorf("%s has bytes that are not UTF-8, which \uFFFD would overwrite; use edit around them", old.name)
		case notebook.Is(old.path) && notebook.Sources(old.text) != nil && !jsontext.Value(args.Text).IsValid():
			return nil, "", fmt.Errorf("%s is stored as JSON, which this text is not; edit changes a cell as read shows it", old.name)
		case withoutLineNumbers(args.Text) != args.Text && withoutLineNumbers(old.text) == old.text:
			remark = ". Some lines start with a number and " + numberMark + "; remove those if you copied them from read"
		}
		text := args.Text
		if old.encoding != encoding.Nop {
			text = strings.TrimPrefix(text, "\uFEFF") // the file keeps its own mark
		}
		// read shows LF whatever the file has, so LF in the text is no wish to convert it.
		if 2*strings.Count(old.text, "\r\n") > strings.Count(old.text, "\n") && !strings.Contains(text, "\r\n") {
			return replaceAll(old.text, strings.ReplaceAll(text, "\n", "\r\n")), ", keeping CRLF" + remark, nil
		}
		return replaceAll(old.text, text), remark, nil
	})
}

const (
	maxHunks      = 200
	changedRemark = ". The file had changed since you last saw it"
)

func (c call) edit(ctx context.Context, args editArgs) (Outcome, error) {
	hunks := make([]hunk, len(args.Hunks))
	for i, h := range args.Hunks {
		hunks[i] = hunk{withLF(h.Find), withLF(h.Replace), h.ReplaceAll}
	}
	switch {
	case len(hunks) == 0 || len(hunks) > maxHunks:
		return Outcome{}, fmt.Errorf("give from 1 to %d hunks", maxHunks)
	case len(hunks) == 1 && hunks[0].Find == "":
		return Outcome{}, errEmptyFind
	case !slices.ContainsFunc(hunks, func(h hunk) bool { return h.Find != h.Replace }):
		return Outcome{}, errors.New("find and replace are the same, line endings aside")
	}
	return c.change(ctx, c.spelled(args.File), c.orInDraft(func(old original) (made edits, remark string, err error) {
		if old.info == nil {
			return nil, "", fmt.Errorf("%s does not exist; create it with write", old.name)
		}
		if plain.Binary(old.text) {
			return nil, "", fileError(old.name, errBinary) // or in an encoding that an edit would corrupt
		}
		m := newMatcher(old, c.Redact)
		p, err := m.all(hunks)
		if p.matches > len(hunks) {
			remark = " (" + plain.Count(p.matches, "replacement") + ")"
		}
		if m.changed {
			remark += changedRemark
		}
		return p.edits, remark + p.remark, err
	}))
}

// listed is how many matches an error names.
const listed = 10

// occurrences yields where find starts. Those that overlap an earlier one count only on request.
func occurrences(text, find string, overlapping bool) iter.Seq[int] {
	step := len(find)
	if overlapping {
		step = 1
	}
	return func(yield func(int) bool) {
		for from := 0; ; from += step {
			i := strings.Index(text[from:], find)
			if i < 0 || !yield(from+i) {
				return
			}
			from += i
		}
	}
}

// ambiguity lists the lines of the first few matches, if there is more than one.
func ambiguity(text, find string) string {
	var lines []string
	for start := range occurrences(text, find, true) {
		if len(lines) == listed {
			lines = append(lines, "and more")
			break
		}
		lines = append(lines, fmt.Sprint(1+strings.Count(text[:start], "\n")))
	}
	if len(lines) < 2 {
		return ""
	}
	return strings.Join(lines, ", ")
}

// substitute replaces find at each of starts, which are offsets in withLF(text). No other byte changes.
func substitute(text string, starts iter.Seq[int], find, replacement string) edits {
	// What the two share at either end stays as it is, and so keeps its line endings in a file of mixed ones.
	head, tail := linediff.Shared(find, replacement)
	lf := replacement[head : len(replacement)-tail]
	crlf := strings.ReplaceAll(lf, "\n", "\r\n")
	lastEnd := strings.LastIndexByte(text, '\n')
	return func(yield func(linediff.Edit) bool) {
		actual, lineEnd := offsetsWithCR(text), -1
		for start := range starts {
			edit := linediff.Edit{Start: actual(start + head), End: actual(start + len(find) - tail), New: lf}
			// New lines end as the line that they start in does, or the one before if that has no ending.
			if edit.Start > lastEnd {
				lineEnd = lastEnd
			} else if edit.Start > lineEnd {
				lineEnd = edit.Start + strings.IndexByte(text[edit.Start:], '\n')
			}
			if lineEnd > 0 && text[lineEnd-1] == '\r' {
				edit.New = crlf
			}
			if !yield(edit) {
				return
			}
		}
	}
}

// offsetsWithCR turns offsets in withLF(text), which must come in order, into offsets in text.
func offsetsWithCR(text string) func(int) int {
	dropped, at, distance := 0, 0, strings.Index(text, "\r\n") // from at to the next CRLF
	return func(offset int) int {
		for distance >= 0 && at+distance-dropped < offset {
			dropped, at = dropped+1, at+distance+2
			distance = strings.Index(text[at:], "\r\n")
		}
		return offset + dropped
	}
}

package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
	"stet/internal/text/redact"
)

type editArgs struct {
	File       string `json:"file"`
	Find       string `json:"find"`
	Replace    string `json:"replace"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

type writeArgs struct {
	File string `json:"file"`
	Text string `json:"text"`
}

func (c call) write(ctx context.Context, args writeArgs) (Outcome, error) {
	return c.change(ctx, args.File, func(old original) (string, string, error) {
		switch {
		case len(old.data) == 0:
		case old.known.hash == "" || old.known.unread:
			return "", "", fmt.Errorf("%s exists and you have not read it as it is now; read it first", old.name)
		case old.known.hash != old.hash:
			return "", "", fmt.Errorf("%s has changed since you last saw it; read it again, so that the change is not lost", old.name)
		case !utf8.ValidString(old.text) && strings.Contains(args.Text, "\uFFFD"):
			return "", "", fmt.Errorf("%s has bytes that are not UTF-8, which \uFFFD would overwrite; use edit around them", old.name)
		}
		text := args.Text
		if old.text != string(old.data) {
			text = strings.TrimPrefix(text, "\uFEFF") // the file keeps its own mark
		}
		// read shows LF whatever the file has, so LF in the text is no wish to convert it.
		if 2*strings.Count(old.text, "\r\n") > strings.Count(old.text, "\n") && !strings.Contains(text, "\r\n") {
			return strings.ReplaceAll(text, "\n", "\r\n"), ", keeping CRLF", nil
		}
		return text, "", nil
	})
}

func (c call) edit(ctx context.Context, args editArgs) (Outcome, error) {
	find, replacement := withLF(args.Find), withLF(args.Replace)
	switch find {
	case "":
		return Outcome{}, errors.New("find is empty; give the text to replace, or create the file with write")
	case replacement:
		return Outcome{}, errors.New("find and replace are the same, line endings aside")
	}
	return c.change(ctx, args.File, func(old original) (text, remark string, err error) {
		if old.info == nil {
			return "", "", fmt.Errorf("%s does not exist; create it with write", old.name)
		}
		if plain.Binary(old.text) {
			return "", "", fileError(old.name, errBinary) // or in an encoding that an edit would corrupt
		}
		changed := old.known.hash != "" && old.known.hash != old.hash
		if changed {
			remark = ". The file had changed since you last saw it"
		}
		view := withLF(old.text)
		matches := occurrences(view, find, args.ReplaceAll)
		switch {
		case len(matches) == 0:
			return "", "", fmt.Errorf("find is not in %s%s. %s", old.name, remark, mismatch(c.Redact(view), find))
		case len(matches) > 1 && !args.ReplaceAll:
			return "", "", fmt.Errorf("find matches lines %s of %s%s. Include a neighbouring line to choose one, or set replace_all", lineList(view, matches), old.name, remark)
		case len(matches) > 1 && changed:
			return "", "", fmt.Errorf("%s has changed since you last saw it; read it again before replacing %d places", old.name, len(matches))
		case len(view)+len(matches)*(len(replacement)-len(find)) > maxFile:
			return "", "", fmt.Errorf("%s would be over the limit of %d MB", old.name, maxFile>>20)
		case len(matches) > 1:
			remark = " and in " + plain.Count(len(matches)-1, "more place")
		}
		return substitute(old.text, matches, find, replacement), remark, nil
	})
}

// listed is how many matches an error names.
const listed = 10

// occurrences gives where find starts: all that can be replaced together, or else the first few, overlapping too.
func occurrences(text, find string, all bool) (starts []int) {
	for from := 0; all || len(starts) <= listed; {
		i := strings.Index(text[from:], find)
		if i < 0 {
			break
		}
		starts, from = append(starts, from+i), from+i+1
		if all {
			from += len(find) - 1
		}
	}
	return starts
}

func lineList(text string, starts []int) string {
	var lines []string
	for _, start := range starts[:min(len(starts), listed)] {
		lines = append(lines, fmt.Sprint(1+strings.Count(text[:start], "\n")))
	}
	if len(starts) > listed {
		lines = append(lines, "and more")
	}
	return strings.Join(lines, ", ")
}

// substitute replaces find at each of starts, which are offsets in withLF(text). No other byte changes.
func substitute(text string, starts []int, find, replacement string) string {
	// What the two share at either end stays as it is, and so keeps its line endings in a file of mixed ones.
	head, tail := linediff.Shared(find, replacement)
	lf := replacement[head : len(replacement)-tail]
	crlf := strings.ReplaceAll(lf, "\n", "\r\n")

	var dropped []int // the offsets in withLF(text) of each LF that had a CR
	for at, n := 0, 0; ; at += n + 2 {
		if n = strings.Index(text[at:], "\r\n"); n < 0 {
			break
		}
		dropped = append(dropped, at+n-len(dropped))
	}
	actual := func(offset int) int {
		n, _ := slices.BinarySearch(dropped, offset)
		return offset + n
	}

	var out strings.Builder
	copied, lineEnd := 0, -1
	lastEnd := strings.LastIndexByte(text, '\n')
	for _, start := range starts {
		from := actual(start + head)
		// New lines end as the line that they start in does, or the one before if that has no ending.
		if from > lastEnd {
			lineEnd = lastEnd
		} else if from > lineEnd {
			lineEnd = from + strings.IndexByte(text[from:], '\n')
		}
		out.WriteString(text[copied:from])
		if lineEnd > 0 && text[lineEnd-1] == '\r' {
			out.WriteString(crlf)
		} else {
			out.WriteString(lf)
		}
		copied = actual(start + len(find) - tail)
	}
	return out.String() + text[copied:]
}

// mismatch says how find differs from the part of text that is most like it, ignoring whitespace.
func mismatch(text, find string) string {
	switch {
	case strings.Contains(find, "\uFFFD") && !utf8.ValidString(text):
		return "\uFFFD stands for bytes that are not UTF-8; match the text on one side of it"
	case strings.Contains(find, redact.Blank):
		return redact.Blank + " stands for a secret; match the text on one side of it"
	}
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), "") }
	have, want := strings.Split(text, "\n"), strings.Split(strings.Trim(find, "\n"), "\n")
	// Each line of the file that is like a line of find votes for where find would then start.
	places := map[string][]int{}
	for i, line := range want {
		if key := squeeze(line); key != "" && len(places[key]) < listed {
			places[key] = append(places[key], i)
		}
	}
	first := squeeze(want[0])
	votes := make([]int, len(have))
	for i, line := range have {
		key := squeeze(line)
		for _, n := range places[key] {
			if i >= n {
				votes[i-n] += len(key)
			}
		}
		// Failing that, the first line may be a part of one, or start like one.
		if shared := first[:len(first)*2/3]; first != "" && key != first && strings.Contains(key, first) {
			votes[i] += len(first) - 1
		} else if len(shared) >= 8 && key != first && strings.Contains(key, shared) {
			votes[i] += len(shared)
		}
	}
	best := slices.Index(votes, slices.Max(votes))
	if votes[best] == 0 {
		return "Nothing like it is there; read the file again"
	}
	for i, line := range want {
		if best+i == len(have) {
			return fmt.Sprintf("It starts at line %d, but the file ends sooner", best+1)
		}
		got := have[best+i]
		opens, closes := i == 0, i == len(want)-1
		if got == line || opens && strings.HasSuffix(got, line) || closes && strings.HasPrefix(got, line) {
			continue
		}
		how := "differs"
		if squeeze(got) == squeeze(line) {
			how = "differs in whitespace"
		}
		return fmt.Sprintf("The closest text %s at line %d:\nfile: %.300q\nfind: %.300q", how, best+i+1, got, line)
	}
	return fmt.Sprintf("It is at line %d, but with other line breaks before or after it", best+1)
}

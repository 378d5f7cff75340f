package tools

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"stet/internal/text/redact"
	"stet/tools/lookalike"
)

// mismatch says how find differs from the part of text that is most like it, ignoring whitespace and look-alikes.
func mismatch(text, find string) string {
	switch {
	case strings.Contains(find, "\uFFFD") && !utf8.ValidString(text):
		return "\uFFFD stands for bytes that are not UTF-8; match the text on one side of it"
	case strings.Contains(find, redact.Blank):
		return redact.Blank + " stands for a secret; match the text on one side of it"
	}
	want := strings.Split(strings.Trim(find, "\n"), "\n")
	best := closest(text, want)
	if best < 0 {
		return "Nothing like it is there; read the file again"
	}
	for range best {
		_, text, _ = strings.Cut(text, "\n")
	}
	have := strings.SplitN(text, "\n", len(want)+1)
	for i, line := range want {
		if i == len(have) {
			return fmt.Sprintf("It starts at line %d, but the file ends sooner", best+1)
		}
		got := have[i]
		opens, closes := i == 0, i == len(want)-1
		if got == line || opens && strings.HasSuffix(got, line) || closes && strings.HasPrefix(got, line) {
			continue
		}
		how := "differs"
		if lookalike.Plain(got) == lookalike.Plain(line) {
			how = "has " + lookalike.Difference(got, line)
		} else if squeeze(got) == squeeze(line) {
			how = "differs in whitespace"
		}
		return fmt.Sprintf("The closest text %s at line %d:\nfile: %.300q\nfind: %.300q", how, best+i+1, got, line)
	}
	return fmt.Sprintf("It is at line %d, but with other line breaks before or after it", best+1)
}

// closest gives the line of text, counted from 0, at which want fits best, or -1. Each line that is like one of want
// votes for where want would then start.
func closest(text string, want []string) (best int) {
	places := map[string][]int{}
	for i, line := range want {
		if key := squeeze(line); key != "" && len(places[key]) < listed {
			places[key] = append(places[key], i)
		}
	}
	first := squeeze(want[0])
	votes := make([]int, len(want)) // a ring, as only the last few starts can still gain any
	best, most, i := -1, 0, 0
	vote := func(start, weight int) {
		votes[start%len(votes)] += weight
		if total := votes[start%len(votes)]; total > most || total == most && start < best {
			best, most = start, total
		}
	}
	for line := range strings.SplitSeq(text, "\n") {
		votes[i%len(votes)] = 0
		key := squeeze(line)
		for _, n := range places[key] {
			if i >= n {
				vote(i-n, len(key))
			}
		}
		// Failing that, the first line may be a part of one, or start like one.
		if shared := first[:len(first)*2/3]; first != "" && key != first && strings.Contains(key, first) {
			vote(i, len(first)-1)
		} else if len(shared) >= 8 && key != first && strings.Contains(key, shared) {
			vote(i, len(shared))
		}
		i++
	}
	return best
}

func squeeze(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, lookalike.Plain(line))
}

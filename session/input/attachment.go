package input

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"stet/internal/llm/picture"
)

// Attachment is a file that a prompt names with @, or an image that it names by a path.
type Attachment struct {
	Name     string // as typed, without quotes
	From, To int    // lines; zero is the file's start or end
	Implied  bool   // it has no @, so the person may only be speaking of it
}

// wordPattern is a word, perhaps quoted or with escaped spaces, as terminals paste a dropped file.
var wordPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s(])\(*(@?)(?:"([^"\n]+)"|'([^'\n]+)'|((?:\\ |\S)+))(?::(\d+)(?:-(\d+))?)?`)
})

// rangePattern parts an unquoted word from its range of lines and the punctuation after it.
var rangePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?)(?::(\d+)(?:-(\d+))?)?[.,;:!?)]*$`) })

func attachmentsIn(text string) (found []Attachment) {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "@") && !namesImage(line) {
			continue // the patterns are too slow for every line of a large paste
		}
		for _, m := range wordPattern().FindAllStringSubmatch(line, -1) {
			name, from, to := m[2]+m[3], m[5], m[6]
			if m[4] != "" {
				word := rangePattern().FindStringSubmatch(m[4])
				name, from, to = strings.ReplaceAll(word[1], `\ `, " "), word[2], word[3]
			}
			a := Attachment{Name: name, Implied: m[1] == ""}
			if a.Implied && (!strings.Contains(name, "/") || !picture.IsImage(name)) {
				continue
			}
			a.From, _ = strconv.Atoi(from)
			a.To, _ = strconv.Atoi(cmp.Or(to, from))
			found = append(found, a)
		}
	}
	return found
}

func namesImage(line string) bool {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"',;:!?)`, r) }) {
		if strings.Contains(word, ".") && picture.IsImage(strings.TrimRight(word, ".")) {
			return true
		}
	}
	return false
}

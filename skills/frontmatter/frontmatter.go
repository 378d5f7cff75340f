// Package frontmatter reads the header of a skill, command, agent or rule, as people really write it.
package frontmatter

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// Mistake is something wrong in a file.
type Mistake struct {
	Line   int
	Reason string
}

// Field is one top-level key of the front matter. Much real front matter is not valid YAML, so each value is read
// by itself, and only if stet has a use for it.
type Field struct {
	Written string
	Key     string // in lower case, without - and _
	Line    int
	lines   []string // the value, from after the colon
}

// Split takes a text with no front matter as all body.
func Split(text string) (fields []Field, body string, broken *Mistake) {
	text = strings.ReplaceAll(text, "\r", "\n")
	trimmed := strings.TrimLeft(text, " \t\n")
	opening, body, _ := strings.Cut(trimmed, "\n")
	if strings.TrimSpace(opening) != "---" {
		return nil, text, nil
	}
	start := 1 + strings.Count(text[:len(text)-len(trimmed)], "\n")
	margin := -1
	for number := start + 1; body != ""; number++ {
		var line string
		line, body, _ = strings.Cut(body, "\n")
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		content = strings.TrimSpace(content)
		atMargin := margin < 0 || indent <= margin
		written, value, hasColon := strings.Cut(content, ":")
		written = strings.Trim(written, `"' `)
		inDescription := fields != nil && fields[len(fields)-1].Key == "description"
		switch {
		case atMargin && (content == "---" || content == "..."):
			return fields, body, broken
		case atMargin && strings.HasPrefix(content, "#") || content == "" && fields == nil:
		case atMargin && hasColon && isKey(written) && (!inDescription || !inExample(written)):
			margin = indent
			key := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(written), "-", ""), "_", "")
			fields = append(fields, Field{written, key, number, []string{strings.TrimSpace(value)}})
		case fields != nil && (!atMargin || content == "" || strings.ContainsAny(content[:1], "-]}") || inDescription):
			last := &fields[len(fields)-1]
			last.lines = append(last.lines, " "+content)
		case broken == nil:
			broken = &Mistake{number, `expected "key: value"`}
		}
	}
	return nil, "", &Mistake{start, "the front matter that starts here has no closing ---"}
}

func isKey(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_.", r)
	})
}

// inExample reports whether a word starts a line of the sample dialogues that agents' descriptions hold, unindented.
func inExample(word string) bool {
	return word == "Context" || slices.Contains([]string{"user", "assistant", "example", "examples"}, strings.ToLower(word))
}

// read gives a value as YAML has it where it is quoted, a block or a list, and else as it is written.
func (f Field) read() (values []string, isList bool, err error) {
	raw := strings.TrimSpace(strings.Join(f.lines, "\n"))
	if raw == "" {
		return nil, false, nil
	}
	if strings.ContainsAny(raw[:1], `"'|>[{-#`) {
		source := []byte("key: " + strings.Join(f.lines, "\n"))
		var one struct{ Key string }
		if yaml.Unmarshal(source, &one) == nil {
			return []string{strings.TrimSpace(one.Key)}, false, nil
		}
		var many struct{ Key []string }
		if yaml.Unmarshal(source, &many) == nil {
			return append([]string{}, many.Key...), true, nil
		}
		if f.lines[0] == "" && raw[0] == '-' {
			return f.items(), true, nil
		}
		if i := strings.IndexByte(`"'[{`, raw[0]); i >= 0 {
			closing := `"']}`[i : i+1]
			if !strings.Contains(raw[1:], closing) {
				return nil, false, errors.New("has no closing " + closing)
			}
			if strings.HasSuffix(raw, closing) && !strings.Contains(raw, closing+" ") {
				raw = raw[1 : len(raw)-1] // 'it's' and "C:\docs"
			}
		}
	}
	if f.Key != "description" { // where " #12" is no comment
		lines := strings.Split(raw, "\n")
		for i := range lines {
			lines[i], _, _ = strings.Cut(lines[i], " #")
		}
		raw = strings.Join(lines, " ")
	}
	return []string{strings.Join(strings.Fields(raw), " ")}, false, nil
}

// items reads a list that is not valid YAML, as with an unquoted **/*.go.
func (f Field) items() (items []string) {
	for _, line := range f.lines {
		line, _, _ = strings.Cut(line, " #")
		if item := strings.Trim(strings.TrimPrefix(strings.TrimSpace(line), "-"), ` "'`); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Raw gives the value as it is written, less any quotes around it.
func (f Field) Raw() string { return strings.Trim(strings.Join(f.lines, ""), ` "'`) }

// Text gives the value as one text.
func (f Field) Text() (string, error) {
	values, _, err := f.read()
	return strings.Join(values, ", "), err
}

// list is nil where no value is written, and empty for [].
func (f Field) list() ([]string, error) {
	values, isList, err := f.read()
	if !isList && slices.Equal(values, []string{""}) {
		return nil, err
	}
	return values, err
}

// Entries gives the value's items, parted at any of the separators that stands outside brackets and braces. It is
// nil where no value is written, and empty for [].
func (f Field) Entries(separators string) (entries []string, err error) {
	values, err := f.list()
	if values == nil {
		return nil, err
	}
	// A flow list splits Bash(a, b) at its comma, so the items are joined and split afresh.
	text := strings.Join(values, ",")
	entries = []string{}
	depth, start := 0, 0
	for i, r := range text + "," {
		switch {
		case r == '(' || r == '{':
			depth++
		case r == ')' || r == '}':
			depth = max(depth-1, 0)
		case i == len(text), depth == 0 && strings.ContainsRune(separators, r) && !strings.HasPrefix(text[i:], " ("):
			if entry := strings.Trim(text[start:i], ` "'`); entry != "" {
				entries = append(entries, entry)
			}
			start = i + 1
		}
	}
	return entries, err
}

// Flag gives a value that says yes or no.
func (f Field) Flag() (bool, error) {
	value, err := f.Text()
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0", "":
		return false, err
	}
	return false, errors.New("must be true or false")
}

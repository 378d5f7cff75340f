package skills

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// field is one top-level key of the front matter. Much real front matter is not valid YAML, so each value is read
// by itself, and only if stet has a use for it.
type field struct {
	written string
	key     string // in lower case, without - and _
	line    int
	lines   []string // the value, from after the colon
}

// splitFrontMatter takes a text with no front matter as all body.
func splitFrontMatter(text string) (fields []field, body string, broken *mistake) {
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
		switch {
		case atMargin && (content == "---" || content == "..."):
			return fields, body, broken
		case atMargin && strings.HasPrefix(content, "#") || content == "" && fields == nil:
		case atMargin && hasColon && written != "" && slug(written) == strings.ToLower(written):
			margin = indent
			key := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(written), "-", ""), "_", "")
			fields = append(fields, field{written, key, number, []string{strings.TrimSpace(value)}})
		case fields != nil && (!atMargin || content == "" || strings.ContainsAny(content[:1], "-]}") || fields[len(fields)-1].key == "description"):
			last := &fields[len(fields)-1]
			last.lines = append(last.lines, " "+content)
		case broken == nil:
			broken = &mistake{number, `expected "key: value"`}
		}
	}
	return nil, "", &mistake{start, "the front matter that starts here has no closing ---"}
}

// read gives a value as YAML has it where it is quoted, a block or a list, and else as it is written.
func (f field) read() (values []string, isList bool, err error) {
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
	if f.key != "description" { // where " #12" is no comment
		lines := strings.Split(raw, "\n")
		for i := range lines {
			lines[i], _, _ = strings.Cut(lines[i], " #")
		}
		raw = strings.Join(lines, " ")
	}
	return []string{strings.Join(strings.Fields(raw), " ")}, false, nil
}

func (f field) text() (string, error) {
	values, _, err := f.read()
	return strings.Join(values, ", "), err
}

// list is nil where no value is written, and empty for [].
func (f field) list() ([]string, error) {
	values, isList, err := f.read()
	if !isList && slices.Equal(values, []string{""}) {
		return nil, err
	}
	return values, err
}

func (f field) flag() (bool, error) {
	value, err := f.text()
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0", "":
		return false, err
	}
	return false, errors.New("must be true or false")
}

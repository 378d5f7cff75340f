// Package notice tells the model what has changed, at the tail of the history and only once.
package notice

import (
	"regexp"
	"strings"
	"sync"
)

const tag = "stet-notice"

// Fact is something that the model should know.
type Fact struct {
	Topic string // empty for what is said every time it is offered
	Value string // it is said again when this changes
	Text  string // empty where another fact says it
}

// Say makes a fact whose text is its value.
func Say(topic, text string) Fact { return Fact{Topic: topic, Value: text, Text: text} }

// Untold writes the notice for those facts that a branch has not been told, and returns what that adds to told.
func Untold(told map[string]string, facts []Fact) (text string, added map[string]string) {
	var lines []string
	added = map[string]string{}
	for _, f := range facts {
		if _, twice := added[f.Topic]; f.Topic != "" && (twice || told[f.Topic] == f.Value) {
			continue
		}
		if f.Text != "" {
			lines = append(lines, f.Text)
		}
		if f.Topic != "" {
			added[f.Topic] = f.Value
		}
	}
	return Wrap(strings.Join(lines, "\n")), added
}

// Wrap marks text as stet's own.
func Wrap(text string) string {
	if text == "" {
		return ""
	}
	return "<" + tag + ">\n" + Defuse(text) + "\n</" + tag + ">"
}

var lookalike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<(\s*/?\s*` + tag + `)`) })

// Defuse keeps outside text from passing for a notice, and says so where it had to alter it.
func Defuse(text string) string {
	if !strings.Contains(text, "<") || !lookalike().MatchString(text) {
		return text
	}
	return lookalike().ReplaceAllString(text, `<\$1`) + "\n[The \\ before " + tag + " above is not in the original.]"
}

// Strip leaves out the notices of a stored text, which would be stale if it were sent again.
func Strip(text string) string {
	var rest strings.Builder
	for text != "" {
		before, inside, _ := strings.Cut(text, "<"+tag+">")
		rest.WriteString(before)
		_, text, _ = strings.Cut(inside, "</"+tag+">")
	}
	return strings.TrimSpace(rest.String())
}

package acp

import (
	"slices"
	"strings"
	"unicode"

	"stet/internal/text/plain"
)

// Editors draw every text as Markdown, so what comes from files and commands passes through one of these.

// fenced keeps text exactly as it is. It is empty if there is nothing to show.
func fenced(language, text string) string {
	text = strings.TrimRight(plain.Visible(text), "\n")
	if strings.TrimSpace(text) == "" {
		return ""
	}
	longest, run := 2, 0
	for i := range len(text) {
		if text[i] != '`' {
			run = 0
			continue
		}
		run++
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + text + "\n" + fence
}

// escaped keeps sentences from holding a link, an image, HTML, emphasis or a fence, and keeps their line ends. Backquotes stay,
// since stet's own sentences put commands in them.
func escaped(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range strings.TrimSpace(plain.Visible(text)) {
		inWord := unicode.IsLetter(previous) || unicode.IsDigit(previous)
		switch {
		case r == '\n':
			out.WriteString("  ")
		case strings.ContainsRune(`\[<*`, r), r == '_' && !inWord, (r == '`' || r == '~') && r == previous:
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		previous = r
	}
	return out.String()
}

// quoted sets stet's words apart from the model's.
func quoted(text string) string { return "> " + strings.ReplaceAll(escaped(text), "\n", "\n> ") }

// divider stands where what is above no longer leads to what is below.
func divider(text string) string { return "── " + escaped(text) + " ──" }

// paragraphs joins those that are not empty.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

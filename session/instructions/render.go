package instructions

import (
	"strconv"
	"strings"
)

const opening, closing = "<instructions from=", "\n</instructions>"

// Render is the text that the model gets.
func Render(files []File) string {
	parts := make([]string, len(files))
	for i, f := range files {
		parts[i] = opening + strconv.Quote(f.Path) + ">\n" + f.Text + closing
	}
	return strings.Join(parts, "\n")
}

// SourceAt names the file behind a byte offset in a text that holds Render's output, or gives "".
func SourceAt(text string, offset int) string {
	offset = max(0, min(offset, len(text)))
	start := strings.LastIndex(text[:min(offset+len(opening), len(text))], opening)
	if start < 0 || strings.Contains(text[start:offset], closing) {
		return ""
	}
	quoted, _ := strconv.QuotedPrefix(text[start+len(opening):])
	path, _ := strconv.Unquote(quoted)
	return path
}

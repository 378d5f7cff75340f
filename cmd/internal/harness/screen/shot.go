package screen

import (
	"image/color"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// Shot is a terminal at one moment.
type Shot struct {
	Scrollback, Rows []uv.Line
	Cursor           uv.Position
	Alternate        bool
	Ink, Paper       color.Color
	Bells            int
	Output           []byte // all that the program has written
}

// Text is the screen, without blanks at the end of a row or blank rows at its own.
func (s Shot) Text() string { return text(s.Rows) }

// All is the scrollback and then the screen.
func (s Shot) All() string { return text(slices.Concat(s.Scrollback, s.Rows)) }

// Shows reports whether all the texts are on the screen.
func (s Shot) Shows(texts ...string) bool {
	shown := s.Text()
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(shown, text) })
}

// Row is the index of the first row that holds a text, or -1.
func (s Shot) Row(text string) int {
	return slices.IndexFunc(s.Rows, func(row uv.Line) bool { return strings.Contains(row.String(), text) })
}

// Style is that of the first cell of a text on the screen.
func (s Shot) Style(text string) uv.Style {
	for _, row := range s.Rows {
		for x := range row {
			if strings.HasPrefix(row[x:].String(), text) {
				return row[x].Style
			}
		}
	}
	return uv.Style{}
}

func text(rows []uv.Line) string {
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(strings.TrimRight(row.String(), " "))
		out.WriteByte('\n')
	}
	return strings.TrimRight(out.String(), "\n")
}

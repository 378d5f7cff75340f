package diffview

import (
	"stet/tui/syntax"
	"stet/tui/theme"
)

// MaxColored is how many lines of a diff get syntax colour, which takes far longer than the rest of the drawing.
const MaxColored = 500

// sides colours the old and the new text of a file apart, since a comment may be open in only one of them.
type sides struct {
	t                    *theme.Theme
	fresh, before, after syntax.Highlighter
}

func newSides(f *file, t *theme.Theme) *sides {
	name := f.to
	if name == "/dev/null" {
		name = f.from
	}
	h := syntax.ForFile(name)
	return &sides{t, h, h, h}
}

// color takes the file's lines in order.
func (s *sides) color(kind byte, text string) string {
	switch kind {
	case '-':
		return s.before.Line(text, s.t)
	case '+':
		return s.after.Line(text, s.t)
	case ' ':
		text = s.after.Line(text, s.t)
		s.before = s.after
	case skip:
		s.before, s.after = s.fresh, s.fresh
	}
	return text
}

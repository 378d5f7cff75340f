package treeview

import (
	"stet/internal/text/plain"
	"stet/store"
	"stet/tools/toolinfo"
	"stet/tui/diffview"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// previewedFiles is more than any screen has room for.
const previewedFiles = 60

// preview is the start and the end of a turn, then its diff.
type preview struct {
	of    item
	recap transcript.Recap
	diff  string

	width, height int
	lines         []string // as last drawn, at that size
}

// loadPreview reads the selected item. One is read at a time, so holding a key down skips those in between.
func (s *Screen) loadPreview() {
	if s.loading || len(s.items) == 0 || s.preview.of == s.items[s.selected] {
		return
	}
	it := s.items[s.selected]
	nodes := s.nodes(it)
	s.loading = true
	s.source.Later(func() func() {
		p := preview{of: it, recap: transcript.LoadRecap(s.tree, nodes)}
		// A single edit is drawn with its diff already.
		if changes := store.Changes(nodes); len(changes) > 0 && !toolinfo.Of(nodes[0].Tool).EditsFiles {
			p.diff = s.source.Diff(changes[:min(len(changes), previewedFiles)])
		}
		return func() {
			s.preview, s.loading = p, false
			s.loadPreview()
		}
	})
}

func (p *preview) draw(width, height int, t *theme.Theme) []string {
	if p.width == width && p.height == height {
		return p.lines
	}
	lines := transcript.Look{Width: width, Theme: t}.Recap(p.recap)
	if p.diff != "" {
		lines = append(lines[:min(len(lines), max(height/3, 4))], "")
		lines = append(lines, diffview.Render(plain.Valid(p.diff[:min(len(p.diff), 4*width*height)]), width, t)...)
	}
	lines = lines[:min(len(lines), height)]
	for i, line := range lines {
		lines[i] = theme.Truncate(theme.ExpandTabs(line, 4), width)
	}
	p.width, p.height, p.lines = width, height, lines
	return lines
}

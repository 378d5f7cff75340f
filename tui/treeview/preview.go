package treeview

import (
	"cmp"
	"maps"

	"stet/internal/text/plain"
	"stet/store/checkpoint"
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

// firstPage stands for the rows on show until the screen has been drawn.
const firstPage = 60

// load reads the selected item, and measures the changes of those around it. One load runs at a time, so holding a key
// down skips the items in between.
func (s *Screen) load() {
	if s.loading || len(s.items) == 0 {
		return
	}
	it, unmeasured := s.items[s.selected], map[itemKey][]checkpoint.Change{}
	reach := cmp.Or(s.page, firstPage)
	for _, near := range s.items[max(s.selected-reach, 0):min(s.selected+reach, len(s.items))] {
		if _, known := s.sizes[near.key()]; !known {
			unmeasured[near.key()] = near.changes()
		}
	}
	if s.preview.of.same(it) && len(unmeasured) == 0 {
		return
	}
	nodes := s.nodes(it)
	s.loading = true
	s.source.Later(func() func() {
		p := preview{of: it, recap: transcript.LoadRecap(s.tree, nodes)}
		// A single edit is drawn with its diff already.
		if changes := checkpoint.Files(checkpoint.Net(it.changes())); len(changes) > 0 && !toolinfo.Of(nodes[0].Tool).EditsFiles {
			p.diff = s.source.Diff(changes[:min(len(changes), previewedFiles)])
		}
		sizes := map[itemKey]checkpoint.Size{}
		for key, changes := range unmeasured {
			sizes[key] = s.source.Count(changes)
		}
		return func() {
			maps.Copy(s.sizes, sizes)
			s.preview, s.loading = p, false
			s.load()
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
		rows, _ := diffview.Options{Rows: height + 1}.Render(plain.Valid(p.diff[:min(len(p.diff), 4*width*height)]), width, t)
		lines = append(lines, rows...)
	}
	lines = lines[:min(len(lines), height)]
	for i, line := range lines {
		lines[i] = theme.Truncate(theme.ExpandTabs(line, 4), width)
	}
	p.width, p.height, p.lines = width, height, lines
	return lines
}

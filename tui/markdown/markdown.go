// Package markdown renders untrusted GitHub-flavoured Markdown as terminal lines, whole or as it streams.
//
// Prose and tables fit the width. Code is never broken, nor is a long word such as an address, so that a copy is exact.
package markdown

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"stet/tui/theme"
)

// Render returns the lines of a whole text.
func Render(text string, width int, t *theme.Theme) []string {
	var s Stream
	s.Write(text)
	return s.Finish(width, t)
}

// Stream renders a reply as it arrives. The lines from every Take and then Finish are those of Render.
// The zero value is ready to use.
type Stream struct {
	blocks   blocks
	complete []byte // whole lines not yet taken
	partial  []byte // the line still arriving
}

// Write adds the next piece of the reply, which may end anywhere, even within a character.
func (s *Stream) Write(delta string) {
	if end := strings.LastIndexByte(delta, '\n') + 1; end > 0 {
		s.complete = append(append(s.complete, s.partial...), delta[:end]...)
		s.partial, delta = s.partial[:0], delta[end:]
	}
	s.partial = append(s.partial, delta...)
}

// Take returns the lines that have become final since the last call.
func (s *Stream) Take(width int, t *theme.Theme) []string {
	s.blocks.read(s.complete, width, t)
	lines := s.blocks.out
	s.blocks.out, s.complete = nil, s.complete[:0]
	return lines
}

// Tail returns the last maxLines of what has not been taken, as it looks so far. Every line fits the width.
func (s *Stream) Tail(width int, t *theme.Theme, maxLines int) []string {
	b := s.blocks.clone()
	b.read(s.complete, width, t)
	// Bare marks are about to become something else, and would flicker.
	if line := visibleEnd(s.partial, width*maxLines); strings.Trim(line, "`~-=*_#>|: \t\r") != "" {
		b.feed(line)
	}
	b.fence = fence{} // still open, so without its closing rule
	b.close(0)
	var lines []string
	for _, line := range b.out[max(len(b.out)-max(maxLines, 0), 0):] {
		lines = append(lines, theme.HardWrap(theme.ExpandTabs(line, 8), width)...)
	}
	return lines[max(len(lines)-max(maxLines, 0), 0):]
}

// Finish returns all the lines that are left, and readies the stream for another reply.
func (s *Stream) Finish(width int, t *theme.Theme) []string {
	s.blocks.read(append(s.complete, s.partial...), width, t)
	s.blocks.close(0)
	lines := s.blocks.out
	*s = Stream{}
	return lines
}

func (b *blocks) read(source []byte, width int, t *theme.Theme) {
	b.width, b.t = max(width, 1), t
	for line := range bytes.Lines(source) {
		b.feed(strings.TrimSuffix(string(line), "\n"))
	}
}

// visibleEnd returns enough of an unfinished line to fill so many cells, without a character's first bytes.
// A very long line is cut in large steps, so that its wrapping seldom shifts.
func visibleEnd(line []byte, cells int) string {
	if step := max(2*cells, 2048); len(line) > 2*step {
		line = line[(len(line)/step-1)*step:]
	}
	return string(bytes.Trim(line, string(utf8.RuneError)))
}

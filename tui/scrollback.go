package tui

import (
	"cmp"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/tui/theme"
)

// unstyled is text that shows nothing.
const unstyled = "\x1b[m"

// printed says that a batch of lines has reached the terminal.
type printed struct{}

// scrollback prints finished lines above the frame, one batch at a time so that their order holds.
type scrollback struct {
	printing  bool
	prints    int
	holdUntil time.Time // the inbox waits while the terminal's size or background is in doubt
	resizing  bool      // and this is why
	frame     drawn
	erasing   bool // the frame, before a panel fills the screen
	rowsAbove int  // of the screen, above the frame; there may be more
}

func (s *scrollback) print(lines []string) tea.Cmd {
	s.printing, s.rowsAbove = true, s.rowsAbove+len(lines)
	for i, line := range lines {
		lines[i] = theme.Unpad(line)
	}
	text := cmp.Or(strings.Join(lines, "\n"), unstyled) // an empty print is dropped
	return tea.Sequence(tea.Println(text), func() tea.Msg { return printed{} })
}

func (s *scrollback) finishPrint() {
	s.printing = false
	s.prints++
}

// erased says that an empty frame has had time to reach the terminal.
type erased struct{}

// eraseFrame goes before the alternate screen. Were the window narrowed there, a frame that stayed behind it would be
// rewrapped unseen. Bubble Tea does not say when it has drawn, so this waits out its next frame, in steps that a stall
// of the whole process cannot use up at once.
func (s *scrollback) eraseFrame() tea.Cmd {
	s.erasing = true
	return func() tea.Msg {
		for range 5 {
			time.Sleep(time.Second / framesASecond / 3)
		}
		return erased{}
	}
}

package tui

import (
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"stet/tui/theme"
)

// afterResize is how long output waits after a resize. A window being dragged changes size before stet is told (tmux
// tells four times a second), and lines drawn for the old width would wrap unseen.
const afterResize = 300 * time.Millisecond

// drawn is the last inline frame, with the place of its cursor.
type drawn struct {
	lines []string
	x, y  int
}

// gained is how many rows lines gain in a terminal that rewraps them.
func gained(lines []string, width int) (rows int) {
	for _, line := range lines {
		rows += len(theme.HardWrap(strings.TrimRight(ansi.Strip(line), " "), width)) - 1
	}
	return rows
}

// rewraps reports whether the terminal wraps its lines anew when it narrows. Nearly all do, and none can be asked.
func rewraps() bool {
	name := os.Getenv("TERM")
	xterm := strings.HasPrefix(name, "xterm") && os.Getenv("XTERM_VERSION") != ""
	return !xterm && name != "linux" && !strings.HasPrefix(name, "st-")
}

// resized follows the terminal to its new size. Bubble Tea redraws from where the frame began before any rewrapping,
// which would leave the gained rows behind as doubles. It draws nothing until the next View, so the cursor can be
// moved under it.
func (m *model) resized(size tea.WindowSizeMsg) {
	s, width := &m.scrollback, max(size.Width, 1)
	if max(width, minWidth) != m.transcript.Width {
		s.holdUntil, s.resizing = time.Now().Add(afterResize), true
		if rows := gained(s.frame.lines[:s.frame.y], width) + s.frame.x/width; rows > 0 && rewraps() {
			_, _ = os.Stdout.WriteString(ansi.CursorUp(rows)) // Bubble Tea reports a terminal that has gone
		}
		s.rowsAbove = max(min(s.rowsAbove, size.Height-len(s.frame.lines))-gained(s.frame.lines, width), 0)
	}
	m.setSize(size.Width, size.Height)
}

func (m *model) setSize(width, height int) {
	m.transcript.Width, m.display.height = max(width, minWidth), max(height, 6)
	m.composer.SetWidth(m.transcript.Width)
	m.composer.SetMaxHeight(max(m.display.height/2, 3))
}

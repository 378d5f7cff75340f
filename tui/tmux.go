package tui

import (
	"bytes"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// tmux has two habits that would leave old frames in its history when a window changes size.

var inTmux = sync.OnceValue(func() bool {
	name := os.Getenv("TERM")
	return os.Getenv("TMUX") != "" || strings.HasPrefix(name, "tmux") || strings.HasPrefix(name, "screen")
})

// terminalOutput is where frames are written.
func terminalOutput() io.Writer {
	if inTmux() {
		return tmuxOutput{os.Stdout}
	}
	return os.Stdout
}

// tmuxOutput never erases the screen from its top left cell, since tmux would first copy all of it to the history.
type tmuxOutput struct{ *os.File }

func (o tmuxOutput) Write(p []byte) (int, error) {
	const fromNextCell = ansi.EraseLineRight + ansi.SaveCursor + ansi.CUF1 + ansi.EraseScreenBelow + ansi.RestoreCursor
	if _, err := o.File.Write(bytes.ReplaceAll(p, []byte(ansi.EraseScreenBelow), []byte(fromNextCell))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// WriteString stands in for the file's own, which would pass Write by.
func (o tmuxOutput) WriteString(s string) (int, error) { return o.Write([]byte(s)) }

// headroom is how many more blank rows the frame starts with. For each row that lines gain by rewrapping, tmux moves one
// from the top of the screen to the history, however empty the bottom is. Those must not be the rules, which nothing
// could erase there, so a frame near the top keeps room for a window that narrows to 60 columns.
func headroom(width, rowsAbove int) int {
	if !inTmux() {
		return 0
	}
	return 2*max((width-1)/60, 1) - rowsAbove
}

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

// For each row that lines gain by rewrapping, tmux moves one from the top of the screen to the history, however empty the
// bottom is. Those must not be the rules, which nothing could erase there.
const (
	headroom  = 2  // the fewest rows above the upper rule, so that each rule may wrap once
	narrowest = 60 // the columns that a window can be given at a stroke
)

// ruleLimit is how long the rules may be with so many rows above them. They stay short while a window is dragged, or each
// step would use up more rows.
func ruleLimit(rowsAbove int, resizing bool) int {
	if resizing {
		return narrowest
	}
	return narrowest * (1 + rowsAbove/2)
}

package screen

import "github.com/charmbracelet/x/ansi"

// Keys as a terminal sends them. Esc has its unambiguous form, so that what follows it need not wait.
const (
	Enter      = "\r"
	AltEnter   = "\x1b\r"
	ShiftEnter = "\x1b[13;2u"
	Esc        = "\x1b[27u"
	Tab        = "\t"
	ShiftTab   = "\x1b[Z"
	Up         = "\x1b[A"
	Down       = "\x1b[B"
	Right      = "\x1b[C"
	Left       = "\x1b[D"
	Blur       = "\x1b[O" // the window has lost the focus
)

// Ctrl is a key pressed with Control.
func Ctrl(key rune) string { return string(key & 0x1f) }

// Paste is text as a terminal pastes it.
func Paste(text string) string { return ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd }

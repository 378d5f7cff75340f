// Package pager shows a long text on the whole screen.
package pager

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"stet/tui/dialog"
	"stet/tui/theme"
)

// Pager scrolls and searches. A frame costs the same however long the text is.
type Pager struct {
	Title  string
	Render func(width int) []string // styled and safe; lines that are too long are wrapped
	AtEnd  bool

	lines       []string
	width, page int
	top         int
	search      *textinput.Model
	query       string
	found       int // the line of the last match
	missing     bool
	unsought    bool // the query waits for View, since keys typed ahead come before there are lines
}

// Update handles a key, and reports whether the pager is closed.
func (p *Pager) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	key, _ := msg.(tea.KeyPressMsg)
	p.missing = false
	switch name := key.String(); {
	case p.search != nil && (name == "enter" || name == "esc" || name == "ctrl+c"):
		if name == "enter" {
			p.query, p.unsought = strings.ToLower(p.search.Value()), true
		}
		p.search = nil
	case p.search != nil:
		*p.search, _ = p.search.Update(msg)
	case name == "/":
		p.search = dialog.Input(dialog.Field{Prompt: "/"})
	case name == "n":
		p.find(p.found+1, 1)
	case name == "N":
		p.find(p.found-1, -1)
	case name == "q", name == "esc", name == "ctrl+c", name == "ctrl+o":
		return nil, true
	default:
		p.top += Move(name, p.page, len(p.lines))
	}
	return nil, false
}

// Replace shows a text that has grown, and follows its end if that was in view.
func (p *Pager) Replace(render func(width int) []string) {
	p.Render, p.AtEnd, p.width = render, p.top+p.page >= len(p.lines), 0
}

// Move is how many lines a key moves in a list.
func Move(key string, page, length int) int {
	switch key {
	case "up", "k", "ctrl+p":
		return -1
	case "down", "j", "ctrl+n":
		return 1
	case "pgup", "b", "ctrl+u":
		return -page
	case "pgdown", "space", "ctrl+d":
		return page
	case "home", "g":
		return -length
	case "end", "G":
		return length
	}
	return 0
}

func (p *Pager) find(from, step int) {
	for i := range p.lines {
		at := (from + i*step + len(p.lines)) % len(p.lines)
		if p.matches(at) {
			p.found, p.top = at, at-p.page/3
			return
		}
	}
	p.missing = true
}

func (p *Pager) matches(line int) bool {
	return p.query != "" && strings.Contains(strings.ToLower(ansi.Strip(p.lines[line])), p.query)
}

// View fills the screen.
func (p *Pager) View(width, height int, t *theme.Theme) ([]string, *tea.Cursor) {
	p.page = max(height-2, 1)
	if p.width != width {
		p.width, p.lines = width, nil
		for _, line := range p.Render(width) {
			p.lines = append(p.lines, theme.HardWrap(line, width)...)
		}
		if p.AtEnd {
			p.top, p.AtEnd = len(p.lines), false
		}
	}
	lastTop := max(len(p.lines)-p.page, 0)
	if p.unsought {
		p.unsought = false
		p.find(min(max(p.top, 0), lastTop), 1)
	}
	p.top = min(max(p.top, 0), lastTop)
	end := min(p.top+p.page, len(p.lines))
	lines := make([]string, p.page+2)
	lines[0] = theme.Truncate(t.Heading(p.Title), width)
	copy(lines[1:], p.lines[p.top:end])
	if p.found >= p.top && p.found < end && p.matches(p.found) {
		lines[1+p.found-p.top] = t.Reverse(ansi.Strip(p.lines[p.found]))
	}
	foot := t.Dim(fmt.Sprintf("%d-%d of %d · ↑↓ PgUp PgDn · / search, n next · q closes", p.top+1, end, len(p.lines)))
	var cursor *tea.Cursor
	if p.search != nil {
		foot, cursor = p.search.View(), p.search.Cursor()
		cursor.Y = p.page + 1
	} else if p.missing {
		foot = t.Warn("Not found")
	}
	lines[p.page+1] = theme.Truncate(foot, width)
	return lines, cursor
}

package transcript

import (
	"stet/store"
	"stet/tools/toolinfo"
)

// Page gathers finished lines, with a blank one between blocks. Only look-ups of one line each stand close together.
type Page struct {
	lines   []string
	lookUp  bool // the last block was one
	started bool
}

func (p *Page) add(lines []string) { p.addBlock(lines, false) }

func (p *Page) addNode(entry Entry, lines []string) {
	p.addBlock(lines, len(lines) == 1 && entry.Node.Kind == store.KindResult && looksUp(entry.Body.Result.Tool))
}

func (p *Page) addBlock(lines []string, lookUp bool) {
	if len(lines) == 0 {
		return
	}
	if p.started && (!lookUp || !p.lookUp) {
		p.lines = append(p.lines, "")
	}
	p.lines, p.lookUp, p.started = append(p.lines, lines...), lookUp, true
}

func looksUp(tool string) bool { return toolinfo.Of(toolinfo.Meant(tool)).ReadsFiles }

// Take returns the lines that are waiting to be printed.
func (p *Page) Take() (lines []string) {
	lines, p.lines = p.lines, nil
	return lines
}

// Waiting reports whether Take has anything.
func (p *Page) Waiting() bool { return len(p.lines) > 0 }

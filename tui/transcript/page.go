package transcript

import "stet/store"

// Page gathers finished lines, with a blank one between blocks. Results stand close together.
type Page struct {
	lines   []string
	last    store.Kind
	started bool
}

func (p *Page) add(kind store.Kind, lines []string) {
	if len(lines) == 0 {
		return
	}
	if p.started && (kind != store.KindResult || p.last != kind) {
		p.lines = append(p.lines, "")
	}
	p.lines, p.last, p.started = append(p.lines, lines...), kind, true
}

// Take returns the lines that are waiting to be printed.
func (p *Page) Take() (lines []string) {
	lines, p.lines = p.lines, nil
	return lines
}

// Waiting reports whether Take has anything.
func (p *Page) Waiting() bool { return len(p.lines) > 0 }

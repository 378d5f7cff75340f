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

// spacing is the kind by which a node is set apart. A reply that only thinks and calls stands among the results.
func spacing(n *store.Node, body *store.Body) store.Kind {
	if n.Kind == store.KindReply && body.Reply.Text == "" && len(body.Reply.Calls) > 0 {
		return store.KindResult
	}
	return n.Kind
}

// Take returns the lines that are waiting to be printed.
func (p *Page) Take() (lines []string) {
	lines, p.lines = p.lines, nil
	return lines
}

// Waiting reports whether Take has anything.
func (p *Page) Waiting() bool { return len(p.lines) > 0 }

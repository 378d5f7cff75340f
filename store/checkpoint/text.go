package checkpoint

import "stet/internal/text/plain"

// Text decodes the saved copy of a file of at most limit bytes. It is empty for a state that is no file.
func (p *Pool) Text(s State, limit int64) (string, error) {
	if s.Hash == "" {
		return "", nil
	}
	text, err := p.savedText(s.Hash, limit)
	return plain.Decode(text), err
}

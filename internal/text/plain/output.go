package plain

import "strings"

// Head keeps the start of what a program writes: its first Limit bytes, and the rest of the write that passed them.
type Head struct {
	Limit int
	Data  []byte
}

func (h *Head) Write(data []byte) (int, error) {
	if len(h.Data) <= h.Limit {
		h.Data = append(h.Data, data...)
	}
	return len(data), nil
}

// IsWord reports whether a text is one word of visible ASCII, as a key in a header has to be.
func IsWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

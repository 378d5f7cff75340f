package linediff

import "strings"

// Apply gives the text that the patch makes of old. ok is false if the patch is cut or does not fit.
func (p Patch) Apply(old string) (now string, ok bool) {
	var out strings.Builder
	lines := 0 // in out
	for _, h := range p.Hunks {
		at := skipLines(old, max(h.Line-1-contextLines-lines, 0))
		rest, fits := strings.CutPrefix(old[at:], h.Old)
		if !fits {
			return "", false
		}
		out.WriteString(old[:at] + h.New)
		lines, old = lines+Count(old[:at])+Count(h.New), rest
	}
	return out.String() + old, !p.Cut
}

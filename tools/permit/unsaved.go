package permit

// Unsaved decides on a running command that is about to destroy what no checkpoint can hold. Only a rule that allows
// writing to the file spares the question. The path is real, or empty if it is not one file that is at stake.
func (p *Policy) Unsaved(path, reason string) Decision {
	s := p.current.Load()
	switch {
	case path == "":
		return question(reason)
	case s.ruled(s.allow, "", Write, path):
		return Decision{Verdict: Allow}
	}
	return question(reason, s.fileRule(Write, path, false)...)
}

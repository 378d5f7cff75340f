package checkpoint

import "slices"

// Size is that of a diff.
type Size struct{ Files, Added, Removed int }

// Work is the net effect of changes on the files that git does not ignore.
func Work(changes []Change) []Change {
	return slices.DeleteFunc(Files(Net(changes)), func(c Change) bool { return c.Ignored })
}

// Measure sizes the Work of changes.
func (p *Pool) Measure(changes []Change) Size { return p.Count(Work(changes)) }

// Count sizes the Diff of changes, in which a line that was changed twice counts once. It reads the saved copies of
// the files whose lines were not counted when they changed, or that changed several times.
func (p *Pool) Count(changes []Change) (size Size) {
	for _, c := range Files(Net(changes)) {
		if c.Added+c.Removed == 0 {
			c.Added, c.Removed = countLines(p.content(c.Before), p.content(c.After))
		}
		size = Size{size.Files + 1, size.Added + c.Added, size.Removed + c.Removed}
	}
	return size
}

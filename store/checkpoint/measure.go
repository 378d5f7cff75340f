package checkpoint

import "slices"

// Size is that of a diff.
type Size struct{ Files, Added, Removed int }

// Work is the net effect of changes on the files that git does not ignore.
func Work(changes []Change) []Change {
	return slices.DeleteFunc(Files(Net(changes)), func(c Change) bool { return c.Ignored })
}

// Measure sizes the Work of changes, in which a line that was changed and changed back does not count.
func (p *Pool) Measure(changes []Change) (size Size) {
	for _, c := range Work(changes) {
		added, removed := countLines(p.content(c.Before), p.content(c.After))
		size = Size{size.Files + 1, size.Added + added, size.Removed + removed}
	}
	return size
}

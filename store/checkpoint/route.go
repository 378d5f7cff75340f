package checkpoint

import (
	"slices"
)

// leg is one change of a path that a jump has to make.
type leg struct {
	from, to State
	// The person's own change, which redoing repeats. If merged is set, an earlier jump made that of to.
	persons bool
	merged  string
}

// route is all that a jump has to do to one path. Where one leg does not start at the end of the last, someone else
// has changed the path in between.
type route struct {
	path    string
	legs    []leg
	unknown bool // some change may be the person's
	job     bool // some change is ByJob, and then no call has changed the path
	doubted bool // some change that is undone is ByAnyStet
	watched bool // some change was made where the path was not ignored
}

// start is what stet expects on disk, and end what the target has.
func (r *route) start() State { return r.legs[0].from }
func (r *route) end() State   { return r.legs[len(r.legs)-1].to }

func (r *route) add(l leg) {
	if last := len(r.legs) - 1; last >= 0 && r.legs[last].to == l.from && !l.persons && !r.legs[last].persons {
		r.legs[last].to = l.to
	} else {
		r.legs = append(r.legs, l)
	}
}

// idle says whether the legs cancel out.
func (r *route) idle() bool {
	return !slices.ContainsFunc(r.legs, func(l leg) bool { return l.from != l.to })
}

// routesOf sorts the changes of a jump by path. The person's changes are redone but never undone.
func routesOf(undo, redo []Change) (routes []*route) {
	undo, redo = withoutSharedJobChanges(undo, redo)
	byPath := map[string]*route{}
	routeOf := func(c Change) *route {
		r := byPath[c.Path]
		if r == nil {
			r = &route{path: c.Path}
			byPath[c.Path], routes = r, append(routes, r)
		}
		r.job = r.job || c.Author == ByJob
		r.unknown = r.unknown || r.job || c.Author == ByUnknown || c.Author == ByAnyStet
		r.watched = r.watched || !c.Ignored
		return r
	}
	for _, c := range slices.Backward(undo) {
		if c.Author != ByPerson {
			r := routeOf(c)
			r.add(leg{from: c.After, to: c.Before})
			r.doubted = r.doubted || c.Author == ByAnyStet && !c.Folder()
		}
	}
	redone := map[string]bool{}
	for _, c := range redo {
		r := routeOf(c)
		if redone[c.Path] && r.end() != c.Before { // what the person did then is part of the target
			r.add(leg{from: r.end(), to: c.Before, persons: true})
		}
		redone[c.Path] = true
		r.add(leg{from: c.Before, to: c.After, persons: c.Author == ByPerson, merged: c.Merged})
	}
	return slices.DeleteFunc(routes, (*route).idle)
}

// withoutSharedJobChanges drops what changed beside a job in the files that calls have changed too. It is then merged
// like any edit of the person's.
func withoutSharedJobChanges(undo, redo []Change) (restOfUndo, restOfRedo []Change) {
	byCall := map[string]bool{}
	for _, changes := range [...][]Change{undo, redo} {
		for _, c := range changes {
			if c.Author != ByJob && c.Author != ByPerson {
				byCall[c.Path] = true
			}
		}
	}
	shared := func(c Change) bool { return c.Author == ByJob && byCall[c.Path] }
	return slices.DeleteFunc(slices.Clone(undo), shared), slices.DeleteFunc(slices.Clone(redo), shared)
}

// Reverse gives the changes that take changes back.
func Reverse(changes []Change) (reversed []Change) {
	for _, c := range slices.Backward(changes) {
		c.Before, c.After, c.Added, c.Removed = c.After, c.Before, c.Removed, c.Added
		if c.Author == ByPerson { // its absence is stet's doing
			c.Author, c.Merged = ByStet, ""
		}
		reversed = append(reversed, c)
	}
	return reversed
}

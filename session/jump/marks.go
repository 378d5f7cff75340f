package jump

import (
	"slices"

	"stet/internal/text/plain"
	"stet/store"
	"stet/store/checkpoint"
)

// Outcome is what a jump did.
type Outcome struct {
	Plan  Plan
	Scope Scope
	checkpoint.Restored
	Back store.ID // jumping here takes it back
}

// Marks are the nodes that a jump adds. Where it leaves the files unlike the conversation, a mark holds the
// difference, so that the changes along every path still add up to what is on disk.
type Marks struct {
	Left    *store.Node // ends the branch that is left; nil if there is nothing to keep
	Arrival *store.Node // becomes the head; nil if the plan's node does, or if only the files were to move
}

// Marks works out the nodes for a jump whose files have moved.
func (o Outcome) Marks(tree *store.Tree, pool *checkpoint.Pool) (marks Marks) {
	from, to := o.Plan.From, o.Plan.To
	// What stays on disk is carried over to the new branch, and is as old as it was.
	carry := func(title string, changes []checkpoint.Change) *store.Node {
		if len(changes) == 0 {
			return nil
		}
		return &store.Node{Kind: store.KindMark, Parent: to, Title: title, Carried: true, Changes: changes, Commit: o.Plan.then.commit, Heads: o.Plan.then.others}
	}
	commit, heads := pool.Heads(o.Changes)
	switch o.Scope {
	case FilesOnly:
		if len(o.Changes) > 0 {
			marks.Arrival = &store.Node{Kind: store.KindMark, Title: "files moved to node " + to.String(), Changes: slices.Concat(o.Kept, o.Changes), Commit: commit, Heads: heads}
		}
	case ConversationOnly:
		marks.Arrival = carry("files kept from node "+from.String(), lasting(tree.Between(to, from)))
	case Both:
		if len(o.Kept) > 0 {
			marks.Left = &store.Node{Kind: store.KindMark, Title: "your changes, as a jump found them", Overwritten: true, Changes: o.Kept, Commit: commit, Heads: heads}
		}
		marks.Arrival = carry("files left alone", o.Pending)
	}
	return marks
}

// lasting drops the changes of paths that end as they began. It does not compose the others into one change a path,
// since a gap between two is how someone else's change is known.
func lasting(changes []checkpoint.Change) []checkpoint.Change {
	differs := map[string]bool{}
	for _, c := range checkpoint.Net(changes) {
		differs[c.Path] = true
	}
	return slices.DeleteFunc(changes, func(c checkpoint.Change) bool { return !differs[c.Path] })
}

// Paths lists the paths of changes, sorted and each once.
func Paths(changes []checkpoint.Change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, plain.Valid(c.Path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

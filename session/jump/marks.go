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

// Marks works out the nodes for a jump whose files have moved. commit is git's HEAD now.
func (o Outcome) Marks(tree *store.Tree, commit string) (marks Marks) {
	from, to := o.Plan.From, o.Plan.To
	if o.Scope == FilesOnly {
		if len(o.Changes) > 0 {
			marks.Arrival = &store.Node{Kind: store.KindMark, Title: "files moved to node " + to.String(), Changes: o.Changes, Commit: commit}
		}
		return marks
	}
	// These are not composed into one change a file, since a gap between two is how someone else's change is known.
	made := tree.Between(to, from)
	// What stays on disk is carried over to the new branch, and is as old as it was.
	carry := func(title string, paths []string) *store.Node {
		if len(paths) == 0 {
			return nil
		}
		return &store.Node{Kind: store.KindMark, Parent: to, Title: title, Changes: changesTo(paths, made), Commit: o.Plan.commit}
	}
	if o.Scope == ConversationOnly {
		marks.Arrival = carry("files kept from node "+from.String(), Paths(checkpoint.Net(made)))
		return marks
	}
	if theirs := overwritten(made, o.Changes); len(theirs) > 0 {
		marks.Left = &store.Node{Kind: store.KindMark, Title: "changes that a jump overwrote", Overwritten: true, Changes: theirs, Commit: commit}
	}
	marks.Arrival = carry("conflicts left alone", o.Left)
	return marks
}

// Paths lists the paths of changes, sorted and each once.
func Paths(changes []checkpoint.Change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, plain.Valid(c.Path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func changesTo(paths []string, changes []checkpoint.Change) []checkpoint.Change {
	paths = slices.Sorted(slices.Values(paths))
	return slices.DeleteFunc(slices.Clone(changes), func(c checkpoint.Change) bool {
		_, found := slices.BinarySearch(paths, plain.Valid(c.Path))
		return !found
	})
}

// overwritten lists other people's changes that a restore replaced: those from what stet had left to what was found.
func overwritten(made, restored []checkpoint.Change) (theirs []checkpoint.Change) {
	left := map[string]checkpoint.State{}
	for _, c := range made {
		left[c.Path] = c.After
	}
	for _, c := range restored {
		if was := left[c.Path]; was != c.Before {
			theirs = append(theirs, checkpoint.Change{Path: c.Path, Before: was, After: c.Before})
		}
	}
	return theirs
}

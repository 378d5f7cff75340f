package session

import (
	"errors"
	"fmt"
	"slices"

	"stet/internal/text/plain"
	"stet/session/history"
	"stet/store"
	"stet/store/checkpoint"
)

// Landing is what a jump did.
type Landing struct {
	checkpoint.Restored
	Back store.ID // jumping here takes it back
}

// Jump moves the conversation, the files or both. Conflicts are left alone unless forced. Nothing is deleted: what
// a forced restore overwrites is kept on the branch that is left.
func (s *Session) Jump(j Jump, scope Scope, force bool) (l Landing, err error) {
	err = s.do(func(r *runner) error {
		if r.head() != j.From {
			return errors.New("the session has moved on since that jump was planned")
		}
		if err := r.settle(); err != nil {
			return err
		}
		left := r.branch
		if l.Back = r.head(); scope != ConversationOnly {
			j.Files.Tag = fmt.Sprint(r.tree.ID, " ", r.head(), " ", j.To, " ", r.tree.Last())
			if l.Restored, err = s.Files.Restore(j.Files, force); err != nil {
				return err
			}
		}
		if err := r.land(j, scope, &l); err != nil {
			return errors.Join(err, s.takeBack(l.Changes))
		}
		if last := len(s.redo) - 1; last >= 0 && s.redo[last] == j.To {
			s.redo = s.redo[:last]
		} else {
			s.redo = append(s.redo, l.Back)
		}
		defer r.keepWarm()
		if err := s.Files.Commit(); err != nil || !j.keeps || scope == FilesOnly {
			return err
		}
		return r.bringAlong(left)
	})
	return l, err
}

// bringAlong gives the branch the model, the effort and the pins of the one that was left.
func (r *runner) bringAlong(left *history.Branch) error {
	if model, effort := left.Prefix.Settings.Model, effortOf(left); model != r.branch.Prefix.Settings.Model || effort != r.effort() {
		reset, err := r.s.PlanSettings(model, effort)
		if err == nil {
			err = r.apply(reset)
		}
		if err != nil {
			return err
		}
	}
	if slices.Equal(left.Pins, r.branch.Pins) {
		return nil
	}
	return r.mark("pins kept: "+plain.Count(len(left.Pins), "pin"), store.State{Pins: &left.Pins})
}

// takeBack returns the files to where a head that could not move still stands.
func (s *Session) takeBack(changes []checkpoint.Change) error {
	err := s.Files.Commit()
	if err == nil {
		_, err = s.Files.Restore(s.Files.Plan(changes, nil), false)
	}
	return errors.Join(err, s.Files.Commit())
}

// land moves the head. Where the files then differ from the conversation, a mark holds the difference, so that the
// changes along every path still add up to what is on disk.
func (r *runner) land(j Jump, scope Scope, l *Landing) error {
	mark := func(parent store.ID, title string, changes []checkpoint.Change) error {
		n := &store.Node{Kind: store.KindMark, Parent: parent, Title: title, Changes: changes, Commit: checkpoint.GitHead(r.s.Root).Commit}
		if parent == j.To { // the changes are carried over, and are as old as they were
			n.Commit = j.commit
		}
		return r.append(n, &store.Body{State: store.State{Differ: names(checkpoint.Files(changes))}}, nil)
	}
	// These stay one by one, since a gap between two is how someone else's change is known.
	made := r.tree.Between(j.To, j.From)
	only := func(paths []string) []checkpoint.Change {
		slices.Sort(paths)
		return slices.DeleteFunc(slices.Clone(made), func(c checkpoint.Change) bool {
			_, found := slices.BinarySearch(paths, plain.Valid(c.Path))
			return !found
		})
	}
	drift := only(names(checkpoint.Net(made)))
	switch {
	case scope == FilesOnly && len(l.Changes) == 0:
		return nil
	case scope == FilesOnly:
		return mark(r.head(), "files moved to node "+j.To.String(), l.Changes)
	case scope == ConversationOnly && len(drift) > 0:
		return mark(j.To, "files kept from node "+j.From.String(), drift)
	}
	if theirs := overwritten(made, l.Changes); len(theirs) > 0 {
		if err := mark(r.head(), overwrote, theirs); err != nil {
			return err
		}
		l.Back = r.head()
	}
	if len(l.Left) > 0 {
		return mark(j.To, "conflicts left alone", only(l.Left))
	}
	return r.moveHead(j.To)
}

// names lists the paths of changes, each once.
func names(changes []checkpoint.Change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, plain.Valid(c.Path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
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

func (r *runner) moveHead(to store.ID) error {
	if !r.tree.Saved() {
		return nil
	}
	if err := r.tree.Commit(store.Write{Head: to}); err != nil {
		return err
	}
	return r.load(to)
}

// recoverFiles rolls back a restore whose process died before its head had moved.
func (s *Session) recoverFiles() {
	note, err := s.Files.Recover(func(tag string) bool {
		var id string
		var from, to, last store.ID
		if _, err := fmt.Sscan(tag, &id, &from, &to, &last); err != nil {
			return false
		}
		tree, err := s.Store.Open(id)
		if err != nil {
			return false
		}
		// Another process may have moved a head of its own since, so only the jump's own landings count.
		head := tree.Node(tree.Head())
		marked := head.ID > last && len(head.Changes) > 0 && head.Kind == store.KindMark && head.Title != overwrote
		return head.ID == to || marked && (head.Parent == to || head.Parent == from)
	})
	if err != nil {
		note = "An interrupted rewind could not be rolled back: " + err.Error()
	}
	if note != "" {
		s.emit(Warned(note))
	}
}

// overwrote is the title of the mark that a forced jump leaves just before it moves the head.
const overwrote = "changes that a jump overwrote"

package jump

import (
	"errors"
	"fmt"

	"stet/store"
	"stet/store/checkpoint"
)

// The files move before the head does. Until the head has moved too, the pool keeps a journal with the jump's tag.

// Tag identifies a jump in the journal. last is the tree's highest node before the jump adds any.
func (p Plan) Tag(last store.ID) string {
	return fmt.Sprint(p.Session, " ", p.From, " ", p.To, " ", last)
}

// RollBack returns the files to where a head that could not move still stands.
func RollBack(pool *checkpoint.Pool, changes []checkpoint.Change) error {
	err := pool.Commit()
	if err == nil {
		_, err = pool.Restore(pool.Plan(changes, nil), checkpoint.Consent{Optional: true})
	}
	return errors.Join(err, pool.Commit())
}

// Recover rolls back a restore whose process died before its head had moved. It returns what to tell the person.
func Recover(pool *checkpoint.Pool, project *store.Project) (note string) {
	note, err := pool.Recover(func(tag string) bool { return completed(project, tag) })
	if err != nil {
		return "An interrupted rewind could not be rolled back: " + err.Error()
	}
	return note
}

func completed(project *store.Project, tag string) bool {
	var id string
	var from, to, last store.ID
	if _, err := fmt.Sscan(tag, &id, &from, &to, &last); err != nil {
		return false
	}
	tree, err := project.Open(id)
	if err != nil {
		return false
	}
	// Another process may have moved a head of its own since, so only the places where this jump ends count.
	head := tree.Node(tree.Head())
	arrival := head.ID > last && len(head.Changes) > 0 && head.Kind == store.KindMark && !head.Overwritten
	return head.ID == to || arrival && (head.Parent == to || head.Parent == from)
}

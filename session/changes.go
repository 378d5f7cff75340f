package session

import (
	"context"
	"errors"
	"slices"

	"stet/store"
	"stet/store/checkpoint"
)

// changeLog is what calls have done to the files since the last stored result.
type changeLog struct {
	checkpoint.Delta
	commit string
}

func (l *changeLog) add(d checkpoint.Delta, commit string) {
	if len(l.Changes) == 0 && len(d.Changes) > 0 {
		l.commit = commit
	}
	l.Changes, l.Skipped = append(l.Changes, d.Changes...), append(l.Skipped, d.Skipped...)
}

// track runs a change under a checkpoint, and logs it on this branch and on those that it works for.
func (r *runner) track(ctx context.Context, paths []string, change func()) (err error) {
	waited := hold(ctx, r.s.changing, func() {
		commit := checkpoint.GitHead(r.s.Root).Commit
		var delta checkpoint.Delta
		delta, err = r.s.Files.Track(ctx, paths, change)
		r.s.mu.Lock()
		defer r.s.mu.Unlock()
		for on := r; on != nil; on = on.parent {
			on.changed.add(delta, commit)
		}
	})
	return errors.Join(waited, err)
}

// appendWork stores a node with the changes to files that are not on the branch yet.
func (r *runner) appendWork(n *store.Node, body *store.Body) error {
	r.s.mu.Lock()
	log := r.changed
	r.changed = changeLog{}
	r.s.mu.Unlock()
	n.Changes, n.Skipped, n.Commit, n.Spill, n.Saved = log.Changes, log.Skipped, log.commit, body.Effect.Spill, body.Effect.Saved
	err := r.append(n, body, nil)
	if err != nil {
		r.s.mu.Lock()
		defer r.s.mu.Unlock()
		log.add(r.changed.Delta, r.changed.commit)
		r.changed = log // the result that settles the call will carry them
	}
	return err
}

// recoverRuns takes over what the sub-agents of an unfinished reply had changed, so that a rewind undoes it.
func (r *runner) recoverRuns() {
	set := r.tree.Above(r.head(), func(n *store.Node) bool { return n.Kind == store.KindReply })
	var held []checkpoint.Change
	for _, n := range set {
		held = append(held, n.Changes...)
	}
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	held = append(held, r.changed.Changes...)
	for _, n := range r.tree.Subtree(set[0].Parent) {
		for _, change := range n.Changes {
			if n.InRun && n.ID > set[0].ID && !slices.Contains(held, change) {
				held = append(held, change)
				r.changed.add(checkpoint.Delta{Changes: []checkpoint.Change{change}}, n.Commit)
			}
		}
	}
}

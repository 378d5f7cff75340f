package session

import (
	"context"
	"slices"
	"sync"

	"stet/store"
	"stet/store/checkpoint"
)

// changeLog is what a branch's calls have done to the files since its last stored result. It is safe for concurrent use.
type changeLog struct {
	parent *changeLog // of the branch that a run works for, whose result holds the run's changes too

	mu      sync.Mutex
	pending pendingChanges
}

type pendingChanges struct {
	checkpoint.Delta
	commit string // git's HEAD before the first change
}

func (p *pendingChanges) add(more pendingChanges) {
	if len(p.Changes) == 0 && len(more.Changes) > 0 {
		p.commit = more.commit
	}
	p.Changes, p.Skipped = append(p.Changes, more.Changes...), append(p.Skipped, more.Skipped...)
}

func (l *changeLog) add(more pendingChanges) {
	l.mu.Lock()
	l.pending.add(more)
	l.mu.Unlock()
	if l.parent != nil {
		l.parent.add(more)
	}
}

func (l *changeLog) take() pendingChanges {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.pending
	l.pending = pendingChanges{}
	return taken
}

// putBack puts changes before those that have come since they were taken.
func (l *changeLog) putBack(taken pendingChanges) {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken.add(l.pending)
	l.pending = taken
}

// track runs a change under a checkpoint, and logs it.
func (r *callRunner) track(ctx context.Context, paths []string, change func()) error {
	if err := r.env.changing.enter(ctx); err != nil {
		return err
	}
	defer r.env.changing.leave()
	commit := checkpoint.GitHead(r.copy.Root).Commit
	delta, err := r.copy.Checkpoints.Track(ctx, paths, change)
	r.changes.add(pendingChanges{delta, commit})
	return err
}

// appendWithChanges stores a node with the changes to files that are not on the branch yet.
func (r *callRunner) appendWithChanges(n *store.Node, body *store.Body) error {
	pending := r.changes.take()
	n.Changes, n.Skipped, n.Commit = pending.Changes, pending.Skipped, pending.commit
	n.Spill, n.Saved = body.Effect.Spill, body.Effect.Saved
	err := r.append(n, body, nil)
	if err != nil {
		r.changes.putBack(pending) // the result that later closes the call will carry them
	}
	return err
}

// adoptRunChanges takes over what the sub-agents of an unfinished reply had changed, so that a rewind undoes it.
func (r *callRunner) adoptRunChanges() {
	sinceReply := r.tree.Above(r.head(), isReply)
	reply, pending := sinceReply[0], r.changes.take()
	known := append(store.Changes(sinceReply), pending.Changes...)
	for _, n := range r.tree.Subtree(reply.Parent) {
		for _, change := range n.Changes {
			if n.InRun && n.ID > reply.ID && !slices.Contains(known, change) {
				known = append(known, change)
				pending.add(pendingChanges{checkpoint.Delta{Changes: []checkpoint.Change{change}}, n.Commit})
			}
		}
	}
	r.changes.putBack(pending)
}

func isReply(n *store.Node) bool { return n.Kind == store.KindReply }

package session

import (
	"slices"
	"sync"

	"stet/store"
	"stet/store/checkpoint"
)

// runChanges is what a sub-agent's calls have done to the files since its last result, to be shown with the next. The
// conversation's own results hold every change, straight from the recorder. It is safe for concurrent use.
type runChanges struct {
	parent *runChanges // nil for a run that the conversation started

	mu      sync.Mutex
	pending checkpoint.Delta
}

// add does nothing for the conversation, which has no runChanges.
func (l *runChanges) add(d checkpoint.Delta) {
	for ; l != nil; l = l.parent {
		l.mu.Lock()
		l.pending.Add(d)
		l.mu.Unlock()
	}
}

func (l *runChanges) take() checkpoint.Delta {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.pending
	l.pending = checkpoint.Delta{}
	return taken
}

// appendWithChanges stores a node with the changes to files that are not on the branch yet.
func (r *callRunner) appendWithChanges(n *store.Node, body *store.Body) error {
	n.Spill, n.Saved = body.Effect.Spill, body.Effect.Saved
	if r.inRun {
		return r.appendWith(r.changes.take(), n, body)
	}
	return r.copy.Recorder.Store(false, func(d checkpoint.Delta) error { return r.appendWith(d, n, body) })
}

func (r *callRunner) appendWith(d checkpoint.Delta, n *store.Node, body *store.Body) error {
	stored := func() {}
	if !r.inRun {
		d, stored = r.env.shellLines.share(d, body.Command != "")
	}
	n.Changes, n.Skipped, n.Commit, n.Heads = d.Changes, d.Skipped, d.Commit, d.Heads
	if err := r.append(n, body, nil); err != nil {
		return err
	}
	stored()
	return nil
}

// storeJobChanges ends the conversation's turn with what jobs have changed since its last result, so that this is
// undone with that turn and not with the next. With all, it includes the files that they are still writing.
func (r *callRunner) storeJobChanges(all bool) error {
	r.copy.Tools.RecordMovedJobs()
	return r.storeChanges("files changed by a job", all)
}

func (r *callRunner) storeChanges(title string, all bool) error {
	if r.inRun || len(r.branch.Open) > 0 || !r.tree.Saved() {
		return nil
	}
	return r.copy.Recorder.Store(all, func(d checkpoint.Delta) error {
		if d.Empty() {
			return nil
		}
		return r.appendWith(d, &store.Node{Kind: store.KindMark, Title: title, OfTurn: true}, &store.Body{})
	})
}

// recoverChanges takes over what a dead process's commands, jobs and sub-agents had changed, so that a jump undoes it.
func (r *callRunner) recoverChanges() error {
	err := r.copy.Recorder.Enter(r.tree.ID, r.branch.Head().Changes)
	if len(r.branch.Open) > 0 {
		r.copy.Recorder.Adopt(r.unreportedRunChanges())
	}
	return err
}

// unreportedRunChanges is what the sub-agents of an unfinished reply have stored, and none of its results holds.
// After a power cut, the recorder may not know of it.
func (r *callRunner) unreportedRunChanges() (d checkpoint.Delta) {
	sinceReply := r.tree.Above(r.head(), isReply)
	reply, known := sinceReply[0], store.Changes(sinceReply)
	for _, n := range r.tree.Subtree(reply.Parent) {
		var fresh []checkpoint.Change
		for _, change := range n.Changes {
			if n.InRun && n.ID > reply.ID && !slices.Contains(known, change) {
				known = append(known, change)
				fresh = append(fresh, change)
			}
		}
		if len(fresh) > 0 {
			d.Add(checkpoint.Delta{Changes: fresh, Commit: n.Commit, Heads: n.Heads})
		}
	}
	return d
}

func isReply(n *store.Node) bool { return n.Kind == store.KindReply }

package session

import (
	"slices"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/history"
	"stet/session/workspace"
	"stet/store"
)

// evidence is the guard: it checks that the request extends the branch's last one, and notes all that could explain
// a miss. An undeclared break is a bug, which the verdict reports while the work goes on.
func (r *runner) evidence(v view, end history.Point) cache.Evidence {
	if v.survey.Previous != nil && end.Node.ID < v.survey.Previous.Tail {
		return cache.Evidence{Compacted: true} // a summary of only the part that fits
	}
	ev := v.survey.Evidence(r.lastActive())
	ev.Change = r.branch.Departure(r.tree, v.survey.Previous, r.s.encoder, workspace.SourceAt)
	ev.Undeclared = ev.Change != nil && !v.survey.Reset
	if previous := v.survey.Previous; previous != nil && ev.Change == nil {
		ev.FirstImage = v.model.Cache.Style == llm.CacheMarkers && end.Images > 0 && v.branch.At(previous.Tail).Images == 0
		if v.model.MayDropThinking() {
			ev.Previous = r.turnOpening(previous)
		}
	}
	return ev
}

// lastActive is when the conversation last sent anything, on any of its branches. Runs do not count: a branch that
// waited for one was idle, and had not been left.
func (r *runner) lastActive() time.Time {
	if r.parent != nil {
		return time.Time{}
	}
	for _, request := range slices.Backward(r.tree.Requests()) {
		if n := r.tree.Node(request.Tail); n != nil && !n.InRun {
			return request.Time
		}
	}
	return time.Time{}
}

// turnOpening is the size of the request that opened the previous one's turn, if a user message has come since.
// Only that much can be expected back from a model that drops a turn's thinking at the next user message.
func (r *runner) turnOpening(previous *store.Request) int {
	spoke := func(n *store.Node) bool {
		return n.Kind == store.KindPrompt || n.Kind == store.KindNotice || n.Kind == store.KindRun || n.Base
	}
	if r.tree.Above(r.head(), spoke)[0].ID > previous.Tail {
		opening := r.tree.Above(previous.Tail, spoke)[0]
		for _, request := range slices.Backward(r.tree.Requests()) {
			if request.Tail == opening.ID {
				return request.Tokens
			}
		}
	}
	return previous.Tokens
}

package session

import (
	"slices"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/guidance"
	"stet/session/history"
	"stet/store"
)

// expectation checks that the request extends the branch's last one, and notes all that could explain
// a miss. An undeclared break is a bug, which the verdict reports while the work goes on.
func (r *requester) expectation(s snapshot, end history.Point) cache.Expectation {
	if s.survey.Previous != nil && end.Node.ID < s.survey.Previous.Tail {
		return cache.Expectation{Compacted: true} // a summary of only the part that fits
	}
	expected := s.survey.Expectation(r.lastActive())
	expected.Change = r.branch.Departure(r.tree, s.survey.Previous, r.env.models.encoder, guidance.SourceAt)
	expected.Undeclared = expected.Change != nil && !s.survey.Reset
	expected.Confirmed = expected.Change != nil && s.survey.Reset && r.resetsConfirmed(s.survey.Previous.Tail)
	expected.KeepAliveOff = !r.env.workspace.Config.KeepAlive
	if previous := s.survey.Previous; previous != nil && expected.Change == nil {
		expected.FirstImage = s.model.Cache.Style == llm.CacheMarkers && end.Images > 0 && s.branch.At(previous.Tail).Images == 0
		if s.model.MayDropThinking() {
			expected.Previous = r.turnOpening(previous)
		}
	}
	return expected
}

// resetsConfirmed reports whether the person agreed to every reset that the branch has had after a node.
func (r *requester) resetsConfirmed(after store.ID) bool {
	since := r.tree.Above(r.head(), func(n *store.Node) bool { return n.ID <= after })[1:]
	return !slices.ContainsFunc(since, func(n *store.Node) bool { return n.Model != "" && !n.Confirmed })
}

// lastActive is when the conversation last sent anything, on any of its branches. Runs do not count: a branch that
// waited for one was idle, and had not been left.
func (r *requester) lastActive() time.Time {
	if r.inRun {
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
func (r *requester) turnOpening(previous *store.Request) int {
	userMessage := func(n *store.Node) bool {
		return n.Kind == store.KindPrompt || n.Kind == store.KindNotice || n.Kind == store.KindRun || n.Base
	}
	if r.tree.Above(r.head(), userMessage)[0].ID > previous.Tail {
		opening := r.tree.Above(previous.Tail, userMessage)[0]
		for _, request := range slices.Backward(r.tree.Requests()) {
			if request.Tail == opening.ID {
				return request.Tokens
			}
		}
	}
	return previous.Tokens
}

// Package trace turns a session's nodes and ledger into OpenTelemetry spans, and sends them to a collector. A span
// holds counts, times, ids and fixed words, and nothing that a person, a model or a tool wrote.
package trace

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"stet/skills"
	"stet/store"
	"stet/tools/toolinfo"
)

// translator makes the spans of one session, the same for a live one as for a stored one.
type translator struct {
	tree *store.Tree
	user string
	// Turns and runs up to this node are in another export: that of an earlier process, or of the session that was forked.
	after store.ID
	// delegated holds the runs that the ledger shows to be sub-agents', since format 1 does not record their calls.
	delegated map[store.ID]bool

	agents map[store.ID]*agent // by each node that has been looked up
	open   []*agent            // whose spans are yet to be made, oldest first
}

func newTranslator(tree *store.Tree, resource map[string]string, after store.ID) *translator {
	return &translator{tree: tree, user: resource["user.id"], after: after, agents: map[store.ID]*agent{}}
}

// agent is a turn, a sub-agent or a side question.
type agent struct {
	place
	opening *store.Node
	kind    string
	end     time.Time // of the last thing in it
}

// The kinds of agent.
const (
	turn         = "turn"
	subAgent     = "sub-agent"
	sideQuestion = "side-question"
)

func opensAgent(n *store.Node) bool { return n.OpensTurn() || n.Kind == store.KindRun }

// agentOf gives the agent that a node is part of, or nil. The person's own command is none.
func (t *translator) agentOf(id store.ID) *agent {
	path := t.tree.Above(id, func(n *store.Node) bool { return t.agents[n.ID] != nil || opensAgent(n) })
	if len(path) == 0 {
		return nil
	}
	top := path[0]
	a := t.agents[top.ID]
	if a == nil && top.ID > t.after && (top.Kind == store.KindPrompt || top.Kind == store.KindRun) {
		a = t.begin(top)
	}
	t.agents[top.ID], t.agents[id] = a, a
	return a
}

func (t *translator) begin(n *store.Node) *agent {
	// A purge frees numbers for other nodes, so the time is part of the key.
	key := fmt.Sprint(t.tree.ID, " node ", n.ID, " ", n.Time.UnixNano())
	a := &agent{place: root(key), opening: n, kind: turn, end: n.Time}
	switch {
	case n.Kind != store.KindRun:
	case n.Call == "" && !t.delegated[n.ID]:
		a.kind = sideQuestion // which may outlast its turn, or come between two
	default:
		a.kind = subAgent
		if caller := t.agentOf(n.Parent); caller != nil {
			a.place = caller.call(n.Call).child(key)
		}
	}
	t.open = append(t.open, a)
	return a
}

// call is the place of one of the agent's calls, or the agent's own for an empty id.
func (a *agent) call(id string) place {
	if id == "" {
		return a.place
	}
	return a.child("call " + id)
}

func (a *agent) lastsUntil(end time.Time) {
	if end.After(a.end) {
		a.end = end
	}
}

// span starts one with the attributes that all have.
func (t *translator) span(at place, operation, subject string, start, end time.Time) span {
	s := span{
		Trace: at.trace, ID: at.id, Parent: at.parent, Name: operation + " " + subject, Kind: kindInternal,
		Start: start.UnixNano(), End: max(start.UnixNano(), end.UnixNano()),
	}
	s.Attributes.text("gen_ai.operation.name", operation)
	s.Attributes.text("gen_ai.conversation.id", t.tree.ID)
	s.Attributes.text("session.id", t.tree.ID)
	s.Attributes.text("user.id", t.user)
	return s
}

// node takes in a stored node, and gives the span of the call that it answers, if it does. Only a result needs its body.
func (t *translator) node(n *store.Node, body *store.Body) []span {
	if !opensAgent(n) && n.Kind != store.KindReply && n.Kind != store.KindResult {
		return nil
	}
	a := t.agentOf(n.ID)
	if a == nil {
		return nil
	}
	a.lastsUntil(n.Time)
	if n.Kind != store.KindResult {
		return nil
	}
	return []span{t.call(a, n, body)}
}

func (t *translator) call(a *agent, n *store.Node, body *store.Body) span {
	// Results are stored in call order, so their own times are right only for calls that ran one after another.
	start, end := t.tree.Node(n.Parent).Time, n.Time
	if e := body.Effect; e != nil && !e.Started.IsZero() {
		start, end = e.Started, e.Started.Add(seconds(e.Took))
	}
	tool := n.Tool
	if !toolinfo.Of(tool).Exists {
		tool = "unknown" // the model made the name up
	}
	s := t.span(a.child("call "+body.Result.CallID), "execute_tool", tool, start, end)
	s.Attributes.text("gen_ai.tool.name", tool)
	s.Attributes.text("gen_ai.tool.call.id", identifier(body.Result.CallID))
	s.Attributes.count("stet.node", int(n.ID))
	switch {
	case body.Effect != nil && body.Effect.Refused:
		s.fail("refused")
	case body.Result.Failed:
		s.fail("failed")
	}
	return s
}

// finish gives the spans of the open agents that have ended. They hold no usage, or sums would count it twice.
func (t *translator) finish(ended func(*agent) bool) (spans []span) {
	t.open = slices.DeleteFunc(t.open, func(a *agent) bool {
		if !ended(a) {
			return false
		}
		s := t.span(a.place, "invoke_agent", a.name(), a.opening.Time, a.end)
		s.Attributes.text("gen_ai.agent.name", a.name())
		s.Attributes.text("stet.agent.kind", a.kind)
		s.Attributes.count("stet.node", int(a.opening.ID))
		spans = append(spans, s)
		return true
	})
	return spans
}

func every(*agent) bool { return true }

// name is never that of a skill of the person's own, which may tell what they work on.
func (a *agent) name() string {
	if skills.IsBuiltIn(a.opening.Agent) {
		return a.opening.Agent
	}
	return cmp.Or(map[string]string{turn: "stet"}[a.kind], a.kind)
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

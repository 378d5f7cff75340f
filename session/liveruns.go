package session

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/event"
	"stet/store"
)

// Run is a sub-agent or a side question, as far as it has come.
type Run struct {
	Nodes   []*store.Node // from the one that opened it, without those of runs that it started
	Total   cache.Total
	Took    time.Duration
	Running bool
	Failed  bool // it has stopped before its report

	// What is not stored yet.
	Text  string // of the reply that is streaming
	Calls []RunningCall
}

// RunningCall is a call that has not ended.
type RunningCall struct {
	Call llm.Call
	Tail string // of its output
}

// Runs lists the session's runs in the order they began, and those of one reply in the order of its calls. It does no I/O.
func (s *Session) Runs() []Run {
	tree := s.Tree()
	live := s.runs.of(tree.ID) // first, so that a step that is stored meanwhile shows twice rather than not at all
	var runs []Run
	runOf := map[store.ID]int{}
	nodes := tree.Nodes()
	openings := slices.DeleteFunc(slices.Clone(nodes), func(n *store.Node) bool { return n.Kind != store.KindRun })
	for i, n := range store.InCallOrder(openings) {
		runOf[n.ID], runs = i, append(runs, Run{Nodes: []*store.Node{n}})
	}
	for _, n := range nodes {
		if i, inRun := runOf[n.Parent]; inRun && n.InRun && n.Kind != store.KindRun {
			runOf[n.ID], runs[i].Nodes = i, append(runs[i].Nodes, n)
		}
	}
	for _, request := range tree.Requests() {
		if i, ok := runOf[cmp.Or(request.Tail, request.Caller)]; ok {
			runs[i].Total = runs[i].Total.Plus(request.Total())
		}
	}
	for i := range runs {
		run := &runs[i]
		first, last := run.Nodes[0], run.Nodes[len(run.Nodes)-1]
		state, running := live[first.ID]
		run.Running, run.Text, run.Calls = running, string(state.text), state.calls
		run.Failed = !running && (last.Kind != store.KindReply || last.Open > 0)
		run.Took = last.Time.Sub(first.Time)
		if running {
			run.Took = s.now().Sub(first.Time)
		}
	}
	return runs
}

// liveRuns holds what the runs under way have not stored yet. It is safe for concurrent use.
type liveRuns struct {
	mu        sync.Mutex
	bySession map[string]map[store.ID]liveRun
}

// liveRun is copied for readers, so its slices are appended to or replaced, and never written over.
type liveRun struct {
	text  []byte
	calls []RunningCall
}

func (l *liveRuns) of(session string) map[store.ID]liveRun {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.bySession[session])
}

// follow has a run's events pass by on their way to the client.
func (l *liveRuns) follow(r *reporter) {
	emit := r.client.Emit
	r.client.Emit = func(e event.Event) {
		l.hear(e)
		if emit != nil {
			emit(e)
		}
	}
}

func (l *liveRuns) hear(e event.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, started := e.Detail.(event.RunStarted); started {
		l.add(e.Session, e.Run)
	}
	runs := l.bySession[e.Session]
	run, running := runs[e.Run]
	if !running {
		return // one of its jobs is still printing
	}
	switch d := e.Detail.(type) {
	case event.RunEnded:
		delete(runs, e.Run)
		return
	case event.Streamed:
		switch p := d.Progress.(type) {
		case llm.TextDelta:
			run.text = append(run.text, p...)
		case llm.Retry:
			run.text = nil
		}
	case event.CallStarted:
		run.calls = append(run.calls, RunningCall{Call: d.Call})
	case event.Printed:
		run.calls = slices.Clone(run.calls)
		if i := slices.IndexFunc(run.calls, func(c RunningCall) bool { return c.Call.ID == d.CallID }); i >= 0 {
			run.calls[i].Tail = d.Tail
		}
	case event.CallEnded:
		run.calls = slices.DeleteFunc(slices.Clone(run.calls), func(c RunningCall) bool { return c.Call.ID == d.CallID })
	case event.Stored:
		run.text = nil
	}
	runs[e.Run] = run
}

func (l *liveRuns) add(session string, id store.ID) {
	if l.bySession == nil {
		l.bySession = map[string]map[store.ID]liveRun{}
	}
	if l.bySession[session] == nil {
		l.bySession[session] = map[store.ID]liveRun{}
	}
	l.bySession[session][id] = liveRun{}
}

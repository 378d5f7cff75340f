package provider_test

import (
	"errors"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/sim"
)

type memory struct{ lessons []provider.Lesson }

func (m *memory) Recall() []provider.Lesson       { return slices.Clone(m.lessons) }
func (m *memory) Remember(more []provider.Lesson) { m.lessons = append(m.lessons, more...) }

// learner is a conversation that declares resets as a session does, and notes what the person is told.
type learner struct {
	*talk
	told []string
}

func (tg target) learn(t *testing.T, server *sim.Server, m *memory, effort string) *learner {
	listener := httptest.NewServer(server)
	t.Cleanup(listener.Close)
	p := provider.Open(tg.endpoint(listener.URL), tg.model, provider.Options{Patience: brisk(), Memory: m})
	prefix := tg.prefix()
	prefix.System, prefix.Project = strings.Repeat("Work with care. ", 1200), ""
	prefix.Settings.Effort, prefix.Settings.LongCache = effort, true
	prefix.Settings = p.Adapt(prefix.Settings)
	return &learner{talk: &talk{Provider: p, tb: t, req: llm.Request{Prefix: prefix, Affinity: "session-1"}}}
}

func (l *learner) send() (llm.Response, error) {
	for range llm.MaxRepairs {
		resp, err := l.try(l.tb.Context())
		for _, p := range l.progress {
			if line, ok := p.(llm.Adapted); ok {
				l.told = append(l.told, string(line))
			}
		}
		refusal, _ := errors.AsType[*llm.Error](err)
		if refusal != nil && refusal.Repair != nil {
			l.reset(refusal.Repair)
			continue
		}
		if err == nil {
			l.req.Anchor, l.req.PreviousID = len(l.req.History), resp.ID
			l.add(&resp.Reply)
		}
		return resp, err
	}
	return llm.Response{}, errors.New("no end of repairs")
}

func (l *learner) reset(repair *llm.Repair) {
	prefix, messages := *l.req.Prefix, l.messages
	prefix.Settings, l.told = repair.Settings, append(l.told, repair.Reason)
	l.req.Prefix, l.req.History, l.req.Anchor, l.messages = &prefix, nil, 0, nil
	for _, m := range messages {
		if reply, ok := m.(*llm.Reply); ok && !repair.KeepThinking {
			m = reply.Bare()
		}
		if _, folded := m.(*llm.Effort); !folded {
			l.add(m)
		}
	}
}

// work is a turn with another model's call, calls of its own, an image, a message after the results, and a renewal.
func (l *learner) work(server *sim.Server) {
	l.tb.Helper()
	foreign := llm.Reply{Calls: []llm.Call{{ID: "toolu_01ABCDEF", Tool: "read", Args: "{}"}}}
	l.say("Go.").add(&foreign).answer(foreign, "ok")
	server.Set(func(o *sim.Options) {
		o.Script = func(*sim.Prompt) sim.Reply { return sim.Reply{Thinking: "Hm.", Calls: reads("a")} }
	})
	for step := range 3 {
		resp, err := l.send()
		if err != nil {
			l.tb.Fatalf("step %d: %v\nafter %q", step, err, l.told)
		}
		if step == 0 {
			l.answer(resp.Reply, "ok", picture()).say("Also this.")
		} else {
			l.answer(resp.Reply, "ok")
		}
	}
	if _, err := l.Renew(l.tb.Context(), l.fork(l.req.Anchor).req); err != nil {
		l.tb.Fatalf("the renewal: %v", err)
	}
}

func rejected(server *sim.Server) (notes []string) {
	for _, e := range server.Ledger() {
		if e.Kind == sim.Rejected {
			notes = append(notes, e.Note)
		}
	}
	return notes
}

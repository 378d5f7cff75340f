package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"stet/internal/llm"
	"stet/session/history"
)

// connection is a provider with what is known of its model.
type connection struct {
	llm.Provider
	model llm.Model
}

// models holds a Session's connections, each made once.
type models struct {
	dial func(ref string) (llm.Provider, llm.Model, error)

	mu    sync.Mutex
	byRef map[string]connection
}

func newModels(dial func(string) (llm.Provider, llm.Model, error)) *models {
	return &models{dial: dial, byRef: map[string]connection{}}
}

// connect may ask a server about the model, the first time.
func (m *models) connect(ref string) (connection, error) {
	m.mu.Lock()
	c, ok := m.byRef[ref]
	m.mu.Unlock()
	if ok {
		return c, nil
	}
	provider, model, err := m.dial(ref)
	if err != nil {
		return c, err
	}
	c = connection{provider, model}
	m.remember(ref, c)
	return c, nil
}

func (m *models) remember(ref string, c connection) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.byRef[ref] = c
}

// stored connects to the model of a stored branch. One that is no longer configured fails only when it is asked
// something, so that the session still opens and can be given another.
func (m *models) stored(ref string) connection {
	c, err := m.connect(ref)
	if err != nil {
		provider, id, _ := strings.Cut(ref, "/")
		return connection{unreachable{fmt.Errorf("%w; choose another model with /model or --model", err)}, llm.Model{Provider: provider, ID: id}}
	}
	return c
}

func (m *models) encoder(ref string) history.Encode { return m.stored(ref).Encode }

// cacheKey is the same for every session, so that all of an account's share their tools and system text.
const cacheKey = "stet"

// settings chooses the request settings for a model. An effort that it lacks is dropped, or with insist is an error.
func (m *models) settings(ref, effort string, insist, longCache bool) (llm.Settings, error) {
	c, err := m.connect(ref)
	if err != nil {
		return llm.Settings{}, err
	}
	model := c.model
	effort = strings.ToLower(effort)
	switch {
	case effort == "" || slices.Contains(model.Efforts, effort):
	case !insist:
		effort = ""
	case len(model.Efforts) > 0:
		return llm.Settings{}, fmt.Errorf("%s has no effort %q; it takes %s", model.Ref(), effort, strings.Join(model.Efforts, ", "))
	}
	return c.Adapt(llm.Settings{
		Model: model.Ref(), Wire: model.Wire, Effort: effort, Thinking: model.Thinking, AppendsEffort: model.AppendsEffort,
		LongCache: longCache, CacheKey: cacheKey,
	}), nil
}

type unreachable struct{ cause error }

func (unreachable) Adapt(s llm.Settings) llm.Settings { return s }

func (unreachable) Encode(llm.Message, llm.Settings) llm.Encoded { return llm.Encoded{} }

func (u unreachable) Stream(context.Context, llm.Request, func(llm.Progress)) (llm.Response, error) {
	return llm.Response{}, u.cause
}

func (u unreachable) Renew(context.Context, llm.Request) (llm.Usage, error) {
	return llm.Usage{}, u.cause
}

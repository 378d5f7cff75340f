package session

import (
	"context"
	"fmt"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/cache"
)

type connection struct {
	llm.Provider
	model llm.Model
}

// connect gives a model's provider, made once.
func (s *Session) connect(ref string) (connection, error) {
	s.mu.Lock()
	c, ok := s.models[ref]
	s.mu.Unlock()
	if ok {
		return c, nil
	}
	provider, model, err := s.opts.Connect(ref)
	if err != nil {
		return c, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models[ref] = connection{provider, model}
	return s.models[ref], nil
}

// stored connects to the model of a stored branch. One that is no longer configured fails only when it is asked
// something, so that the session still opens and can be given another.
func (s *Session) stored(ref string) connection {
	c, err := s.connect(ref)
	if err != nil {
		provider, id, _ := strings.Cut(ref, "/")
		return connection{unreachable{fmt.Errorf("%w; choose another model with /model or --model", err)}, llm.Model{Provider: provider, ID: id}}
	}
	return c
}

func (s *Session) encoder(model string) func(llm.Message) llm.Encoded { return s.stored(model).Encode }

type unreachable struct{ cause error }

func (unreachable) Encode(llm.Message) llm.Encoded { return llm.Encoded{} }

func (u unreachable) Stream(context.Context, llm.Request, func(llm.Progress)) (llm.Response, error) {
	return llm.Response{}, u.cause
}

func (u unreachable) Renew(context.Context, llm.Request) (llm.Usage, error) {
	return llm.Usage{}, u.cause
}

func (s *Session) terms(m llm.Model, long bool) cache.Terms {
	return cache.Terms{Rules: m.Cache, Prices: m.Prices, Long: long, Now: s.now()}
}

package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/sim"
	"stet/session/event"
	"stet/store"
)

// tee is the engine's provider. After each request it sends every variant's form of it to a simulator of that
// variant's own, which gives the same reply at the same time. The engine hears nothing of those.
type tee struct {
	llm.Provider
	stage  *stage
	copies []*shadow

	mu       sync.Mutex
	at       time.Time              // of the request being copied
	messages map[string]llm.Message // by their bytes
	turn     int
}

type shadow struct {
	variant
	llm.Provider
	server *sim.Server
	stop   func()
	last   llm.Request
}

func newTee(s *stage, own llm.Provider, cfg *config.Config, ref string, variants []variant) (*tee, error) {
	t := &tee{Provider: own, stage: s, messages: map[string]llm.Message{}}
	again := func(*sim.Prompt) sim.Reply {
		reply, _ := s.last()
		return reply
	}
	for _, v := range variants {
		// A variant cannot compact for itself, so no window stops it.
		server := sim.New(sim.Options{Script: again, Now: t.now, NoBodies: true, Window: 1 << 30})
		url, stop, err := server.Listen()
		if err != nil {
			return t, err
		}
		endpoint, model, err := cfg.Resolve(ref)
		endpoint.BaseURL = strings.Replace(endpoint.BaseURL, s.URL, url, 1)
		t.copies = append(t.copies, &shadow{variant: v, Provider: provider.New(endpoint, model), server: server, stop: stop})
		if err != nil {
			return t, err
		}
	}
	return t, nil
}

func (t *tee) close() {
	for _, c := range t.copies {
		c.stop()
	}
}

func (t *tee) now() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.at
}

func (t *tee) hear(heard event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e, ok := heard.Detail.(event.Stored); ok && e.Node.Kind == store.KindPrompt {
		t.turn++
	}
}

func (t *tee) Encode(m llm.Message, s llm.Settings) llm.Encoded {
	encoded := t.Provider.Encode(m, s)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.messages[string(encoded.Data)] = m
	return encoded
}

// each runs a function for every variant at once, with their clocks at the given time.
func (t *tee) each(at time.Time, do func(*shadow) error) error {
	t.mu.Lock()
	t.at = at
	t.mu.Unlock()
	var group errgroup.Group
	for _, c := range t.copies {
		group.Go(func() error { return do(c) })
	}
	return group.Wait()
}

func (t *tee) Stream(ctx context.Context, req llm.Request, watch func(llm.Progress)) (llm.Response, error) {
	at := t.stage.now()
	response, err := t.Provider.Stream(ctx, req, watch)
	if err != nil || len(t.copies) == 0 {
		return response, err
	}
	sent := draft{Prefix: *req.Prefix, now: at, turn: t.turn}
	for _, encoded := range req.History {
		sent.messages = append(sent.messages, t.messages[string(encoded.Data)])
	}
	return response, t.each(at, func(c *shadow) error {
		d := sent
		d.messages = slices.Clone(d.messages)
		c.rewrite(&d)
		c.last = req
		c.last.Prefix, c.last.History, c.last.PreviousID = &d.Prefix, slices.Clone(req.History), ""
		for i, m := range d.messages {
			if m != sent.messages[i] {
				c.last.History[i] = c.Encode(m, d.Settings)
			}
		}
		_, err := c.Stream(ctx, c.last, func(llm.Progress) {})
		return err
	})
}

// Renew has each variant repeat its own last request.
func (t *tee) Renew(ctx context.Context, req llm.Request) (llm.Usage, error) {
	usage, err := t.Provider.Renew(ctx, req)
	return usage, errors.Join(err, t.each(t.stage.now(), func(c *shadow) (err error) {
		if !c.noKeepAlive {
			_, err = c.Renew(ctx, c.last)
		}
		return err
	}))
}

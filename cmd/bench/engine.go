package main

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"

	"stet/cmd/bench/script"
	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/connect"
	"stet/session"
	"stet/session/input"
	"stet/session/workspace"
	"stet/store"
)

// engine is stet's own session, on the stage's clock.
type engine struct {
	*stage
	session *session.Session
	timers  sync.Map // of *timer
}

type timer struct {
	due  time.Time
	fire func()
}

func (e *engine) send(prompt string) error {
	_, err := e.session.Send(context.Background(), input.NewPrompt(prompt, ""))
	return err
}

func (e *engine) after(d time.Duration, fire func()) (stop func() bool) {
	t := &timer{e.now().Add(d), fire}
	e.timers.Store(t, true)
	return func() bool { return e.timers.CompareAndDelete(t, true) }
}

func (e *engine) wait(d time.Duration) error {
	for ; d > 0; d -= tick {
		now := e.skip(min(d, tick))
		for key := range e.timers.Range {
			if t := key.(*timer); !t.due.After(now) && e.timers.CompareAndDelete(t, true) {
				t.fire()
			}
		}
	}
	return nil
}

// replay runs the work through the engine. It gives the figures of that run, then those of each variant.
func (b *bench) replay(work *script.Work, variants ...variant) ([]figures, error) {
	s, err := b.newStage(work, stetTools)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	// The engine takes its home and its commands' environment from the process.
	defer replaceEnv(replaceEnv(s.Env))
	cfg, err := config.Load(s.Root)
	if err != nil {
		return nil, err
	}
	provider, model, err := connect.Model(cfg, b.model.ref)
	if err != nil {
		return nil, err
	}
	b.prices = model.Prices
	t, err := newTee(s, provider, cfg, b.model.ref, variants)
	defer t.close()
	if err != nil {
		return nil, err
	}
	e := &engine{stage: s}
	e.session, err = session.Open(session.Options{
		Place: workspace.Place{Root: s.Root, Config: cfg, Store: store.ProjectOf(config.DataDir(), s.Root)},
		Model: b.model.ref, Mode: config.ModeYolo, Now: s.now, After: e.after,
		Connect: func(string) (llm.Provider, llm.Model, error) { return t, model, nil },
	}, session.Client{Emit: t.hear})
	if err != nil {
		return nil, err
	}
	defer e.session.Close()
	if err := s.play(e); err != nil {
		return nil, err
	}
	all := []figures{b.sum(s.Sim.Ledger(), s.model.Counts())}
	for _, c := range t.copies {
		all = append(all, b.sum(c.server.Ledger(), s.model.Counts()))
	}
	return all, nil
}

func replaceEnv(env []string) (old []string) {
	old = os.Environ()
	os.Clearenv()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value) // it came from an environment
	}
	return old
}

package config

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"stet/internal/llm"
)

// login is a provider's way to credentials that expire. It is used when the person has given no key.
type login interface {
	// present reports whether the person has set it up. It runs nothing and asks no server.
	present(p provider) bool
	// fetch gives a credential that is valid now, and if it can, another than the refused one. Its error names the next step.
	fetch(ctx context.Context, c *Config, p provider, refused llm.Credential) (llm.Credential, error)
}

const (
	fetchTimeout = time.Minute // long enough to unlock a password manager or touch a security key
	renewAhead   = 5 * time.Minute
)

// credential is the person's key if they gave one, and otherwise what the provider's login gives.
func (c *Config) credential(ctx context.Context, p provider, refused llm.Credential) (credential llm.Credential, err error) {
	key, source, err := p.readyKey()
	switch {
	case err != nil:
	case key != "" && !wellFormed(key):
		err = fmt.Errorf("%s must hold one word of plain ASCII", source)
	case key != "":
		credential = llm.Credential{Key: key, Bearer: slices.Contains(bearerVars, source), Source: source}
		c.AddSecrets(key)
	case p.login != nil:
		credential, err = p.held.get(ctx, refused, func(ctx context.Context) (llm.Credential, error) {
			fetched, err := p.login.fetch(ctx, c, p, refused)
			c.AddSecrets(fetched.Secrets()...)
			return fetched, err
		})
	case p.needsKey():
		err = fmt.Errorf("set %s or run `stet login %s`", p.keyVars()[0], p.name)
	}
	if err != nil && ctx.Err() == nil && llm.FaultOf(err) == "" {
		err = &llm.Error{Fault: llm.FaultKey, Message: fmt.Sprintf("no key for %s: %v", p.name, err)}
	}
	return credential, err
}

// heldCredential keeps a fetched credential for all of a process's requests, until it nears its end or is refused.
type heldCredential struct {
	fetching singleflight.Group

	mu      sync.Mutex
	current llm.Credential
	renewAt time.Time
}

func (h *heldCredential) get(ctx context.Context, refused llm.Credential, fetch func(context.Context) (llm.Credential, error)) (llm.Credential, error) {
	if held, usable, due := h.look(refused); usable && !due {
		return held, nil
	}
	done := h.fetching.DoChan("", func() (any, error) {
		if held, usable, due := h.look(refused); usable && !due { // another caller has just fetched it
			return held, nil
		}
		// One caller's interruption must not fail the others, nor lose a token that the server has already rotated.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
		defer cancel()
		fetched, err := fetch(ctx)
		if err == nil {
			h.keep(fetched)
		} else if held, usable, _ := h.look(refused); usable {
			h.keep(held) // it has some minutes left
			return held, nil
		}
		return fetched, err
	})
	select {
	case result := <-done:
		return result.Val.(llm.Credential), result.Err
	case <-ctx.Done():
		return llm.Credential{}, ctx.Err()
	}
}

func (h *heldCredential) look(refused llm.Credential) (held llm.Credential, usable, due bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	held, now := h.current, time.Now()
	expires := !held.Expires.IsZero()
	usable = !held.Same(llm.Credential{}) && !held.Same(refused) && (!expires || now.Before(held.Expires))
	return held, usable, expires && now.After(h.renewAt)
}

func (h *heldCredential) keep(credential llm.Credential) {
	h.mu.Lock()
	defer h.mu.Unlock()
	credential.Expires = credential.Expires.Round(0) // by the wall clock, which runs on while the machine sleeps
	// A program that has its own cache gives the same credential until close to its end, and should not be run for each request.
	h.current, h.renewAt = credential, credential.Expires.Add(-min(renewAhead, time.Until(credential.Expires)/2))
}

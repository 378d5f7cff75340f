// Package mcp reaches MCP servers over stdio or HTTP: their tools and resources for the one mcp tool, their prompts for the person.
// Servers start on first use and again after dying. What they say is outside text, returned as valid UTF-8.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/config"
	"stet/internal/text/plain"
	"stet/tools/shell"
)

// Server says how to reach one server: by Command or by URL.
type Server = config.MCPServer

// Hub is the configured servers. It is safe for concurrent use.
type Hub struct {
	servers    map[string]Server
	roots      []string
	env        func() []string
	limits     limits
	supervisor shell.Supervisor
	life       context.Context
	end        context.CancelFunc

	mu      sync.Mutex
	links   map[string]*link    // each server's latest
	prompts map[string][]Prompt // as each server last listed them
}

type limits struct {
	start, list, call time.Duration
	probe             time.Duration // how long a stdio server may be silent about server/discover
	listAll           time.Duration // how long one slow server may hold up the list of all
}

// New starts nothing. Commands will run in the first of the roots, with what baseEnv then gives, their own Env and nothing else.
func New(servers map[string]Server, roots []string, baseEnv func() []string) *Hub {
	h := &Hub{servers: servers, roots: roots, prompts: map[string][]Prompt{}, env: baseEnv, links: map[string]*link{},
		limits: limits{start: time.Minute, probe: 3 * time.Second, list: 30 * time.Second, call: 10 * time.Minute, listAll: 10 * time.Second}}
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// Names is the servers' names, sorted.
func (h *Hub) Names() []string { return slices.Sorted(maps.Keys(h.servers)) }

// State is where a server stands.
type State string

// The states of a server.
const (
	Idle     State = "not started"
	Starting State = "starting"
	Running  State = "running"
	Failed   State = "failed"
)

// Status is what is known of a server.
type Status struct {
	Name    string
	State   State
	Tools   int    // as last listed
	Problem string // why it failed
}

// Condition is the state, with the reason for a failure.
func (s Status) Condition() string { return strings.TrimSuffix(string(s.State)+": "+s.Problem, ": ") }

// Status reports on every server, sorted by name. It starts none: Try does.
func (h *Hub) Status() (all []Status) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, name := range h.Names() {
		s := Status{Name: name, State: Idle}
		if l := h.links[name]; l != nil {
			s.State, s.Tools = l.state(), int(l.tools.Load())
			if s.State == Failed {
				s.Problem = l.explain(context.Cause(l.life)).Error()
			}
		}
		all = append(all, s)
	}
	return all
}

// Try starts every server, and reports on each once it has listed its tools or failed.
func (h *Hub) Try(ctx context.Context) []Status {
	failures := make([]error, len(h.servers))
	var trying sync.WaitGroup
	for i, name := range h.Names() {
		trying.Go(func() { _, failures[i] = h.tools(ctx, name) })
	}
	trying.Wait()
	all := h.Status()
	for i, err := range failures {
		if err != nil && all[i].State != Failed {
			all[i].State, all[i].Problem = Failed, strings.TrimPrefix(err.Error(), all[i].Name+": ")
		}
	}
	return all
}

const maxInstructions = 8000 // characters

// Instructions gives what a running server says about its use, if anything. It starts none.
func (h *Hub) Instructions(name string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	l := h.links[name]
	if l == nil || l.state() != Running {
		return ""
	}
	text := []rune(strings.TrimSpace(l.session.InitializeResult().Instructions))
	if len(text) > maxInstructions {
		return plain.Valid(string(text[:maxInstructions])) + "\n[The rest is left out.]"
	}
	return plain.Valid(string(text))
}

// Close ends every server and all that it started.
func (h *Hub) Close() {
	h.mu.Lock()
	h.end()
	links := slices.Collect(maps.Values(h.links))
	h.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, l := range links {
		select {
		case <-l.gone:
		case <-ctx.Done():
		}
	}
	h.supervisor.Close()
}

func (h *Hub) check(name string) error {
	if len(h.servers) == 0 {
		return errors.New("no MCP servers are configured")
	} else if _, known := h.servers[name]; !known {
		return fmt.Errorf("there is no MCP server %q; the servers are %s", name, strings.Join(h.Names(), ", "))
	}
	return nil
}

// link is the server's live connection, begun now if there is none.
func (h *Hub) link(name string) (*link, error) {
	if err := h.check(name); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return nil, errors.New("stet is closing")
	}
	if l := h.links[name]; l == nil || l.state() == Failed {
		h.links[name] = h.connect(name)
	}
	return h.links[name], nil
}

// ask sends a request. It is sent again only if the server has forgotten the session, and so cannot have acted on it.
func ask[T any](ctx context.Context, h *Hub, name string, limit time.Duration, request func(context.Context, *link) (T, error)) (T, error) {
	for again := true; ; again = false {
		l, err := h.link(name)
		if err != nil {
			return *new(T), err
		}
		var answer T // read only on success, since an abandoned request may still write it
		err = l.do(ctx, limit, func(ctx context.Context) (err error) {
			answer, err = request(ctx, l)
			return err
		})
		if err == nil {
			return answer, nil
		} else if !again || !errors.Is(err, sdk.ErrSessionMissing) {
			return *new(T), fmt.Errorf("%s: %w", name, l.explain(err))
		}
	}
}

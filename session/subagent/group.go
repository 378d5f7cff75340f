package subagent

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	atOnce    = 6
	perReply  = 24
	firstWait = 5 * time.Second // that the others wait for the first child's response
)

// Group runs the sub-agents of one reply. Its zero value is ready to use.
type Group struct {
	mu      sync.Mutex
	started int
	slots   chan struct{}
	first   map[string]chan struct{} // by model: closed once the first child's response has begun
}

// Run runs child when there is room. Where their shared prefix is not warm, the first child on a model goes alone
// until it calls began, so that the others read what it wrote instead of each paying for it.
func (g *Group) Run(ctx context.Context, model string, warm bool, child func(began func()) (string, error)) (string, error) {
	g.mu.Lock()
	if g.slots == nil {
		g.slots, g.first = make(chan struct{}, atOnce), map[string]chan struct{}{}
	}
	g.started++
	tooMany, first, began := g.started > perReply, g.first[model], func() {}
	if !warm && first == nil && !tooMany {
		own := make(chan struct{})
		g.first[model], began = own, sync.OnceFunc(func() { close(own) })
	}
	g.mu.Unlock()
	defer began()
	if tooMany {
		return "", fmt.Errorf("one reply may start %d sub-agents; ask again for this one", perReply)
	}
	if !warm && first != nil {
		select {
		case <-first:
		case <-time.After(firstWait):
		case <-ctx.Done():
		}
	}
	select {
	case g.slots <- struct{}{}:
		defer func() { <-g.slots }()
		return child(began)
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

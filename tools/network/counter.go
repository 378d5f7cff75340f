package network

import (
	"context"
	"sync"
)

// A counter is a sync.WaitGroup that may be added to at any time, and whose wait can be given up.
type counter struct {
	mu    sync.Mutex
	count int
	zero  chan struct{}
}

func (c *counter) add() (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.count == 0 {
		c.zero = make(chan struct{})
	}
	c.count++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.count--
		if c.count == 0 {
			close(c.zero)
		}
	}
}

func (c *counter) awaitZero(ctx context.Context) {
	c.mu.Lock()
	zero := c.zero
	c.mu.Unlock()
	if zero == nil {
		return
	}
	select {
	case <-zero:
	case <-ctx.Done():
	}
}

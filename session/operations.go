package session

import (
	"context"
	"errors"
	"sync"
)

// The errors of an operation that could not start.
var (
	ErrBusy   = errors.New("stet is working; press Esc to interrupt it first")
	ErrClosed = errors.New("the session is closed")
)

// operations keeps track of the calls that are at work in a Session, so that they can be interrupted and waited for.
type operations struct {
	running sync.WaitGroup

	storing  sync.Mutex // held while what was deferred runs; taken before mu
	deferred []func()   // for the end of the exclusive operation

	mu      sync.Mutex
	busy    bool // one that changes the session is under way
	closed  bool
	cancels map[context.Context]context.CancelFunc
}

// begin admits an operation, and gives it a context that an interruption ends. Of those that are exclusive, one runs
// at a time.
func (o *operations) begin(ctx context.Context, exclusive bool) (_ context.Context, end func(), err error) {
	if exclusive {
		o.storing.Lock()
		defer o.storing.Unlock()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.closed:
		return nil, nil, ErrClosed
	case exclusive && o.busy:
		return nil, nil, ErrBusy
	case o.cancels == nil:
		o.cancels = map[context.Context]context.CancelFunc{}
	}
	ctx, cancel := context.WithCancel(ctx)
	o.busy, o.cancels[ctx] = o.busy || exclusive, cancel
	o.running.Add(1)
	return ctx, func() {
		cancel()
		if exclusive {
			o.storing.Lock()
			defer o.storing.Unlock()
			for _, do := range o.deferred {
				do()
			}
			o.deferred = nil
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		o.busy = o.busy && !exclusive
		delete(o.cancels, ctx)
		o.running.Done()
	}, nil
}

// whenFree lets an operation that is not exclusive change the session: now, or else as the exclusive one ends.
func (o *operations) whenFree(do func()) {
	o.storing.Lock()
	defer o.storing.Unlock()
	o.mu.Lock()
	busy := o.busy
	o.mu.Unlock()
	if busy {
		o.deferred = append(o.deferred, do)
	} else {
		do()
	}
}

func (o *operations) interrupt() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, cancel := range o.cancels {
		cancel()
	}
}

// close admits no more, interrupts those under way and waits for them.
func (o *operations) close() {
	o.mu.Lock()
	o.closed = true
	o.mu.Unlock()
	o.interrupt()
	o.running.Wait()
}

package rpc

import (
	"bufio"
	"io"
	"sync"
	"time"
)

// lastWrite is how long the other side gets to read what is left at the end.
const lastWrite = 3 * time.Second

// outbox writes lines on a goroutine of its own, so that a reader that stalls holds up neither a cancel nor the end.
type outbox struct {
	wake    chan struct{}
	stopped chan struct{}
	err     error // why it has stopped

	mu      sync.Mutex
	waiting [][]byte
	closed  bool
}

func newOutbox(to io.Writer) *outbox {
	o := &outbox{wake: make(chan struct{}, 1), stopped: make(chan struct{})}
	go func() {
		o.err = o.write(to)
		close(o.stopped)
	}()
	return o
}

func (o *outbox) write(to io.Writer) error {
	buffered := bufio.NewWriterSize(to, 64<<10)
	for {
		<-o.wake
		o.mu.Lock()
		lines, last := o.waiting, o.closed
		o.waiting = nil
		o.mu.Unlock()
		for _, line := range lines {
			_, _ = buffered.Write(append(line, '\n')) // Flush reports a failure
		}
		if err := buffered.Flush(); err != nil || last {
			return err
		}
	}
}

func (o *outbox) add(line []byte) { o.change(func() { o.waiting = append(o.waiting, line) }) }

func (o *outbox) close() {
	o.change(func() { o.closed = true })
	select {
	case <-o.stopped:
	case <-time.After(lastWrite):
	}
}

func (o *outbox) change(do func()) {
	o.mu.Lock()
	do()
	o.mu.Unlock()
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

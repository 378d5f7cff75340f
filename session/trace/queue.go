package trace

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"slices"
	"sync"
	"time"
)

const (
	maxWaiting = 8192 // spans, of 1 to 2 KB each
	maxBatch   = 512
	// gatherTime keeps the posts off the path of a step, and makes one post of a step's spans.
	gatherTime = 200 * time.Millisecond
	// A failure that may pass is reported only once it has come this often in a row.
	failuresToReport = 3
	maxPause         = time.Minute
)

// What may come of the last spans. They are with the collector only in the second case.
var (
	errUnsent     = errors.New("it had not taken them when stet ended")
	errUnanswered = errors.New("it had not answered when stet ended")
)

// queue sends spans in batches, on a goroutine that exists only while there are any. Adding never waits.
type queue struct {
	send     func(context.Context, []span) error
	report   func(error)
	exitWait time.Duration
	ctx      context.Context
	cancel   context.CancelCauseFunc
	closed   chan struct{} // closed under mu
	active   sync.WaitGroup

	mu        sync.Mutex
	waiting   []span
	draining  bool
	answering bool // the collector took the last batch
	failures  int  // in a row
}

func newQueue(send func(context.Context, []span) error, report func(error), exitWait time.Duration) *queue {
	q := &queue{send: send, report: report, exitWait: exitWait, closed: make(chan struct{})}
	q.ctx, q.cancel = context.WithCancelCause(context.Background())
	return q
}

func (q *queue) isClosed() bool {
	select {
	case <-q.closed:
		return true
	default:
		return false
	}
}

func (q *queue) add(spans []span) {
	q.mu.Lock()
	room := max(maxWaiting-len(q.waiting), 0)
	q.waiting = append(q.waiting, spans[:min(len(spans), room)]...)
	if len(spans) > 0 && !q.draining && !q.isClosed() {
		q.draining = true
		q.active.Go(q.drain)
	}
	q.mu.Unlock()
	if len(spans) > room {
		q.report(fmt.Errorf("%d spans are waiting, so newer ones are dropped", maxWaiting))
	}
}

func (q *queue) drain() {
	for pause := gatherTime; ; {
		select {
		case <-time.After(pause):
		case <-q.closed:
			return
		}
		batch := q.take()
		if len(batch) == 0 {
			return
		}
		pause = q.post(batch)
	}
}

// take gives the next batch. An empty one ends the draining.
func (q *queue) take() []span {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := slices.Clone(q.waiting[:min(len(q.waiting), maxBatch)])
	q.waiting, q.draining = slices.Delete(q.waiting, 0, len(batch)), len(batch) > 0
	return batch
}

// post sends a batch, and gives the pause before the next. After a failure that may pass, the batch waits again.
func (q *queue) post(batch []span) (pause time.Duration) {
	err := q.deliver(batch)
	passing, mayPass := errors.AsType[passingError](err)
	q.mu.Lock()
	q.failures++
	if err == nil || q.answering && errors.Is(err, errUnanswered) { // one that has taken the others will take these
		err, q.failures = nil, 0
	}
	q.answering = err == nil
	pause = gatherTime
	if mayPass && !q.isClosed() {
		q.waiting = append(batch, q.waiting...)
		pause = min(max(gatherTime<<min(q.failures, 10), passing.wait), maxPause)
		if q.failures < failuresToReport {
			err = nil
		}
	}
	q.mu.Unlock()
	if err != nil {
		q.report(err)
	}
	return pause
}

// deliver sends a batch. Once the queue is closed and the batch has left, it waits only as long as a prompt answer takes:
// a moment, and more where connecting has shown the collector to be far away.
func (q *queue) deliver(batch []span) error {
	ctx, cancel := context.WithCancelCause(q.ctx)
	defer cancel(nil)
	began := time.Now()
	return q.send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) {
		patience := q.exitWait/10 + 2*time.Since(began)
		go func() {
			select {
			case <-q.closed:
				time.AfterFunc(patience, func() { cancel(errUnanswered) })
			case <-ctx.Done():
			}
		}()
	}}), batch)
}

// close sends all that waits at once, beside any batch in flight, and gives up after a moment.
func (q *queue) close(last []span) {
	q.mu.Lock()
	rest, wait := slices.Concat(q.waiting, last), q.exitWait
	if q.failures > 0 {
		wait /= 10 // it is unlikely to answer now
	}
	q.waiting = nil
	close(q.closed)
	q.mu.Unlock()
	for batch := range slices.Chunk(rest, maxBatch) {
		q.active.Go(func() { q.post(batch) })
	}
	defer q.cancel(nil)
	defer time.AfterFunc(wait, func() { q.cancel(errUnsent) }).Stop()
	q.active.Wait()
}

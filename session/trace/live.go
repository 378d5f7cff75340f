package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/event"
	"stet/store"
)

// exitWait is the longest that stet tries to hand over the last spans on its way out.
const exitWait = time.Second

// Attach gives a client that also sends its session's spans, or the same client if traces are off. A problem is told
// once: as a warning, or on atExit if it shows only once the client may no longer be listening.
func Attach(cfg *config.Config, client session.Client, atExit io.Writer) session.Client {
	return attach(cfg, client, atExit, exitWait)
}

func attach(cfg *config.Config, client session.Client, atExit io.Writer, exitWait time.Duration) session.Client {
	post, err := posterOf(cfg)
	if post == nil && err == nil || client.Emit == nil {
		return client
	}
	l := &listener{emit: client.Emit, atExit: atExit, resource: config.TraceResource(), sessions: map[string]*translator{}}
	if err != nil {
		client.Emit = func(e event.Event) {
			l.emit(e)
			if _, entered := e.Detail.(event.Entered); entered {
				l.report("Traces are not exported: " + err.Error() + ".")
			}
		}
		return client
	}
	l.queue = newQueue(post.send, func(err error) {
		verb := "are not"
		if errors.Is(err, errUnanswered) {
			verb = "may not be"
		}
		l.report("Traces " + verb + " reaching " + post.host + ": " + err.Error() + ". `stet export --format otlp` gives those of a session afterwards.")
	}, exitWait)
	client.Emit = l.hear
	return client
}

// listener hands a translator what the events bring.
type listener struct {
	emit     func(event.Event)
	atExit   io.Writer
	resource map[string]string
	queue    *queue
	reported sync.Once

	mu       sync.Mutex
	sessions map[string]*translator // a side question or a keep-alive may end after its session has been left
	current  string
	closed   bool
}

func (l *listener) report(problem string) {
	l.reported.Do(func() {
		l.mu.Lock()
		current, closed := l.current, l.closed
		l.mu.Unlock()
		if closed {
			fmt.Fprintln(l.atExit, "stet: "+plain.Visible(problem))
		} else {
			l.emit(event.Event{Session: current, Time: time.Now(), Detail: event.Warned(problem)})
		}
	})
}

func (l *listener) hear(e event.Event) {
	l.emit(e)
	switch e.Detail.(type) {
	case event.Streamed, event.Printed: // most events are these
	case event.Closed:
		l.queue.close(l.translate(e))
	default:
		l.queue.add(l.translate(e))
	}
}

func (l *listener) translate(e event.Event) (spans []span) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.sessions[e.Session]
	switch d := e.Detail.(type) {
	case event.Entered:
		l.current = e.Session
		if t == nil {
			l.sessions[e.Session] = newTranslator(d.Tree, l.resource, d.Tree.Last())
		} else {
			t.tree = d.Tree
		}
	case event.Closed:
		l.closed = true
		for _, t := range l.sessions {
			spans = append(spans, t.finish(every)...)
		}
	default:
		if t != nil {
			return t.event(e)
		}
	}
	return spans
}

func isTurn(a *agent) bool { return a.kind == turn }

func (t *translator) event(e event.Event) []span {
	switch d := e.Detail.(type) {
	case event.Stored:
		var steered []span
		if d.Node.Kind == store.KindPrompt {
			steered = t.finish(isTurn)
		}
		return append(steered, t.node(d.Node, d.Body)...)
	case event.Billed:
		if id := cmp.Or(d.Request.Tail, d.Request.Caller); t.tree.Node(id) == nil {
			_ = t.tree.Refresh() // an attempt's process has stored it; failing, the span only lacks its parent
		}
		return []span{t.request(d.Request)}
	case event.TurnEnded:
		return failed(t.finish(isTurn), d.Err, e.Time)
	case event.RunEnded:
		return failed(t.finish(func(a *agent) bool { return a.opening.ID == e.Run }), d.Err, e.Time)
	case event.AttemptEnded:
		nodes := t.tree.Subtree(d.First)
		spans, _ := t.nodes(nodes) // a file that cannot be read is reported by the work that needs it
		return append(spans, t.finish(func(a *agent) bool { return slices.Contains(nodes, a.opening) })...)
	}
	return nil
}

// failed marks the span of a turn or a run that an error has ended. The tree does not keep those.
func failed(spans []span, err error, at time.Time) []span {
	if err == nil {
		return spans
	}
	errorType := cmp.Or(string(llm.FaultOf(err)), "_OTHER")
	switch {
	case errors.Is(err, context.Canceled):
		errorType = "interrupted"
	case errors.As(err, new(session.LimitError)):
		errorType = "limit"
	}
	for i := range spans {
		spans[i].fail(errorType)
		spans[i].End = max(spans[i].End, at.UnixNano())
	}
	return spans
}

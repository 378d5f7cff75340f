package acp

import (
	"context"
	"errors"
	"sync"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/cmd/internal/app"
	"stet/session"
	"stet/session/command"
	"stet/session/event"
)

// thread is one session that the editor has open.
type thread struct {
	id      string
	session *session.Session
	queue   *command.Queue
	feed    *feed
	state   state
	editor  editor

	// These belong to the request that is being worked on.
	outcome  outcome
	attempts *attempts // of the try that is running, or nil

	mu       sync.Mutex
	pending  []*rpc.Request // oldest first
	last     chan struct{}  // closed once the last of them is answered
	live     bool           // the editor knows of the session
	closed   bool
	starting []event.Event // what was said before that
}

func openThread(conn *rpc.Conn, editor editor, start *app.App) (*thread, error) {
	t := &thread{editor: editor, last: make(chan struct{})}
	close(t.last)
	if start.Moved != "" {
		t.hear(event.Event{Detail: event.Warned("stet is " + start.Moved)})
	}
	s, err := start.Open(session.Client{Emit: t.hear, Ask: t.ask})
	if err != nil {
		return nil, t.withWarnings(err)
	}
	t.id, t.session = s.Tree().ID, s
	t.feed = newFeed(conn, s, editor.notices)
	t.state.models = s.Project().Models()
	t.queue = command.NewQueue(context.Background(), s, command.Frontend{Progress: t.outcome.add, Show: t.show})
	return t, nil
}

// withWarnings adds those of a start that has failed, since they may be the reason.
func (t *thread) withWarnings(err error) error {
	for _, e := range t.starting {
		if warning, ok := e.Detail.(event.Warned); ok {
			err = errors.Join(err, errors.New(string(warning)))
		}
	}
	return err
}

// introduce answers the request that opened the session. Only then does an editor take updates for a new one.
func (t *thread) introduce(r *rpc.Request, isNew bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	status := t.session.Status()
	response := protocol.OpenResponse{Modes: modesOf(status.Mode), Options: t.options(status)}
	if isNew {
		response.ID = t.id
	}
	t.state.settings = settingsOf(status)
	rpc.Reply(r, response)
	t.sendCommands()
	t.sendState()
	for _, e := range t.starting {
		t.feed.event(e)
	}
	t.live, t.starting = true, nil
}

// hear is the session's listener.
func (t *thread) hear(e event.Event) {
	if t.holds(e) {
		return
	}
	t.feed.event(e)
	if changesState(e) {
		t.sendState()
	}
}

// holds keeps what is said during the start for later. All else that happens then is in the replay or in the state.
func (t *thread) holds(e event.Event) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.live {
		return false
	}
	switch e.Detail.(type) {
	case event.Warned, event.Noted:
		t.starting = append(t.starting, e)
	}
	return true
}

// inOrder works on a request once those before it are answered. The queue would let a prompt steer the turn before it,
// but here each needs an answer of its own.
func (t *thread) inOrder(r *rpc.Request, work func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return rpc.Errorf(rpc.NotFound, "the session is closed; load it again")
	}
	previous, done := t.last, make(chan struct{})
	t.last, t.pending = done, append(t.pending, r)
	go func() {
		defer close(done)
		<-previous
		failOnError(r, work)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.pending = t.pending[1:]
	}()
	return nil
}

func (a *agent) cancel(r *rpc.Request, params protocol.Session) error {
	t, err := a.thread(params.ID)
	if err != nil {
		return err
	}
	t.cancelPrompts()
	rpc.Reply(r, protocol.Empty{})
	return nil
}

// cancelPrompts interrupts the prompt under way, and keeps those behind it from starting.
func (t *thread) cancelPrompts() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.pending {
		r.Cancel()
	}
}

// refuseMore cancels the requests that are pending, and admits no others. answered is closed once none is left.
func (t *thread) refuseMore() (answered <-chan struct{}) {
	defer t.cancelPrompts()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	return t.last
}

func (t *thread) close() {
	<-t.refuseMore()
	t.session.Close()
}

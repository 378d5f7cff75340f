package tui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/session"
	"stet/store"
	"stet/tools"
)

// frame is the least time between two deliveries. Drawing once for many events keeps the screen off the model's path.
const frame = 33 * time.Millisecond

// Inbox carries a session's events and questions to the screen, in order, without ever making the session wait.
type Inbox struct {
	mu     sync.Mutex
	queue  []tea.Msg
	posted chan struct{}
}

// NewInbox holds what arrives until the screen runs.
func NewInbox() *Inbox { return &Inbox{posted: make(chan struct{}, 1)} }

// mail says that the inbox has something.
type mail struct{}

type approvalAsked struct {
	run store.ID
	tools.Approval
	answer chan<- tools.Answer
}

type goOnAsked struct {
	spent  float64
	answer chan<- bool
}

// Client is the session's side of the inbox.
func (in *Inbox) Client() session.Client {
	return session.Client{
		Emit: func(e session.Event) { in.post(e) },
		Approve: func(ctx context.Context, run store.ID, a tools.Approval) tools.Answer {
			answer := make(chan tools.Answer, 1)
			in.post(approvalAsked{run, a, answer})
			return await(ctx, answer)
		},
		GoOn: func(ctx context.Context, spent float64) bool {
			answer := make(chan bool, 1)
			in.post(goOnAsked{spent, answer})
			return await(ctx, answer)
		},
	}
}

// await gives the zero answer, which is no, if the work is interrupted first.
func await[T any](ctx context.Context, answers <-chan T) (answer T) {
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	return answer
}

func (in *Inbox) post(msg tea.Msg) {
	in.mu.Lock()
	in.queue = append(in.queue, msg)
	in.mu.Unlock()
	select {
	case in.posted <- struct{}{}:
	default:
	}
}

func (in *Inbox) take() (queue []tea.Msg) {
	in.mu.Lock()
	defer in.mu.Unlock()
	queue, in.queue = in.queue, nil
	return queue
}

func (in *Inbox) deliver(ctx context.Context, send func(tea.Msg)) {
	for {
		select {
		case <-in.posted:
			send(mail{})
			time.Sleep(frame)
		case <-ctx.Done():
			return
		}
	}
}

package tui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/session"
	"stet/session/event"
	"stet/session/question"
)

// frame is the least time between two deliveries of events. Drawing once for many keeps the screen off the model's path.
const frame = 33 * time.Millisecond

// Inbox carries what happens on other goroutines to the screen's, in order, without ever making the sender wait.
type Inbox struct {
	mu             sync.Mutex
	queue          []tea.Msg
	posted, urgent chan struct{}
}

// NewInbox holds what arrives until the screen runs.
func NewInbox() *Inbox { return &Inbox{posted: make(chan struct{}, 1), urgent: make(chan struct{}, 1)} }

// mail says that the inbox has something.
type mail struct{}

// asked is a question with the way back for its answer.
type asked struct {
	question.Question
	answer chan<- question.Answer
}

// update is a change to the screen, prepared on another goroutine.
type update func(*model) tea.Cmd

// Client is the session's side of the inbox.
func (in *Inbox) Client() session.Client {
	return session.Client{
		Screen: lender{in},
		Emit:   func(e event.Event) { in.post(e) },
		Ask: func(ctx context.Context, q question.Question) (answer question.Answer) {
			answers := make(chan question.Answer, 1)
			in.postUrgent(asked{q, answers})
			select {
			case answer = <-answers:
			case <-ctx.Done():
			}
			return answer
		},
	}
}

func (in *Inbox) post(msg tea.Msg) {
	in.mu.Lock()
	in.queue = append(in.queue, msg)
	in.mu.Unlock()
	signal(in.posted)
}

// postUrgent is for what the person is waiting to see. It does not wait for the frame to end.
func (in *Inbox) postUrgent(msg tea.Msg) {
	in.post(msg)
	signal(in.urgent)
}

func (in *Inbox) apply(change update) { in.postUrgent(change) }

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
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
		case <-ctx.Done():
			return
		}
		select {
		case <-in.urgent:
		case <-time.After(frame):
		}
	}
}

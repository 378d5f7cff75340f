package acp

import (
	"crypto/rand"
	"fmt"
	"time"

	"stet/cmd/internal/acp/protocol"
	"stet/internal/text/plain"
	"stet/session/report"
	"stet/session/try"
)

// attemptsEvery is how often a running try is looked at.
const attemptsEvery = 250 * time.Millisecond

// attempts shows each attempt of a try as a call: its step while it works, and then its answer and its diff.
type attempts struct {
	feed          *feed
	try           *try.Try
	prefix        string // of the calls' ids
	stop, stopped chan struct{}
}

func followAttempts(f *feed, t *try.Try) *attempts {
	s := &attempts{feed: f, try: t, prefix: "try-" + rand.Text(), stop: make(chan struct{}), stopped: make(chan struct{})}
	for _, a := range t.Attempts() {
		f.announce(protocol.Call{ID: s.id(a), Title: s.title(a), Kind: "other", Status: protocol.InProgress})
	}
	go s.follow()
	return s
}

func (s *attempts) id(a try.Attempt) string { return fmt.Sprint(s.prefix, "-", a.Number) }

func (s *attempts) title(a try.Attempt) string {
	step := a.Verdict()
	if a.State != try.Ended && !a.Asking && a.Step != "" {
		step = plain.Line(a.Step, 100)
	}
	return fmt.Sprintf("Attempt %d (%s): %s · %s · %s", a.Number, s.try.Name(a), step, a.Changed(), report.Cost(a.Total))
}

func (s *attempts) follow() {
	defer close(s.stopped)
	tick, shown := time.NewTicker(attemptsEvery), map[int]string{}
	defer tick.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-tick.C:
		}
		for _, a := range s.try.Attempts() {
			if title := s.title(a); title != shown[a.Number] {
				shown[a.Number] = title
				send(s.feed, protocol.CallUpdate{ID: s.id(a), Title: title})
			}
		}
	}
}

// endAttempts closes the calls of the try that is being followed, if any.
func (t *thread) endAttempts() {
	s := t.attempts
	if s == nil {
		return
	}
	t.attempts = nil
	close(s.stop)
	<-s.stopped
	for _, a := range s.try.Attempts() {
		update, diff := protocol.CallUpdate{ID: s.id(a), Title: s.title(a), Status: protocol.Completed}, ""
		if a.Node == 0 || a.Problem != "" || a.Passed != nil && !*a.Passed {
			update.Status = protocol.Failed
		}
		if a.Node != 0 {
			diff = t.session.Project().Redact(s.try.Diff(a))
		}
		update.Content = markdownContent(paragraphs(fenced("", a.Trouble()), fenced("diff", diff), a.Answer))
		send(s.feed, update)
	}
}

package session

import (
	"context"
	"errors"
	"slices"
	"sync"

	"stet/session/event"
	"stet/session/input"
	"stet/store"
)

// steering holds the messages that wait for the turn's next step, oldest first.
type steering struct {
	mu      sync.Mutex
	waiting []input.Prompt
}

// Steer hands the model a message at its next step. What the turn ends without delivering stays for Unsteer.
func (s *Session) Steer(p input.Prompt) { s.steering.add(p) }

// Unsteer takes back the messages that have not been delivered.
func (s *Session) Unsteer() []input.Prompt { return s.steering.take() }

func (s *steering) add(p input.Prompt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, p)
}

// putBack puts messages before those that have come since they were taken.
func (s *steering) putBack(prompts ...input.Prompt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.Concat(prompts, s.waiting)
}

func (s *steering) take() []input.Prompt {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.waiting
	s.waiting = nil
	return taken
}

func (s *steering) list() []input.Prompt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.waiting)
}

// deliverSteering stores the waiting messages in order. One that cannot be sent goes back to the person with all behind
// it, since those may depend on it, and the turn goes on.
func (r *runner) deliverSteering(ctx context.Context) (steered bool, err error) {
	if r.inRun {
		return false, nil
	}
	waiting := r.env.steering.take()
	// After the model's answer, the person's commands are no reason for another step.
	if len(waiting) > 0 || r.branch.Head().Kind == store.KindResult {
		if err := r.calls.storeShellLines(true); err != nil {
			r.env.steering.putBack(waiting...)
			return false, err
		}
	}
	for i, prompt := range waiting {
		switch err := r.prompter.store(ctx, prompt, true); {
		case errors.As(err, new(badPromptError)):
			r.reporter.emit(event.SteeringRefused{Prompts: slices.Concat(waiting[i:], r.env.steering.take()), Err: err})
			return i > 0, nil
		case err != nil:
			r.env.steering.putBack(waiting[i:]...)
			return i > 0, err
		}
	}
	return len(waiting) > 0, nil
}

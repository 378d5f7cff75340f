package command

import (
	"context"

	"stet/internal/config"
	"stet/session/input"
)

func (q *Queue) planning() bool { return q.session.Status().Mode == config.ModePlan }

// PlanReady reports whether the last turn ended with a plan that waits for approval.
func (q *Queue) PlanReady() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.planReady
}

// ApprovePlan leaves plan mode and has the model carry out the plan that is ready, if there is one.
func (q *Queue) ApprovePlan() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.planReady {
		q.session.SetMode(q.session.Project().WorkMode())
		q.start(input.NewPrompt("The plan is approved. Carry it out.", ""))
	}
}

// NextMode goes on to the next mode. While anything runs it passes over yolo, since a call could start unconfined in
// the moment of passing through.
func (q *Queue) NextMode() {
	q.mu.Lock()
	defer q.mu.Unlock()
	next := q.session.Status().Mode.Next()
	if next == config.ModeYolo && len(q.cancels) > 0 {
		next = next.Next()
	}
	q.session.SetMode(next)
	q.planReady = false
}

// plan switches to plan mode, and sends any prompt that follows.
func plan(_ context.Context, c *Call) error {
	c.Session.SetMode(config.ModePlan)
	if c.Args == "" {
		c.Show(Note("Plan mode: the model reads and proposes, and changes nothing until you approve its plan."))
	} else {
		c.then = input.NewPrompt(c.Args, "")
	}
	return nil
}

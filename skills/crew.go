package skills

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	atOnce    = 6
	perReply  = 24
	leadLimit = 5 * time.Second // that the others wait for the first child's response
)

// Invocable finds a skill that the model may run, or says which there are.
func (s *Set) Invocable(name string) (Skill, error) {
	if skill, ok := s.Get(name); ok && !skill.UserOnly {
		return skill, nil
	}
	return Skill{}, fmt.Errorf("there is no skill %q.\n%s", name, s.Index())
}

// Briefing is what a sub-agent is told before its task.
func (s Skill) Briefing(task string) string {
	text := "You are a sub-agent. Do only the task below; nobody can answer questions. Your last reply is all that goes back."
	if s.ReadOnly {
		text += " You may only read."
	}
	if len(s.Tools) > 0 {
		text += " You may use only: " + strings.Join(s.Tools, ", ") + "."
	}
	// A body without a place for arguments would repeat the task after itself.
	if body := s.Prompt(task); !strings.HasSuffix(strings.TrimSpace(body), strings.TrimSpace(task)) {
		return text + "\n" + body
	}
	return text + "\n" + s.Prompt("")
}

// Crew runs the children of one reply. Its zero value is ready to use.
type Crew struct {
	mu      sync.Mutex
	started int
	seats   chan struct{}
	leads   map[string]chan struct{} // by model: closed once the first child's response has begun
}

// Run runs child when there is room. Where their shared prefix is not warm, the first child on a model goes alone
// until it calls began, so that the others read what it wrote instead of each paying for it.
func (c *Crew) Run(ctx context.Context, skill Skill, warm bool, child func(began func()) (string, error)) (string, error) {
	c.mu.Lock()
	if c.seats == nil {
		c.seats, c.leads = make(chan struct{}, atOnce), map[string]chan struct{}{}
	}
	c.started++
	tooMany, lead, began := c.started > perReply, c.leads[skill.Model], func() {}
	if !warm && lead == nil && !tooMany {
		own := make(chan struct{})
		c.leads[skill.Model], began = own, sync.OnceFunc(func() { close(own) })
	}
	c.mu.Unlock()
	defer began()
	if tooMany {
		return "", fmt.Errorf("one reply may start %d sub-agents; ask again for this one", perReply)
	}
	if !warm && lead != nil {
		select {
		case <-lead:
		case <-time.After(leadLimit):
		case <-ctx.Done():
		}
	}
	select {
	case c.seats <- struct{}{}:
		defer func() { <-c.seats }()
		return child(began)
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

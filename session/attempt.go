package session

import (
	"context"
	"errors"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/notice"
	"stet/store"
	"stet/tools"
)

// Attempt makes a Session one of a try's: it works on a branch of a session whose head another process holds, in a
// copy of the project.
type Attempt struct {
	From     store.ID
	Label    string // goes before the title of each of its prompts
	Briefing string
	// Allow is asked before each request, since the attempts share their limits and take turns to start.
	Allow func(context.Context) error
	// Rewrite may change a call's arguments before it runs. The history keeps them as the model wrote them.
	Rewrite func(args string) string
}

// enterAttempt leaves the session's head, and all that an interrupted process has left, to the process that holds it.
func (s *Session) enterAttempt(tree *store.Tree) error {
	tree.Detach(s.opts.Attempt.From)
	for _, problem := range s.workspace.Guidance().Problems {
		s.workspace.FirstReport(problem) // that process has told of it
	}
	c, err := s.enter(tree, "resume")
	if err == nil {
		c.main.keepAlive.stop()
	}
	return err
}

// attemptFact tells a model that it is an attempt, and on a branch that has been kept, that it is one no longer.
func (b *briefer) attemptFact(told map[string]string) notice.Fact {
	const topic = "attempt"
	switch {
	case b.env.opts.Attempt != nil:
		// The same words are said again in a later try, so the value names this one.
		return notice.Fact{Topic: topic, Value: b.env.opts.Attempt.From.String(), Text: b.env.opts.Attempt.Briefing}
	case told[topic] != "":
		return notice.Say(topic, "That attempt is over, and you work in the person's own files again. "+
			"Its jobs, its /tmp and what it installed or built did not come along.")
	}
	return notice.Fact{}
}

// Check runs the command that judges the session's work. The outcome is stored for the model to see, and what the
// command writes is not, since that is no part of the work.
func (s *Session) Check(ctx context.Context, command string) (out tools.Outcome, err error) {
	err = s.work(ctx, func(ctx context.Context, c *conversation) error {
		r := c.main
		if err := r.calls.closeOpen(); err != nil {
			return err
		}
		out = r.copy.Tools.Check(ctx, r.calls.caller(""), command)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		verdict := "passed"
		if out.Failed {
			verdict = "failed"
		}
		command = r.copy.Tools.Redact(plain.Valid(command))
		text := notice.Wrap("The person's check of this attempt has "+verdict+".") + "\n" + notice.Defuse("$ "+command+"\n"+out.Text)
		n := &store.Node{Kind: store.KindNotice, Midturn: true, Title: "check " + verdict + ": " + command, Spill: out.Effect.Spill}
		return r.append(n, &store.Body{Input: &llm.Input{Context: text}}, nil)
	})
	return out, err
}

// EndJobs ends the session's jobs, and stores what they have changed.
func (s *Session) EndJobs() error {
	return s.change(func(c *conversation) error {
		c.main.copy.Tools.StopJobs()
		return errors.Join(c.main.calls.closeOpen(), c.main.calls.storeJobChanges(true))
	})
}

package session

import (
	"context"
	"errors"
	"slices"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/session/history"
	"stet/session/jump"
	"stet/store"
	"stet/store/checkpoint"
)

// Jumps plans and makes moves of the head. Planning moves no file, and may be done beside any other operation.
type Jumps struct{ s *Session }

// Jumps gives the operations that move the head.
func (s *Session) Jumps() Jumps { return Jumps{s} }

// To plans a jump to the boundary at a node.
func (j Jumps) To(id store.ID) (jump.Plan, error) {
	return j.plan(func(p jump.Planner, _ *conversation) (jump.Plan, error) { return p.To(id) })
}

// Keep plans a jump to the end of an attempt.
func (j Jumps) Keep(id store.ID) (jump.Plan, error) {
	return j.plan(func(p jump.Planner, _ *conversation) (jump.Plan, error) { return p.Keep(id) })
}

// Before plans a jump to just before a prompt.
func (j Jumps) Before(prompt store.ID) (jump.Plan, error) {
	return j.plan(func(p jump.Planner, _ *conversation) (jump.Plan, error) { return p.Before(prompt) })
}

// Undo plans a jump to before the last prompt, or before a compaction that has followed its turn.
func (j Jumps) Undo() (jump.Plan, error) {
	return j.plan(func(p jump.Planner, _ *conversation) (jump.Plan, error) { return p.Undo() })
}

// Retry plans a jump to before the last prompt.
func (j Jumps) Retry() (jump.Plan, error) {
	return j.plan(func(p jump.Planner, _ *conversation) (jump.Plan, error) { return p.Retry() })
}

// Redo plans taking the last jump back, or else going forward by a turn.
func (j Jumps) Redo() (jump.Plan, error) {
	return j.plan(func(p jump.Planner, c *conversation) (jump.Plan, error) {
		if back := c.lastLeft(); back != 0 {
			return p.To(back)
		}
		return p.Forward()
	})
}

func (j Jumps) plan(choose func(jump.Planner, *conversation) (jump.Plan, error)) (jump.Plan, error) {
	// During a turn, its next result takes what jobs have changed.
	err := j.s.change(func(c *conversation) error { return c.main.calls.storeJobChanges(true) })
	if err != nil && !errors.Is(err, ErrBusy) {
		return jump.Plan{}, err
	}
	_, end, err := j.s.operations.begin(context.Background(), false)
	if err != nil {
		return jump.Plan{}, err
	}
	defer end()
	c := j.s.conversation()
	s, files := c.main.snapshot(), c.main.copy
	plan, err := choose(jump.Planner{
		Tree: c.tree, Head: s.branch.Head().ID, Root: files.Root, Checkpoints: files.Checkpoints, Jobs: files.Tools.Jobs(), Outlook: c.outlookAt,
	}, c)
	if err != nil || !plan.KeepsSettings {
		return plan, err
	}
	// Settings that come along make the branch there cold, if they are not the ones that it was sent with.
	then, err := c.tree.Body(frozenAt(c.tree, plan.To).ID)
	if err != nil {
		return plan, err
	}
	if was, now := then.Prefix.Settings, s.branch.Prefix.Settings; was.Model != now.Model || was.Effort != now.Effort && !now.AppendsEffort {
		plan.Outlook = s.terms(j.s.now()).Outlook(cache.Entry{}, plan.Outlook.Tokens)
	}
	return plan, nil
}

// Make moves the conversation, the files or both. Conflicts and optional steps need consent. Nothing is deleted: the
// person's version of each file that changes is kept on the branch that is left.
func (j Jumps) Make(plan jump.Plan, scope jump.Scope, consent checkpoint.Consent) (outcome jump.Outcome, err error) {
	err = j.s.change(func(c *conversation) error {
		if plan.Session != c.tree.ID || plan.From != c.main.head() {
			return ErrStalePlan
		}
		if err := c.main.calls.closeOpen(); err != nil {
			return err
		}
		left := c.main.branch
		outcome = jump.Outcome{Plan: plan, Scope: scope, Back: c.main.head()}
		if err := c.move(&outcome, consent); err != nil {
			return err
		}
		defer c.main.keepAlive.start()
		defer c.reporter.emit(event.Jumped{Outcome: outcome})
		if plan.Continues && scope != jump.FilesOnly {
			return c.moveBranchName(plan.From)
		}
		if !plan.KeepsSettings || scope == jump.FilesOnly {
			return nil
		}
		return j.bringSettings(c, left)
	})
	return outcome, err
}

// move restores the files and then moves the head. If that fails, the files go back.
func (c *conversation) move(outcome *jump.Outcome, consent checkpoint.Consent) (err error) {
	plan, pool := outcome.Plan, c.main.copy.Checkpoints
	if outcome.Scope != jump.ConversationOnly {
		plan.From = c.main.head()
		plan.Files.Tag = plan.Tag(c.tree.Last())
		if outcome.Restored, err = pool.Restore(plan.Files, consent); err != nil {
			return err
		}
	}
	if err := c.storeMarks(outcome); err != nil {
		return errors.Join(err, jump.RollBack(pool, outcome.Changes))
	}
	c.noteJump(outcome.Back, plan.To)
	return pool.Commit()
}

func (c *conversation) storeMarks(outcome *jump.Outcome) error {
	r := c.main
	add := func(mark *store.Node) error {
		return r.append(mark, &store.Body{State: store.State{Differ: jump.Paths(checkpoint.Files(mark.Changes))}}, nil)
	}
	marks := outcome.Marks(c.tree, r.copy.Checkpoints)
	if marks.Left != nil {
		if err := add(marks.Left); err != nil {
			return err
		}
		outcome.Back = r.head()
	}
	switch {
	case marks.Arrival != nil:
		return add(marks.Arrival)
	case outcome.Scope == jump.FilesOnly:
		return nil
	}
	return r.moveHead(outcome.Plan.To)
}

// bringSettings gives the branch the model, the effort and the pins of the one that was left.
func (j Jumps) bringSettings(c *conversation, left *history.Branch) error {
	r, resets := c.main, j.s.Resets()
	if model, effort := left.Prefix.Settings.Model, effortOf(left); model != r.branch.Prefix.Settings.Model || effort != effortOf(r.branch) {
		reset, err := resets.planner(c).settings(model, effort)
		if err == nil {
			reset.Confirmed = c.reporter.canAsk() // the jump has said what continuing costs
			err = resets.apply(c, reset)
		}
		if err != nil {
			return err
		}
	}
	if slices.Equal(left.Pins, r.branch.Pins) {
		return nil
	}
	return r.mark("pins kept: "+plain.Count(len(left.Pins), "pin"), store.State{Pins: &left.Pins})
}

// branchFrom moves the conversation to a node that the person names, leaving the files alone.
func (j Jumps) branchFrom(ref string) error {
	id, err := j.s.Tree().Find(ref)
	if err != nil {
		return err
	}
	plan, err := j.To(id)
	if err == nil {
		_, err = j.Make(plan, jump.ConversationOnly, checkpoint.Consent{})
	}
	return err
}

// noteJump remembers where a jump left from, unless it took the last one back.
func (c *conversation) noteJump(from, to store.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.redo) - 1; last >= 0 && c.redo[last] == to {
		c.redo = c.redo[:last]
	} else {
		c.redo = append(c.redo, from)
	}
}

// lastLeft is where the last jump left from, or 0.
func (c *conversation) lastLeft() store.ID {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.redo) == 0 {
		return 0
	}
	return c.redo[len(c.redo)-1]
}

func (c *conversation) forgetJumps() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.redo = nil
}

package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session/notice"
	"stet/store"
	"stet/store/checkpoint"
)

// Scope is what a jump moves.
type Scope int

// The scopes.
const (
	Both Scope = iota
	ConversationOnly
	FilesOnly
)

// Jump is a move of the head, worked out before it is made.
type Jump struct {
	From, To store.ID
	Prompt   string // the prompt that the jump goes back before, to be edited
	Files    checkpoint.Plan
	Outlook  cache.Outlook
	Cautions []string // what the person should know before the files move
	GitMoved bool     // git's HEAD is not where it was when the files changed

	commit string // where it was
	keeps  bool   // the model, the effort and the pins come along
}

// Default is the safe scope.
func (j Jump) Default() Scope {
	if j.GitMoved {
		return ConversationOnly
	}
	return Both
}

// Conflicts lists the steps that would overwrite someone else's work.
func (j Jump) Conflicts() []checkpoint.Step {
	return slices.DeleteFunc(slices.Clone(j.Files.Steps), func(s checkpoint.Step) bool { return s.Conflict == "" })
}

// PlanJump works out a jump to the boundary at a node.
func (s *Session) PlanJump(to store.ID) (Jump, error) {
	tree := s.Tree()
	if tree.Node(to).InRun {
		return Jump{}, fmt.Errorf("node %d is part of a sub-agent's run, which can be read but not continued", to)
	}
	j := Jump{From: tree.Head(), To: tree.Boundary(to)}
	j.Outlook = s.Outlook(j.To)
	up, down := tree.Legs(j.From, j.To)
	j.Files = s.Files.Plan(store.Changes(up), store.Changes(down))
	var skipped []string
	commit, commands := checkpoint.GitHead(s.Root).Commit, false
	j.commit = commit
	for _, n := range slices.Concat(up, down) {
		skipped = append(skipped, n.Skipped...)
		commands = commands || mayHaveRunCommands(n)
		if len(n.Changes) > 0 && n.Commit != commit {
			j.commit, j.GitMoved = n.Commit, len(j.Files.Steps) > 0
		}
	}
	caution := func(applies bool, text string) {
		if applies {
			j.Cautions = append(j.Cautions, text)
		}
	}
	for _, job := range s.Tools.Jobs() {
		caution(job.Running, fmt.Sprintf("Job %v is still running, and may change files: %s", job.ID, plain.Line(job.Command, 60)))
	}
	caution(j.GitMoved, "Git's HEAD has moved since these files changed, so by default they stay as they are.")
	caution(len(skipped) > 0, notice.List("Too large or ignored, so not restored", slices.Compact(slices.Sorted(slices.Values(skipped)))))
	if commands {
		off := s.Files.Off()
		caution(off != "", "What commands changed is not restored: "+off)
		caution(off == "", "What commands did to ignored files, or outside the project, is not restored.")
	}
	return j, nil
}

func mayHaveRunCommands(n *store.Node) bool {
	tool, _, _ := strings.Cut(n.Title, " ")
	return n.Kind == store.KindResult && (tool == "bash" || tool == "invoke_skill") || n.Kind == store.KindNotice && !n.Midturn
}

// PlanBefore works out a jump to just before a prompt.
func (s *Session) PlanBefore(prompt store.ID) (Jump, error) {
	body, err := s.Tree().Body(prompt)
	if err != nil {
		return Jump{}, err
	}
	j, err := s.PlanJump(s.Tree().Node(prompt).Parent)
	j.Prompt = body.Typed()
	return j, err
}

// PlanUndo works out a jump to before the last prompt, or before a compaction that has followed its turn.
func (s *Session) PlanUndo() (Jump, error) {
	last := s.Tree().Above(s.Tree().Head(), func(n *store.Node) bool { return n.Kind != store.KindMark })[0]
	if last.Kind != store.KindCompaction || last.Midturn {
		return s.PlanRetry()
	}
	j, err := s.PlanJump(last.Parent)
	j.keeps = true
	return j, err
}

// PlanRetry works out a jump to before the last prompt. A model, an effort or a pin chosen since then was no part of
// that turn, and is often the reason to try it again, so it comes along.
func (s *Session) PlanRetry() (Jump, error) {
	turn := s.Tree().Turn(s.Tree().Head())
	if turn == nil {
		return Jump{}, errors.New("there is no prompt to undo")
	}
	j, err := s.PlanBefore(turn[0].ID)
	if err != nil {
		return j, err
	}
	then, err := s.Tree().Body(frozenAt(s.Tree(), j.To).ID)
	if err != nil {
		return j, err
	}
	j.keeps = true
	v := s.current().look()
	if was, now := then.Prefix.Settings, v.branch.Prefix.Settings; was.Model != now.Model || was.Effort != now.Effort && !now.AppendsEffort {
		j.Outlook = s.termsOf(v).Outlook(cache.Entry{}, j.Outlook.Tokens)
	}
	return j, nil
}

// PlanRedo works out taking the last jump back, or else going forward by a turn.
func (s *Session) PlanRedo() (j Jump, err error) {
	err = s.do(func(r *runner) error {
		if len(s.redo) > 0 {
			j, err = s.PlanJump(s.redo[len(s.redo)-1])
			return err
		}
		prompt := r.tree.Follow(r.head(), func(n *store.Node) bool { return r.tree.Node(n.Parent).OpensTurn() && n.Parent != r.head() })
		if prompt == r.head() {
			return errors.New("there is nothing to redo")
		}
		j, err = s.PlanJump(r.tree.TurnEnd(prompt))
		return err
	})
	return j, err
}

func (s *Session) branchFrom(ref string) error {
	id, err := s.Tree().Find(ref)
	if err != nil {
		return err
	}
	j, err := s.PlanJump(id)
	if err == nil {
		_, err = s.Jump(j, ConversationOnly, false)
	}
	return err
}

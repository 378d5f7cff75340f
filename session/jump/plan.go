// Package jump works out moves of a session's head, and what they do to the files.
package jump

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session/input"
	"stet/session/notice"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tools"
	"stet/tools/toolinfo"
)

// Scope is what a jump moves.
type Scope int

// The scopes.
const (
	Both Scope = iota
	ConversationOnly
	FilesOnly
)

// Plan is a move of the head, worked out before it is made.
type Plan struct {
	Session     string
	From, To    store.ID
	Destination string      // where it leads, in the person's own words
	Input       input.Input // the prompt or shell line that it goes back before, or nil
	Files       checkpoint.Plan
	Outlook     cache.Outlook
	Cautions    []string // what the person should know before the files move
	GitMoved    bool     // git's HEAD is not where it was when the files changed
	JobsRunning bool     // and may change the files again before the jump is made
	// KeepsSettings brings the model, the effort and the pins along. Those chosen since a prompt were no part of its
	// turn, and are often the reason to try it again.
	KeepsSettings bool
	// Continues is set where the conversation goes on to an attempt, so that its branch's name moves along.
	Continues bool
	// Leaves is set if the model has worked on the branch that is left, and so may have learnt something there.
	Leaves bool

	then gitHeads // when the files changed
}

// Default is the safe scope: the files move only if all of them can.
func (p Plan) Default() Scope {
	if p.GitMoved || p.Files.Partial() {
		return ConversationOnly
	}
	return Both
}

// Conflicts lists the steps that would overwrite someone else's work.
func (p Plan) Conflicts() []checkpoint.Step {
	return slices.DeleteFunc(slices.Clone(p.Files.Steps), func(s checkpoint.Step) bool { return s.Conflict == "" || s.Blocked })
}

// Planner plans jumps from one head. It changes nothing.
type Planner struct {
	Tree        *store.Tree
	Head        store.ID
	Root        string
	Checkpoints *checkpoint.Pool
	Jobs        []tools.Job
	Outlook     func(store.ID) cache.Outlook
}

// To plans a jump to the boundary at a node.
func (pl Planner) To(id store.ID) (Plan, error) { return pl.to(id, false) }

// Keep plans a jump to the end of an attempt. Its work is new, so it is merged whatever has been committed meanwhile.
func (pl Planner) Keep(id store.ID) (Plan, error) { return pl.to(id, true) }

func (pl Planner) to(id store.ID, keep bool) (Plan, error) {
	switch n := pl.Tree.Node(id); {
	case n == nil:
		return Plan{}, &store.NoNodeError{Session: pl.Tree.ID, Ref: id.String()}
	case n.InRun:
		return Plan{}, fmt.Errorf("node %d is part of a sub-agent's run, which can be read but not continued", id)
	}
	p := Plan{Session: pl.Tree.ID, From: pl.Head, To: pl.Tree.Boundary(id)}
	p.Destination, p.Outlook = pl.destination(p.To), pl.Outlook(p.To)
	up, down := pl.Tree.Legs(p.From, p.To)
	p.Files = pl.Checkpoints.Plan(store.Changes(up), store.Changes(down))
	passed := slices.Concat(up, down)
	var moved bool
	p.then, moved = pl.gitThen(p, up, down)
	p.Continues = keep && len(up) == 0
	p.Leaves = slices.ContainsFunc(up, func(n *store.Node) bool { return n.Kind == store.KindReply })
	p.GitMoved = moved && !p.Continues
	p.JobsRunning = slices.ContainsFunc(pl.Jobs, func(j tools.Job) bool { return j.Running })
	p.Cautions = pl.cautions(passed, p)
	return p, nil
}

func (pl Planner) destination(id store.ID) string {
	switch turn := pl.Tree.Turn(id); {
	case turn == nil:
		return "to the start"
	case pl.Tree.Node(id).Kind == store.KindResult:
		return "to just after " + quoted(pl.Tree.Node(id))
	default:
		return "to the end of " + quoted(turn[0])
	}
}

func quoted(n *store.Node) string { return "“" + plain.Line(n.Title, 30) + "”" }

func (pl Planner) cautions(passed []*store.Node, p Plan) (cautions []string) {
	for _, job := range pl.Jobs {
		if job.Running {
			cautions = append(cautions, fmt.Sprintf("Job %v is still running, and may change files: %s", job.ID, plain.Line(job.Command, 60)))
		}
	}
	if p.Files.Partial() {
		cautions = append(cautions, "Some files cannot simply be put back, and a partial restore may leave the project inconsistent.")
	}
	if p.GitMoved {
		cautions = append(cautions, "Git's HEAD has moved since these files changed, so by default they stay as they are.")
	}
	if stays := p.Files.Stays; len(stays) > 0 {
		cautions = append(cautions, "Git's "+plain.Line(strings.Join(stays, "; "), 300)+", since that may be your own doing.")
	}
	var skipped []string
	for _, n := range passed {
		skipped = append(skipped, n.Skipped...)
	}
	if len(skipped) > 0 {
		cautions = append(cautions, notice.List("Not saved, so not restored", slices.Compact(slices.Sorted(slices.Values(skipped)))))
	}
	if !slices.ContainsFunc(passed, mayHaveRunCommands) {
		return cautions
	}
	if p.Continues {
		return append(cautions, "What the attempt installed or built does not come along.")
	}
	return append(cautions, "What commands did to build output and dependency folders, or outside the project, is not restored.")
}

func mayHaveRunCommands(n *store.Node) bool {
	return toolinfo.Of(n.Tool).MayRunCommands || n.Kind == store.KindNotice && !n.Midturn
}

// Before plans a jump to just before a prompt.
func (pl Planner) Before(prompt store.ID) (Plan, error) {
	n := pl.Tree.Node(prompt)
	if n == nil || !n.OpensTurn() {
		return Plan{}, fmt.Errorf("node %d is not a prompt", prompt)
	}
	body, err := pl.Tree.Body(prompt)
	if err != nil {
		return Plan{}, err
	}
	p, err := pl.To(n.Parent)
	p.Input, p.Destination = input.Stored(body), "back before "+quoted(n)
	return p, err
}

// Undo plans a jump to before the last prompt, or before a compaction that has followed its turn.
func (pl Planner) Undo() (Plan, error) {
	last := pl.Tree.Above(pl.Head, func(n *store.Node) bool { return n.Kind != store.KindMark })[0]
	if last.Kind != store.KindCompaction || last.Midturn {
		return pl.Retry()
	}
	p, err := pl.To(last.Parent)
	p.KeepsSettings = true
	return p, err
}

// Retry plans a jump to before the last prompt.
func (pl Planner) Retry() (Plan, error) {
	turn := pl.Tree.Turn(pl.Head)
	if turn == nil {
		return Plan{}, errors.New("there is no prompt to undo")
	}
	p, err := pl.Before(turn[0].ID)
	p.KeepsSettings = true
	return p, err
}

// Forward plans a jump to the end of the next turn, along the newest branch.
func (pl Planner) Forward() (Plan, error) {
	from := pl.Tree.Above(pl.Head, func(n *store.Node) bool { return !pl.Tree.Stub(n) })[0].ID
	prompt := pl.Tree.Follow(from, func(n *store.Node) bool {
		return pl.Tree.Stub(n) || pl.Tree.Node(n.Parent).OpensTurn() && n.Parent != from
	})
	if prompt == from {
		return Plan{}, pl.nothingToRedo()
	}
	return pl.To(pl.Tree.TurnEnd(prompt))
}

func (pl Planner) nothingToRedo() error {
	forks := func(n *store.Node) bool { return len(pl.Tree.Children(n.ID)) > 1 }
	if slices.ContainsFunc(pl.Tree.Lineage(pl.Head), forks) {
		return errors.New("there is nothing to redo; /tree has the branches that you left, each with its files as they were")
	}
	return errors.New("there is nothing to redo")
}

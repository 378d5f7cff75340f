// Package try makes several attempts at one prompt, side by side, as branches from the head.
//
// Each attempt is a stet of its own, which opens the same session in a copy of the project. So its tools, sandbox,
// checkpoints and servers work as any stet's do, and what it stores is an ordinary branch. This package is both ends:
// the Try in the person's stet, and Work in each attempt's.
package try

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"stet/internal/config"
	"stet/internal/llm/cache"
	"stet/session"
	"stet/session/input"
	"stet/session/try/filecopy"
	"stet/store"
	"stet/store/checkpoint"
)

// State is how far an attempt has come.
type State int

// The states, in order.
const (
	Working  State = iota
	Checking       // it has answered, and takes no more messages
	Ended
)

// Attempt is one attempt at one moment. Its texts are not yet safe to print.
type Attempt struct {
	Number   int // from 1
	Model    string
	Approach string
	State    State
	Step     string
	Asking   bool     // it waits for the person
	Node     store.ID // the end of its branch, or 0 before it has one
	Size     checkpoint.Size
	Total    cache.Total
	Took     time.Duration // once it has ended
	Outcome
}

// Try is a set of attempts. It is safe for concurrent use, and only Run and the methods that give diffs do any I/O.
type Try struct {
	Request
	Tree *store.Tree

	session  *session.Session
	openings []session.Opening // of each attempt

	mu        sync.Mutex
	from      store.ID
	attempts  []Attempt
	processes []*process
	warned    map[string]bool
}

// New checks a request's models. It starts nothing.
func New(s *session.Session, r Request) (*Try, error) {
	t := &Try{Request: r, Tree: s.Tree(), session: s, warned: map[string]bool{}}
	for i := range r.Count {
		model := ""
		if len(r.Models) > 0 {
			model = r.Models[i%len(r.Models)]
		}
		opening, err := s.Opening(model)
		if err != nil {
			return nil, err
		}
		t.openings = append(t.openings, opening)
		t.attempts = append(t.attempts, Attempt{Number: i + 1, Model: opening.Model, Approach: r.approach(i).name, Step: "copying the project"})
		t.processes = append(t.processes, newProcess(t, i))
	}
	return t, nil
}

// Attempts gives them all as they stand.
func (t *Try) Attempts() []Attempt {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.attempts)
}

func (t *Try) attempt(i int) Attempt { return t.Attempts()[i] }

func (t *Try) update(i int, change func(*Attempt)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.attempts[i])
}

// Steer hands a message to the attempt of that number at its next step, or for 0 to all. It reports whether any of
// them is still at work.
func (t *Try) Steer(number int, p input.Prompt) (taken bool) {
	for i, a := range t.Attempts() {
		if (number == 0 || number == a.Number) && a.State == Working && t.processes[i].steer(p) {
			taken = true
		}
	}
	return taken
}

// Stop ends the attempt of that number. What it has done stays on its branch.
func (t *Try) Stop(number int) { t.processes[number-1].stop() }

// Run makes the attempts, and returns once all have ended and their copies are gone. It gives what they spent.
func (t *Try) Run(ctx context.Context) (cache.Total, error) {
	defer t.endAll()
	return t.session.FanOut(ctx, func(ctx context.Context, f session.Fanout) error {
		t.mu.Lock()
		t.from = f.Head
		t.mu.Unlock()
		copies, err := filecopy.Make(ctx, filecopy.Options{
			// Beside stet's data, since all within that is kept from the tools.
			Base: config.DataDir() + "-copies", Count: t.Count, Home: filepath.Join(f.Place.Store.Dir, "home"),
			Folders: filecopy.WithRepositories(append([]string{f.Place.Root}, f.Place.ExtraDirs...)...), Progress: t.copied,
		})
		if err != nil {
			return fmt.Errorf("no attempt was started: %w", err)
		}
		defer copies.Close()
		if t.shareModel(t.session.Status().Model.Ref()) {
			t.doing("waiting for the cache")
			_ = f.Rewarm(ctx) // the attempts meet whatever is wrong too, and say it
		}
		var running sync.WaitGroup
		for i, p := range t.processes {
			running.Go(func() { p.run(ctx, f, copies.Copies[i]) })
		}
		running.Wait()
		return ctx.Err()
	})
}

// shareModel reports whether several attempts are on a model.
func (t *Try) shareModel(model string) bool {
	return len(slices.DeleteFunc(slices.Clone(t.openings), func(o session.Opening) bool { return o.Model != model })) > 1
}

func (t *Try) copied(files int) { t.doing(fmt.Sprintf("copying the project: %d files so far", files)) }

func (t *Try) doing(step string) {
	for i := range t.Count {
		t.update(i, func(a *Attempt) { a.Step = step })
	}
}

// endAll closes the attempts that never started.
func (t *Try) endAll() {
	for i, p := range t.processes {
		p.stop()
		t.update(i, func(a *Attempt) {
			if a.State != Ended {
				a.State, a.Outcome = Ended, Outcome{Problem: "it never started"}
			}
		})
	}
}

// firstWarning is true only the first time that it is given a text, which every attempt may have.
func (t *Try) firstWarning(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	first := !t.warned[text]
	t.warned[text] = true
	return first
}

// Nodes lists what an attempt has stored.
func (t *Try) Nodes(a Attempt) []*store.Node {
	t.mu.Lock()
	from := t.from
	t.mu.Unlock()
	if a.Node == 0 {
		return nil
	}
	_, own := t.Tree.Legs(from, a.Node)
	return own
}

// Diff shows an attempt's work.
func (t *Try) Diff(a Attempt) string {
	return t.session.Project().Diff(checkpoint.Work(store.Changes(t.Nodes(a))))
}

// DiffBetween shows how the second attempt's files differ from the first's.
func (t *Try) DiffBetween(a, b Attempt) string {
	there := append(checkpoint.Reverse(store.Changes(t.Nodes(a))), store.Changes(t.Nodes(b))...)
	return t.session.Project().Diff(checkpoint.Work(there))
}

// Best is the passing attempt with the smallest diff, and the first of equals.
func (t *Try) Best() (best Attempt, ok bool) {
	passing := slices.DeleteFunc(t.Attempts(), func(a Attempt) bool { return a.Passed == nil || !*a.Passed })
	if len(passing) == 0 {
		return best, false
	}
	return slices.MinFunc(passing, func(a, b Attempt) int {
		return cmp.Or(a.Size.Added+a.Size.Removed-b.Size.Added-b.Size.Removed, a.Size.Files-b.Size.Files)
	}), true
}

// Failure says why a script has nothing to go on with: no attempt has passed, or without a check none has finished.
func (t *Try) Failure() error {
	attempts := t.Attempts()
	if slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Problem == "" && (a.Passed == nil || *a.Passed) }) {
		return nil
	}
	if i := slices.IndexFunc(attempts, func(a Attempt) bool { return a.AtLimit }); i >= 0 {
		return session.LimitError("no attempt was kept: " + attempts[i].Problem)
	}
	if !slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Problem == "" }) {
		return errors.New("no attempt has finished: " + attempts[0].Problem)
	}
	return errors.New("no attempt has passed the check, so none was kept")
}

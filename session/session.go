// Package session runs the turn loop over one branch of a session's tree. Operations go in as calls and events come
// out through a Client. It knows no wire and no screen.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/session/history"
	"stet/session/notice"
	"stet/session/workspace"
	"stet/store"
	"stet/tools"
)

// Client is whoever listens and answers: the screen, print mode or a test.
type Client struct {
	Emit    func(Event)
	Approve func(ctx context.Context, run store.ID, a tools.Approval) tools.Answer // nil refuses
	GoOn    func(ctx context.Context, spent float64) bool                          // asked as a turn gets dear; nil goes on
}

// Options are the choices made on the command line.
type Options struct {
	Model, Effort string // win over a resumed session's, as a declared reset
	From          string // a node to branch after, leaving the files alone
	Mode          config.Mode
	MaxCost       float64 // for each turn; 0 is no limit
	MaxSteps      int
	Connect       func(ref string) (llm.Provider, llm.Model, error)
	// The clock, for those that replay work; nil is the real one. After must not call do before it has returned.
	Now   func() time.Time
	After func(wait time.Duration, do func()) (stop func() bool)
}

// Session is a conversation in a workspace. Operations that change it run one at a time; the rest may be called
// from any goroutine at any time.
type Session struct {
	*workspace.Workspace
	opts   Options
	client Client

	busy     sync.Mutex    // held by the operation under way
	asking   chan struct{} // one question to the person at a time
	changing chan struct{} // one change to the files at a time, so that the record has their true order
	renewals sync.WaitGroup
	life     context.Context
	end      context.CancelFunc
	redo     []store.ID // where jumps have left from, since the last prompt

	mu       sync.Mutex // guards what follows, and each runner's survey and keeper
	main     *runner
	models   map[string]connection
	steering []Prompt
	tally    tally
}

// ErrBusy is returned by an operation that cannot run beside the one under way.
var ErrBusy = errors.New("stet is working; press Esc to interrupt it first")

// Open resumes tree, or starts a new session if that is nil.
func Open(w *workspace.Workspace, tree *store.Tree, opts Options, client Client) (*Session, error) {
	s := &Session{
		Workspace: w, opts: opts, client: client, models: map[string]connection{},
		asking: make(chan struct{}, 1), changing: make(chan struct{}, 1),
	}
	s.life, s.end = context.WithCancel(context.Background())
	if s.opts.Now == nil {
		s.opts.Now = time.Now
	}
	if s.opts.After == nil {
		s.opts.After = func(wait time.Duration, do func()) func() bool { return time.AfterFunc(wait, do).Stop }
	}
	if opts.Mode != "" {
		w.Policy.SetMode(opts.Mode)
	}
	s.recoverFiles()
	var err error
	if tree == nil {
		err = s.begin(opts.Model, cmp.Or(opts.Effort, w.Config.Effort), opts.Effort != "")
	} else if err = s.resume(tree); err == nil {
		err = s.adopt(opts)
	}
	if err == nil && opts.MaxCost > 0 && s.Status().Model.Prices == nil {
		err = fmt.Errorf("--max-cost needs prices for %s; give them in config.toml, or use --max-steps", s.Status().Model.Ref())
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// begin makes a new session current.
func (s *Session) begin(model, effort string, insist bool) error {
	settings, err := s.settings(model, effort, insist)
	if err != nil {
		return err
	}
	settings.LongCache = s.Config.LongCache
	prefix := s.freeze(settings)
	root := &store.Node{Kind: store.KindStart, Time: s.now(), Base: true, Model: settings.Model, Size: history.PrefixSize(prefix)}
	return s.enter(s.Store.New(root, &store.Body{Prefix: prefix}))
}

// resume makes a stored session current.
func (s *Session) resume(tree *store.Tree) error {
	shared, err := tree.Claim()
	if err != nil {
		return err
	}
	if shared {
		s.emit(Warned("Another stet has this session open, so this one continues on a branch of its own."))
	}
	if err := s.enter(tree); err != nil {
		tree.Close()
		return err
	}
	// History may tighten the mode, but never loosen it.
	if stored, err := config.ParseMode(s.main.branch.Told[notice.TopicMode]); err == nil && s.opts.Mode == "" && stricter(stored, s.Policy.Mode()) {
		s.Policy.SetMode(stored)
	}
	return s.main.settle()
}

func stricter(a, b config.Mode) bool {
	return a == config.ModePlan || a == config.ModeAsk && b != config.ModePlan
}

// adopt applies the command line to a resumed session.
func (s *Session) adopt(opts Options) error {
	if opts.From != "" {
		if err := s.branchFrom(opts.From); err != nil {
			return err
		}
	}
	if opts.Model == "" && opts.Effort == "" {
		return nil
	}
	reset, err := s.PlanSettings(opts.Model, opts.Effort)
	if err != nil {
		return err
	}
	return s.Apply(reset)
}

func (s *Session) enter(tree *store.Tree) error {
	r := &runner{s: s, tree: tree}
	if err := r.load(tree.Head()); err != nil {
		return err
	}
	s.mu.Lock()
	old := s.main
	s.main, s.tally, s.redo = r, tallyOf(tree), nil
	s.mu.Unlock()
	if old != nil {
		old.stopKeeping()
		old.tree.Close()
	}
	r.keepWarm()
	return nil
}

// Close ends the keep-alives and gives up the head. The workspace stays open.
func (s *Session) Close() {
	if r := s.current(); r != nil {
		r.stopKeeping()
		defer r.tree.Close()
	}
	// A renewal in flight is already billed, so it gets a moment to reach the ledger.
	grace := time.AfterFunc(time.Second, s.end)
	s.renewals.Wait()
	grace.Stop()
	s.end()
}

// New leaves this conversation for an empty one with the same model.
func (s *Session) New() error {
	return s.do(func(r *runner) error {
		return s.begin(r.branch.Prefix.Settings.Model, r.effort(), false)
	})
}

// Resume leaves this conversation for a stored one of the same folder.
func (s *Session) Resume(ref string) error {
	return s.do(func(r *runner) error {
		tree, err := s.Store.Load(ref)
		switch {
		case err != nil:
			return err
		case tree.ID == r.tree.ID:
			return nil
		case tree.Project().Dir != s.Store.Dir:
			return fmt.Errorf("session %s belongs to %s; open it with `stet --resume %[1]s`", tree.ID, tree.Folder)
		}
		return s.resume(tree)
	})
}

// Fork copies this branch into a session of its own, and continues there.
func (s *Session) Fork() error {
	return s.do(func(r *runner) error {
		if !r.tree.Saved() {
			return errors.New("there is nothing to fork yet")
		}
		id, err := r.tree.Fork(r.head())
		if err != nil {
			return err
		}
		tree, err := s.Store.Open(id)
		if err != nil {
			return err
		}
		return s.resume(tree)
	})
}

// Tree is the current session's tree.
func (s *Session) Tree() *store.Tree { return s.current().tree }

// do runs an operation that changes the session.
func (s *Session) do(op func(*runner) error) error {
	if !s.busy.TryLock() {
		return ErrBusy
	}
	defer s.busy.Unlock()
	return op(s.current())
}

func (s *Session) current() *runner {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.main
}

// now has no monotonic reading, which would stand still while a laptop sleeps.
func (s *Session) now() time.Time { return s.opts.Now().Round(0) }

func (s *Session) emit(e Event) {
	if s.client.Emit != nil {
		s.client.Emit(e)
	}
}

// hold takes a turn at a gate, unless ctx ends first.
func hold(ctx context.Context, gate chan struct{}, do func()) error {
	select {
	case gate <- struct{}{}:
		defer func() { <-gate }()
		do()
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

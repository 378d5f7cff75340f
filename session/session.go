// Package session is the engine: it runs the turn loop over one branch of a session's tree. Operations go in as calls,
// and events and questions come out through a Client. It knows no wire and no screen.
package session

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/session/event"
	"stet/session/jump"
	"stet/session/question"
	"stet/session/workspace"
	"stet/store"
)

// Options say where a session works, and carry the choices made on the command line.
type Options struct {
	Place         workspace.Place
	Resume        *store.Tree // nil starts a new session
	From          string      // a node to branch after, leaving the files alone
	Model, Effort string      // win over a resumed session's, as a declared reset
	Mode          config.Mode
	MaxCost       float64 // for each turn; 0 is no limit
	MaxSteps      int
	Instructions  string   // beside those of the files
	Attempt       *Attempt // nil, except in the process of one of a try's attempts
	Warnings      []string // from start-up, to be told first

	Connect    func(ref string) (llm.Provider, llm.Model, error)
	ListModels func(provider string) []llm.Model     // those that could be used; may be nil
	Searcher   func(llm.Model) (llm.Searcher, error) // may be nil
	// The clock, for those that replay work; nil is the real one. After must not call do before it has returned.
	Now   func() time.Time
	After func(wait time.Duration, do func()) (stop func() bool)
}

// Session is a conversation with a workspace of its own, so a process may hold any number of them. Every method may
// be called from any goroutine. Those that change the conversation run one at a time, and otherwise give ErrBusy.
type Session struct {
	*environment
	closing sync.Once

	mu      sync.Mutex
	current *conversation
}

// environment is what all the runners of a Session share. Its fields are set once, and are safe for concurrent use.
type environment struct {
	opts       Options
	workspace  *workspace.Workspace
	models     *models
	reporter   reporter // of no session; each branch has a copy that names its own
	operations operations
	steering   steering
	shellLines shellLines
	runs       liveRuns
	renewals   *renewals
}

// now has no monotonic reading, which would stand still while a laptop sleeps.
func (e *environment) now() time.Time { return e.opts.Now().Round(0) }

// Open starts or resumes a session.
func Open(opts Options, client Client) (*Session, error) {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.After == nil {
		opts.After = func(wait time.Duration, do func()) func() bool { return time.AfterFunc(wait, do).Stop }
	}
	w, err := workspace.Open(opts.Place)
	if err != nil {
		return nil, err
	}
	w.Policy.SetMode(cmp.Or(opts.Mode, w.Policy.Mode()))
	env := &environment{opts: opts, workspace: w, models: newModels(opts.Connect), renewals: newRenewals()}
	env.reporter = reporter{client: client, now: env.now, asking: newGate()}
	s := &Session{environment: env}
	recovered := jump.Recover(w.Copy.Checkpoints, w.Store)
	err = s.enterFirst()
	s.tell(append(opts.Warnings, recovered))
	if err == nil {
		err = s.applyOptions()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.welcome()
	return s, nil
}

// welcome says what was found in other agents' files, if the person has not been told and somebody listens.
func (s *Session) welcome() {
	if s.reporter.client.Emit == nil {
		return
	}
	if text := s.workspace.Welcome(); text != "" {
		s.conversation().reporter.emit(event.Noted(text))
	}
}

func (s *Session) enterFirst() error {
	if s.opts.Attempt != nil {
		return s.enterAttempt(s.opts.Resume)
	}
	if s.opts.Resume != nil && !s.opts.Resume.Saved() {
		return s.enterUnsaved(s.opts.Resume, "startup")
	}
	if s.opts.Resume != nil {
		return s.enterStored(s.opts.Resume, "resume")
	}
	return s.enterNew(s.opts.Model, cmp.Or(s.opts.Effort, s.workspace.Config.Effort), s.opts.Effort != "", "startup")
}

// tell gives the warnings of start-up even if no session could be entered, since they may be the reason.
func (s *Session) tell(warnings []string) {
	to := s.reporter
	if c := s.conversation(); c != nil {
		to = c.reporter
	}
	for _, warning := range warnings {
		if warning != "" {
			to.warn(warning)
		}
	}
}

// applyOptions moves a resumed session to the node, the model and the effort that the command line names.
func (s *Session) applyOptions() error {
	if s.opts.Resume != nil && s.opts.From != "" {
		if err := s.Jumps().branchFrom(s.opts.From); err != nil {
			return err
		}
	}
	if s.opts.Resume != nil && s.opts.Model+s.opts.Effort != "" {
		reset, err := s.Resets().ForSettings(s.opts.Model, s.opts.Effort)
		if err == nil {
			err = s.Resets().Apply(reset)
		}
		if err != nil {
			return err
		}
	}
	if model := s.Status().Model; s.opts.MaxCost > 0 && model.Prices == nil {
		return unpriced(model)
	}
	return nil
}

func unpriced(model llm.Model) error {
	if model.OnPlan {
		return fmt.Errorf("--max-cost has nothing to count, since your plan pays for %s; use --max-steps", model.Ref())
	}
	return fmt.Errorf("--max-cost needs prices for %s; give them in config.toml, or use --max-steps", model.Ref())
}

// Close interrupts whatever is under way and waits until that is stored. Then it ends the keep-alives and every process
// that the session started, and gives up its head. It must not be called from one of the Client's functions.
func (s *Session) Close() {
	s.closing.Do(func() {
		s.operations.close()
		if c := s.conversation(); c != nil {
			c.main.keepAlive.stop()
			c.main.hooks.session.end(map[bool]string{true: "prompt_input_exit", false: "other"}[s.reporter.canAsk()])
			defer c.release()
		}
		s.renewals.close()
		s.workspace.Close()
		s.reporter.emit(event.Closed{})
	})
}

// Tree is the current session's tree.
func (s *Session) Tree() *store.Tree { return s.conversation().tree }

// SetMode holds from the next call on.
func (s *Session) SetMode(mode config.Mode) {
	if mode != s.workspace.Policy.Mode() {
		s.workspace.Policy.SetMode(mode)
		s.conversation().reporter.emit(event.ModeChanged{Mode: mode})
	}
}

// Ask puts a question to the person, in turn with the engine's own. asked is false if there is nobody to ask.
func (s *Session) Ask(ctx context.Context, q question.Question) (answer question.Answer, asked bool) {
	return s.conversation().reporter.ask(ctx, q), s.reporter.canAsk()
}

func (s *Session) conversation() *conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// work runs an operation that changes the conversation and can be interrupted.
func (s *Session) work(ctx context.Context, op func(context.Context, *conversation) error) error {
	ctx, end, err := s.operations.begin(ctx, true)
	if err != nil {
		return err
	}
	defer end()
	return op(ctx, s.conversation())
}

// change runs a short operation that changes the conversation.
func (s *Session) change(op func(*conversation) error) error {
	return s.work(context.Background(), func(_ context.Context, c *conversation) error { return op(c) })
}

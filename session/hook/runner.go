// Package hook runs the person's hooks, which speak Claude Code's protocol: JSON on standard input, and an exit status
// or JSON in reply.
package hook

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config/claude"
	"stet/internal/text/plain"
	"stet/store"
	"stet/tools/permit"
	"stet/tools/shell"
)

const (
	// maxTimeouts in a row take a hook out of the session, which would otherwise wait for it at every step.
	maxTimeouts = 3
	maxAsync    = 32
	// lastMoment is how long hooks may hold up the end of a session.
	lastMoment = 1500 * time.Millisecond
)

// Options set up a Runner.
type Options struct {
	Hooks   []claude.Hook
	Root    string
	Env     []string        // NAME=value, beside stet's own environment
	KeyVars func() []string // variables that hooks do not get; may be nil
	// Matches reports whether a call is one that a hook's "if" is about.
	Matches func(rule string, a permit.Action) bool
}

// Runner starts nothing until a hook is due. It is safe for concurrent use.
type Runner struct {
	opts       Options
	byEvent    map[claude.Event][]*entry
	supervisor shell.Supervisor
	lifetime   context.Context // ends with Close
	end        context.CancelFunc
	async      sync.WaitGroup
	asyncNow   atomic.Int32
	exported   atomic.Pointer[[]string] // by SessionStart hooks

	mu      sync.Mutex
	dir     string              // for transcripts and CLAUDE_ENV_FILE; made on first use
	written map[string]store.ID // the last node of each transcript, by its path
}

// entry is a hook with how it has fared.
type entry struct {
	claude.Hook
	matcher  func() claude.Matcher
	timeouts atomic.Int32 // in a row
	told     sync.Map     // what the person has heard of it
}

// New does no I/O.
func New(opts Options) *Runner {
	r := &Runner{opts: opts, byEvent: map[claude.Event][]*entry{}, written: map[string]store.ID{}}
	r.lifetime, r.end = context.WithCancel(context.Background())
	for _, hook := range opts.Hooks {
		r.byEvent[hook.Event] = append(r.byEvent[hook.Event], &entry{Hook: hook, matcher: sync.OnceValue(func() claude.Matcher {
			matcher, _ := claude.ParseMatcher(hook.Matcher) // it was checked when it was read
			return matcher
		})})
	}
	return r
}

// Close gives the hooks in the background a moment to finish, and ends every process that hooks have started.
func (r *Runner) Close() {
	impatient := time.AfterFunc(lastMoment, r.end)
	r.async.Wait()
	impatient.Stop()
	r.end()
	r.supervisor.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dir != "" {
		_ = os.RemoveAll(r.dir)
	}
}

// Has reports whether there is a hook for any of the events.
func (r *Runner) Has(events ...claude.Event) bool {
	return slices.ContainsFunc(events, func(event claude.Event) bool { return len(r.byEvent[event]) > 0 })
}

// Env is what settings and hooks add to the environment of commands.
func (r *Runner) Env() []string {
	if exported := r.exported.Load(); exported != nil {
		return slices.Concat(r.opts.Env, *exported)
	}
	return r.opts.Env
}

// file names a file that lasts until Close.
func (r *Runner) file(name string) (path string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dir == "" {
		r.dir, err = os.MkdirTemp("", "stet-hooks-")
	}
	return filepath.Join(r.dir, name), err
}

// Listener hears what hooks have to say apart from their Result, also after Run has returned.
type Listener struct {
	Warn    func(string) // the person, of a problem
	Note    func(string) // the person, of a hook's message
	Context func(string) // the model, of what a hook in the background adds
}

// Due is the hooks for one moment.
type Due struct {
	runner  *Runner
	entries []*entry
}

// Due finds the hooks that match. Of those that are written alike, only the first counts.
func (r *Runner) Due(in Input) Due {
	due := Due{runner: r}
	for _, e := range r.byEvent[in.Event] {
		if e.timeouts.Load() < maxTimeouts && r.matches(e, in) && !slices.ContainsFunc(due.entries, e.sameCommand) {
			due.entries = append(due.entries, e)
		}
	}
	return due
}

func (r *Runner) matches(e *entry, in Input) bool {
	if name, others := in.subject(); name != "" && !e.matcher()(name, others...) {
		return false
	}
	return e.If == "" || in.Call != nil && r.opts.Matches(e.If, in.Call.Action)
}

func (e *entry) sameCommand(other *entry) bool {
	return e.expand(e.Command, "") == other.expand(other.Command, "") && slices.Equal(e.Args, other.Args) &&
		(e.Plugin == nil) == (other.Plugin == nil) && (e.Plugin == nil || e.Plugin.Root == other.Plugin.Root)
}

// Empty reports whether there is nothing to run.
func (d Due) Empty() bool { return len(d.entries) == 0 }

// Waited reports whether Run waits for any of the hooks.
func (d Due) Waited() bool {
	return slices.ContainsFunc(d.entries, func(e *entry) bool { return !e.Async })
}

// Run runs the hooks side by side, and joins their answers in the order of the files.
func (d Due) Run(ctx context.Context, in Input, to Listener) (result Result) {
	r := d.runner
	stdin, err := json.Marshal(in, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		to.Warn("The " + string(in.Event) + " hooks did not run: " + err.Error())
		return result
	}
	stdin = append(stdin, '\n')
	var env []string
	if in.Event == claude.SessionStart {
		var export func(context.Context, Listener)
		env, export = r.envFile()
		defer export(ctx, to)
	}
	results := make([]Result, len(d.entries))
	var running sync.WaitGroup
	for i, e := range d.entries {
		if e.Async && in.Event != claude.SessionEnd {
			r.runAsync(e, stdin, env, to)
		} else {
			running.Go(func() { results[i] = r.runOne(ctx, e, stdin, env, to) })
		}
	}
	running.Wait()
	for _, more := range results {
		result.Add(more)
	}
	return result
}

// runAsync lets a hook decide nothing, since the moment has passed when it ends.
func (r *Runner) runAsync(e *entry, stdin []byte, env []string, to Listener) {
	if r.asyncNow.Add(1) > maxAsync || r.lifetime.Err() != nil {
		r.asyncNow.Add(-1)
		e.warnOnce(to, "was skipped, since too many hooks are still running in the background")
		return
	}
	r.async.Go(func() {
		defer r.asyncNow.Add(-1)
		result := r.runOne(r.lifetime, e, stdin, env, to)
		if text := paragraphs(result.Context, result.Reason); text != "" {
			to.Context(text)
		}
	})
}

// name is how the person and the model hear of a hook.
func (e *entry) name() string {
	name := string(e.Event) + " hook `" + plain.Line(strings.Join(append([]string{e.Command}, e.Args...), " "), 80) + "`"
	if e.Plugin != nil {
		name += " of the plugin " + e.Plugin.Name
	}
	return name
}

func (e *entry) warnOnce(to Listener, complaint string) {
	if _, told := e.told.LoadOrStore(complaint, true); !told {
		to.Warn("The " + e.name() + " " + complaint)
	}
}

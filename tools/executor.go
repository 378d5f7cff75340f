// Package tools holds the tools that the model may call: their schemas and their handlers.
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/store/checkpoint"
	"stet/store/effect"
	"stet/tools/permit"
	"stet/tools/sandbox"
	"stet/tools/secrets"
	"stet/tools/shell"
	"stet/tools/toolinfo"
)

const (
	// maxResult bounds every result. Handlers keep to maxText, which leaves room for their notes.
	maxResult = 50_000
	maxText   = maxResult - 1000
	maxDiff   = 256 << 10
)

// Options say where and under which rules an Executor works.
type Options struct {
	Root     string
	SpillDir string               // for the whole of shortened outputs; made on first use
	Recorder *checkpoint.Recorder // may be nil
	Policy   *permit.Policy
	Sandbox  *sandbox.Sandbox
	Secrets  *secrets.Set    // what to blank; nil blanks only what gives itself away
	KeyVars  func() []string // variables that commands do not get; may be nil
	Env      func() []string // variables that they get besides; may be nil
	MCP      MCP             // may be nil
	// InCopy says that Root is one of several copies of the project, whose servers must stay off the person's ports.
	InCopy bool
}

// MCP is the servers behind the mcp tool.
type MCP interface {
	List(ctx context.Context, server string) (string, error)
	Describe(ctx context.Context, tool string) (string, error)
	Call(ctx context.Context, tool, inputJSON string) (text string, images []llm.Image, failed bool, err error)
}

// Caller is one branch: the main conversation or a sub-agent. Any of its pointers and functions may be nil.
type Caller struct {
	Known  *Known
	Limits permit.Limits
	// What an inspector has said of the call: that it needs no question, or why it needs one.
	Vouched bool
	Doubt   string
	// StandIn may answer the call's own question in the person's place.
	StandIn func(context.Context) StandInAnswer
	// Approve asks the person. Without it, a call that needs approval is refused.
	Approve func(context.Context, Approval) Answer
	// Ask puts the model's own question to the person. The answer is empty if they gave none.
	Ask func(ctx context.Context, question string, responses []string) string
	// Output gets the last few lines of a running command, now and then.
	Output func(tail string)
	// Screen gives the person's own command a terminal, and their screen if it turns out to need that.
	Screen shell.Screen
	// JobEnded hears of a job of the branch's that ends by itself, unless a result says so.
	JobEnded func(Job)
	// Changed is told what the branch's calls, and its jobs, have done to the files.
	Changed func(checkpoint.Delta)
	Skill   func(ctx context.Context, skill, task string) (report string, err error)
	Recall  func(query string) string
	// Searcher gives the way to search the web, or says how to get one.
	Searcher func() (llm.Searcher, error)
}

// Outcome is a call's result. Text is never empty, is valid UTF-8, holds no secret and has at most 50 KB.
type Outcome struct {
	Text   string
	Images []llm.Image
	Failed bool
	Seen   bool // the command had the person's screen
	Effect effect.Record
}

// Executor runs calls. It is safe for concurrent use.
type Executor struct {
	opts       Options
	root       func() string // the real path of opts.Root
	supervisor shell.Supervisor
	network    *sharedNetwork
	secrets    *secrets.Set
	spills     spills
	drafts     drafts
	jobs       jobs
	waits      waits
	standbys   standbys
	lifetime   context.Context // ends with Close
	end        context.CancelFunc
	finishing  sync.WaitGroup // jobs whose changes are yet to be looked at
	told       sync.Map       // the hints that the model has had, and the files that the person has kept from commands
	webAsking  sync.Mutex     // so that an Always spares the questions of the fetches beside it
	writing    sync.Mutex     // between reading a file and replacing it
}

// call is one call being run.
type call struct {
	*Executor
	Caller
	tool     string
	personal bool    // the person's own request, which needs no approval
	remarks  *string // what went wrong beside the call's own work
}

// New does no I/O.
func New(opts Options) *Executor {
	lifetime, end := context.WithCancel(context.Background())
	return &Executor{
		lifetime: lifetime, end: end,
		opts: opts, root: sync.OnceValue(func() string { return realpath.Of(opts.Root) }), spills: spills{dir: opts.SpillDir},
		network: newNetwork(opts.Sandbox, opts.InCopy),
		secrets: cmp.Or(opts.Secrets, secrets.New(secrets.Options{})),
	}
}

// Close ends every process that the executor started.
func (x *Executor) Close() {
	x.end()
	x.standbys.close()
	x.supervisor.Close()
	x.finishing.Wait()
	x.network.Close()
}

// Run answers a call of the model's. It returns promptly once ctx is cancelled.
func (x *Executor) Run(ctx context.Context, caller Caller, c llm.Call) Outcome {
	return call{Executor: x, Caller: caller, tool: toolinfo.Meant(c.Tool)}.answer(ctx, func(run call) (Outcome, error) {
		t, args, err := interpret(c)
		if err != nil {
			return Outcome{}, err
		}
		return t.run(run, ctx, args)
	})
}

// Shell runs the person's own command, with no approval, sandbox or time limit.
func (x *Executor) Shell(ctx context.Context, caller Caller, command string) Outcome {
	return call{Executor: x, Caller: caller, tool: toolinfo.Bash, personal: true}.answer(ctx, func(c call) (Outcome, error) {
		return c.bash(ctx, bashArgs{Command: command, Timeout: maxTimeout.Seconds()})
	})
}

// Attach reads a file that the person named, with no approval unless it is secret or denied: a prompt may hold
// pasted text. Zero for from or to means the file's start or end.
func (x *Executor) Attach(ctx context.Context, caller Caller, path string, from, to int) Outcome {
	return call{Executor: x, Caller: caller, tool: toolinfo.Read, personal: true}.answer(ctx, func(c call) (Outcome, error) {
		return c.read(ctx, readArgs{File: path, Offset: from, Last: to})
	})
}

// Concurrent reports whether a call may run beside its neighbours.
func (x *Executor) Concurrent(c llm.Call) bool {
	name := toolinfo.Meant(c.Tool)
	if name == toolinfo.Bash {
		args, ok := as[bashArgs](jsontext.Value(Standard(c).Args))
		// Questions are to come in the order of the calls.
		return ok && !args.Background && permit.ReadOnly(args.Command) && x.opts.Policy.Mode() != config.ModeAsk
	}
	return toolinfo.Of(name).Concurrent
}

// adviceError has a text that tells the model what to do next. The person is shown the summary instead.
type adviceError struct{ summary, text string }

func (e adviceError) Error() string { return e.text }

// answer keeps the promises of Outcome, whatever handle does.
func (c call) answer(ctx context.Context, handle func(call) (Outcome, error)) Outcome {
	c.remarks = new(string)
	out, err := attempt(ctx, func() (Outcome, error) { return handle(c) })
	if err != nil {
		if errors.Is(err, context.Canceled) || ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			err = errors.New("interrupted")
		}
		if errors.As(err, new(refusal)) {
			out.Effect.Summary, out.Effect.Refused = Refused, true
		}
		if advice, ok := errors.AsType[adviceError](err); ok {
			out.Effect.Summary, out.Effect.OwnLines = advice.summary, cmp.Or(out.Effect.OwnLines, new(0))
		}
		out.Text, out.Failed = joinLines(out.Text, err.Error()), true
	}
	out.Effect.Remarks = joinLines(out.Effect.Remarks, c.clean(*c.remarks))
	c.bound(&out, joinLines(out.Text, *c.remarks))
	if err != nil && out.Effect.Summary == "" {
		out.Effect.Summary = plain.Line(c.Redact(err.Error()), 80)
	}
	out.Effect.Diff = c.cleanDiff(out.Effect.Diff)
	return out
}

// NoOutput stands for an empty result, which some providers refuse.
const NoOutput = "(no output)"

// bound makes text the Text of an Outcome.
func (x *Executor) bound(out *Outcome, text string) {
	out.Text = x.clean(text)
	if strings.TrimSpace(out.Text) == "" {
		out.Text = NoOutput
	}
	if len(out.Text) > maxResult {
		out.Text = x.shorten(&out.Effect, out.Text, out.Text, maxText)
	}
}

// environ is the environment of commands.
func (x *Executor) environ() []string {
	return shell.Env(listOf(x.opts.KeyVars), listOf(x.opts.Env)...)
}

func listOf(get func() []string) []string {
	if get == nil {
		return nil
	}
	return get()
}

func attempt(ctx context.Context, handle func() (Outcome, error)) (out Outcome, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the tool failed through a fault in stet: %v", fault)
		}
	}()
	if ctx.Err() != nil {
		return out, ctx.Err()
	}
	return handle()
}

func (x *Executor) clean(text string) string { return plain.Valid(x.Redact(text)) }

func (x *Executor) cleanDiff(diff string) string {
	diff = x.clean(diff)
	if len(diff) > maxDiff {
		return firstLines(diff, maxDiff) + "\n\\ The rest of the diff is too long to show\n"
	}
	return diff
}

// joinLines puts each part that is not empty on a line of its own.
func joinLines(parts ...string) string {
	var text string
	for _, part := range parts {
		if part != "" && text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += part
	}
	return text
}

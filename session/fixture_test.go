package session_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/llm/provider"
	"stet/internal/llm/sim"
	"stet/session"
	"stet/session/event"
	"stet/session/history"
	"stet/session/input"
	"stet/session/question"
	"stet/session/report"
	"stet/session/workspace"
	"stet/store"
)

const (
	sonnet   = "anthropic/claude-sonnet-5-5"
	gpt      = "openai/gpt-6.2-sol"
	deepseek = "deepseek/deepseek-flash"
	gemini   = "gemini/gemini-4-hydrogen"
)

// clock is time that passes only when a test says so.
type clock struct {
	mu     sync.Mutex
	now    time.Time
	timers []*timer
}

type timer struct {
	at time.Time
	do func()
}

func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *clock) after(wait time.Duration, do func()) func() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &timer{c.now.Add(wait), do}
	c.timers = append(c.timers, t)
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.timers = slices.DeleteFunc(c.timers, func(other *timer) bool { return other == t })
		return true
	}
}

// pass lets time go by, firing timers as they fall due.
func (c *clock) pass(d time.Duration) {
	end := c.Now().Add(d)
	for {
		c.mu.Lock()
		slices.SortStableFunc(c.timers, func(a, b *timer) int { return a.at.Compare(b.at) })
		if len(c.timers) == 0 || c.timers[0].at.After(end) {
			c.now = end
			c.mu.Unlock()
			return
		}
		next := c.timers[0]
		c.timers = c.timers[1:]
		if next.at.After(c.now) {
			c.now = next.at
		}
		c.mu.Unlock()
		next.do()
	}
}

// sleep is a closed laptop: timers fire only on waking.
func (c *clock) sleep(d time.Duration) {
	c.mu.Lock()
	c.now = c.now.Add(d)
	c.mu.Unlock()
	c.pass(0)
}

// fixture is a person with a project, a simulated provider and a session.
type fixture struct {
	*session.Session
	t          testing.TB
	root, home string
	sim        *sim.Server
	clock      *clock
	cfg        *config.Config
	opts       session.Options
	client     session.Client
	wrap       func(llm.Provider) llm.Provider
	tolerant   bool // of rejected requests and undeclared breaks

	mu     sync.Mutex
	events []event.Event
	hook   func(event.Event)
}

func newFixture(t testing.TB, model, settings string) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	d := &fixture{t: t, root: filepath.Join(dir, "project"), home: filepath.Join(dir, "home"), clock: &clock{now: time.Date(2027, 1, 2, 23, 50, 0, 0, time.UTC)}}
	d.sim = sim.New(sim.Options{Now: d.clock.Now})
	url, stop, err := d.sim.Listen()
	check(t, err)
	for _, setting := range append(sim.ProviderEnv(url), "HOME="+d.home, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=") {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	d.write("../home/.config/stet/config.toml", settings)
	check(t, os.MkdirAll(d.root, 0o755))
	d.opts = session.Options{Model: model, Mode: config.ModeYolo, Now: d.clock.Now, After: d.clock.after}
	d.client.Emit = func(e event.Event) {
		d.mu.Lock()
		d.events = append(d.events, e)
		hook := d.hook
		d.mu.Unlock()
		if hook != nil {
			hook(e)
		}
	}
	t.Cleanup(func() {
		defer stop()
		if d.Session != nil {
			d.verify()
			d.Close()
		}
	})
	return d
}

func start(t testing.TB, model, settings string) *fixture {
	d := newFixture(t, model, settings)
	d.open(false)
	return d
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (d *fixture) connect(cfg *config.Config) func(string) (llm.Provider, llm.Model, error) {
	return func(ref string) (llm.Provider, llm.Model, error) {
		endpoint, model, err := cfg.Resolve(ref)
		patience := provider.Patience{Attempts: 3, Idle: time.Minute, Wait: func(int, time.Duration) time.Duration { return 0 }}
		p := provider.Open(endpoint, model, provider.Options{Patience: patience})
		if d.wrap != nil {
			p = d.wrap(p)
		}
		return p, model, err
	}
}

// process is what starting stet does.
func (d *fixture) process(resume bool) *session.Session {
	d.t.Helper()
	cfg, err := config.Load(d.root)
	check(d.t, err)
	project, opts := store.ProjectOf(config.DataDir(), d.root), d.opts
	d.cfg, opts.Place, opts.Connect = cfg, workspace.Place{Root: d.root, Config: cfg, Store: project}, d.connect(cfg)
	if resume {
		opts.Resume, err = project.Load("")
		check(d.t, err)
		opts.Model = ""
	}
	s, err := session.Open(opts, d.client)
	check(d.t, err)
	return s
}

func (d *fixture) store() *store.Project { return d.Tree().Project() }

func (d *fixture) open(resume bool) {
	d.t.Helper()
	if d.Session != nil {
		d.Close()
	}
	d.Session = d.process(resume)
}

// verify holds every test to the rules that no test may break.
func (d *fixture) verify() {
	d.t.Helper()
	if d.tolerant {
		return
	}
	for _, e := range d.sim.Ledger() {
		if e.Kind == sim.Rejected {
			d.t.Errorf("the provider refused a request: %s", e.Note)
		}
	}
	if audit := d.audit(); len(audit.Breaks) > 0 {
		d.t.Errorf("undeclared break: %+v %+v", audit.Breaks[0], audit.Breaks[0].Change)
	}
}

func (d *fixture) audit() report.Audit {
	connect := d.connect(d.cfg)
	audit, err := report.Audited(d.Tree(), func(model string) history.Encode {
		p, _, _ := connect(model)
		return p.Encode
	})
	check(d.t, err)
	return audit
}

func (d *fixture) on(hook func(event.Event)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hook = hook
}

func (d *fixture) try(text string, replies ...sim.Reply) (session.Answer, error) {
	d.sim.Queue(replies...)
	return d.Send(d.t.Context(), prompt(text))
}

func (d *fixture) say(text string, replies ...sim.Reply) session.Answer {
	d.t.Helper()
	answer, err := d.try(text, replies...)
	check(d.t, err)
	return answer
}

// interruptOn sends a prompt and presses Esc at the first event that when accepts.
func (d *fixture) interruptOn(when func(event.Event) bool, text string, replies ...sim.Reply) {
	d.t.Helper()
	ctx, cancel := context.WithCancel(d.t.Context())
	defer cancel()
	d.on(func(e event.Event) {
		if when(e) {
			cancel()
		}
	})
	defer d.on(nil)
	d.sim.Queue(replies...)
	if _, err := d.Send(ctx, prompt(text)); !errors.Is(err, context.Canceled) {
		d.t.Fatalf("the turn ended with %v, not with the interruption", err)
	}
}

func is[T event.Detail](e event.Event) bool {
	_, ok := e.Detail.(T)
	return ok
}

func prompt(text string) input.Prompt { return input.NewPrompt(text, "") }

func (d *fixture) write(name, text string) {
	path := filepath.Join(d.root, name)
	check(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(d.t, os.WriteFile(path, []byte(text), 0o644))
}

// file gives a file's text, or "absent".
func (d *fixture) file(name string) string {
	data, err := os.ReadFile(filepath.Join(d.root, name))
	if err != nil {
		return "absent"
	}
	return string(data)
}

func (d *fixture) steps() []sim.Entry {
	return slices.DeleteFunc(d.sim.Ledger(), func(e sim.Entry) bool { return e.Kind != sim.Step })
}

func (d *fixture) last() sim.Entry { return d.steps()[len(d.steps())-1] }

func (d *fixture) verdict() cache.Verdict {
	requests := d.Tree().Requests()
	return requests[len(requests)-1].Verdict
}

func (d *fixture) renewals() (n int) {
	for _, r := range d.Tree().Requests() {
		if r.Kind == store.RequestKeepAlive {
			n++
		}
	}
	return n
}

// linear checks that every request extended the one before, and that none raised an alert.
func (d *fixture) linear() {
	d.t.Helper()
	steps := d.steps()
	for i := 1; i < len(steps); i++ {
		if err := steps[i].Prompt.Extends(steps[i-1].Prompt); err != nil {
			d.t.Fatalf("request %d: %v", i+1, err)
		}
	}
}

func (d *fixture) quiet() {
	d.t.Helper()
	for i, r := range d.Tree().Requests() {
		if r.Verdict.Alert() {
			d.t.Errorf("request %d raised an alert: %s", i+1, report.Explain(r.Verdict))
		}
	}
}

// billed checks the session's figures against the provider's ledger.
func (d *fixture) billed() {
	d.t.Helper()
	var want cache.Total
	for _, e := range d.sim.Ledger() {
		want = want.Plus(cache.Total{Read: e.Read, Write: e.Write, Miss: e.Miss, Output: e.Output, Bill: cache.Bill{Cost: e.Cost}})
	}
	got := d.Status().Session
	if got.Read != want.Read || got.Write != want.Write || got.Miss != want.Miss || got.Output != want.Output || math.Abs(got.Cost-want.Cost) > 1e-9 {
		d.t.Errorf("stet counts %+v, the provider %+v", got, want)
	}
}

func (d *fixture) tailHas(parts ...string) {
	d.t.Helper()
	for _, part := range parts {
		if tail := d.last().Prompt.Tail(); !strings.Contains(tail, part) {
			d.t.Errorf("the tail lacks %q:\n%s", part, tail)
		}
	}
}

func (d *fixture) tailLacks(parts ...string) {
	d.t.Helper()
	for _, part := range parts {
		if tail := d.last().Prompt.Tail(); strings.Contains(tail, part) {
			d.t.Errorf("the tail has %q:\n%s", part, tail)
		}
	}
}

func (d *fixture) result() string {
	results := d.last().Prompt.Results()
	return results[len(results)-1].Text
}

func (d *fixture) approve(answer func(question.Question) question.Answer) {
	d.client.Ask = func(_ context.Context, q question.Question) question.Answer { return answer(q) }
}

// call builds a call from its arguments' names and values.
func call(tool string, pairs ...string) sim.Call {
	args := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i]] = pairs[i+1]
	}
	data, _ := json.Marshal(args, json.Deterministic(true))
	return sim.Call{Tool: tool, Args: string(data)}
}

func bash(command string) sim.Call { return call("bash", "command", command) }

func does(calls ...sim.Call) sim.Reply { return sim.Reply{Thinking: "Let me see.", Calls: calls} }

func says(text string) sim.Reply { return sim.Reply{Thinking: "I know now.", Text: text} }

// prose is distinct text of about so many tokens.
func prose(topic string, tokens int) string {
	var text strings.Builder
	for i := 0; text.Len() < tokens*18/5; i++ {
		text.WriteString(topic + " sentence " + store.ID(i).String() + " says something else again.\n")
	}
	return text.String()
}

func eachWire(t *testing.T, test func(t *testing.T, model string)) {
	for _, model := range []string{sonnet, gpt, deepseek, gemini} {
		t.Run(strings.Split(model, "/")[0], func(t *testing.T) { test(t, model) })
	}
}

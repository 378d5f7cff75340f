package tools

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/tools/permit"
	"stet/tools/secrets"
)

const secret = "sk-test-0123456789abcdef"

// fixture is a executor in a scratch project, with a caller that learns from each result as a session does.
type fixture struct {
	testing.TB
	*Executor
	caller Caller
	ctx    context.Context
	dir    string
}

func newFixture(t testing.TB, mode config.Mode) *fixture {
	dir := realpath.Of(t.TempDir())
	policy, err := permit.New(permit.Options{Root: dir, Mode: mode, Deny: []string{"read(private/**)"}})
	must(t, err)
	executor := New(Options{
		Root: dir, SpillDir: filepath.Join(t.TempDir(), "out"), Policy: policy,
		Secrets: secrets.New(secrets.Options{Keys: func() []string { return []string{"", "none", secret} }, Environ: os.Environ, Roots: []string{dir}}),
		KeyVars: func() []string { return []string{"TEST_API_KEY"} },
	})
	t.Cleanup(executor.Close)
	return &fixture{t, executor, Caller{Known: NewKnown()}, t.Context(), dir}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func callOf[Args any](tool string, args Args) llm.Call {
	data, _ := json.Marshal(args)
	return llm.Call{Tool: tool, Args: string(data)}
}

func (r *fixture) do(c llm.Call) result {
	r.Helper()
	out := r.Run(r.ctx, r.caller, c)
	if out.Text == "" || len(out.Text) > maxResult || !utf8.ValidString(out.Text) || strings.Contains(out.Text+out.Effect.Diff, secret[:12]) || strings.Contains(out.Text, "fault in stet") {
		r.Fatalf("%s breaks the promises of Outcome: %.300q", c.Tool, out.Text)
	}
	if out.Effect.Seen != nil {
		r.caller.Known.Learn(*out.Effect.Seen)
	}
	return result{r.TB, out}
}

func (r *fixture) raw(tool, args string) result { return r.do(llm.Call{Tool: tool, Args: args}) }
func (r *fixture) read(file string) result      { return r.do(callOf("read", readArgs{File: file})) }
func (r *fixture) bash(command string) result {
	return r.do(callOf("bash", bashArgs{Command: command}))
}

func (r *fixture) write(file, text string) result {
	return r.do(callOf("write", writeArgs{file, text}))
}

func (r *fixture) edit(file, find, replace string) result {
	return r.do(callOf("edit", editArgs{file, []hunk{{Find: find, Replace: replace}}}))
}

func (r *fixture) path(name string) string { return filepath.Join(r.dir, name) }

func (r *fixture) put(name, text string) {
	must(r, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	must(r, os.WriteFile(r.path(name), []byte(text), 0o644))
}

func (r *fixture) holds(name, want string) {
	r.Helper()
	if got, err := os.ReadFile(r.path(name)); string(got) != want {
		r.Fatalf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

// answer has the person give one answer to every question, and collects the questions.
func (r *fixture) answer(a Answer, meanwhile func()) *[]Approval {
	asked := new([]Approval)
	r.caller.Approve = func(_ context.Context, q Approval) Answer {
		*asked = append(*asked, q)
		if meanwhile != nil {
			meanwhile()
		}
		return a
	}
	return asked
}

type result struct {
	t testing.TB
	Outcome
}

func (r result) check(failed bool, parts []string) result {
	r.t.Helper()
	if r.Failed != failed {
		r.t.Fatalf("Failed is %v: %.500s", r.Failed, r.Text)
	}
	for _, part := range parts {
		if !strings.Contains(r.Text, part) {
			r.t.Fatalf("no %q in: %.500s", part, r.Text)
		}
	}
	return r
}

func (r result) says(parts ...string) result  { r.t.Helper(); return r.check(false, parts) }
func (r result) fails(parts ...string) result { r.t.Helper(); return r.check(true, parts) }

func (r result) is(want string) result {
	r.t.Helper()
	if r.Text != want {
		r.t.Fatalf("got %.500q, want %.500q", r.Text, want)
	}
	return r
}

func (r result) spill() string { return spillPrefix + filepath.Base(r.Effect.Spill) }

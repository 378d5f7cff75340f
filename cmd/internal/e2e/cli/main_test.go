// Package cli_test runs the real binary as scripts do, against the simulator.
package cli_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"stet/cmd/internal/harness"
	"stet/internal/llm/sim"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "stet-cli")
	if err == nil {
		if binary, err = harness.Build(dir); err == nil {
			m.Run()
		}
		_ = os.RemoveAll(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// patience only keeps a hang from lasting until the whole run's timeout.
const patience = 2 * time.Minute

// user is a person with a home, a project and a simulated provider.
type user struct {
	*harness.Setup
	t *testing.T
}

// watchSources lists the module's folders, since go test runs a test again only if something that it opened has changed.
var watchSources = sync.OnceValue(func() error {
	return filepath.WalkDir("../../../..", func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
})

func newUser(t *testing.T) user {
	t.Helper()
	check(t, watchSources())
	t.Parallel()
	r, err := harness.New(binary, t.TempDir(), sim.Options{Key: sim.Key})
	check(t, err)
	t.Cleanup(r.Close)
	return user{r, t}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

// process is a running stet.
type process struct {
	*exec.Cmd
	t        *testing.T
	out, err bytes.Buffer
}

type outcome struct {
	out, err string
	code     int
}

func (u user) start(cmd *exec.Cmd) *process {
	u.t.Helper()
	p := &process{Cmd: cmd, t: u.t}
	cmd.Stderr = &p.err
	if cmd.Stdout == nil {
		cmd.Stdout = &p.out
	}
	check(u.t, cmd.Start())
	u.t.Cleanup(func() { _ = cmd.Process.Kill() })
	return p
}

// wait also holds every run to showing neither a stack trace nor the key.
func (p *process) wait() outcome {
	p.t.Helper()
	defer time.AfterFunc(patience, func() { _ = p.Process.Kill() }).Stop()
	if err := p.Wait(); !errors.As(err, new(*exec.ExitError)) {
		check(p.t, err)
	}
	o := outcome{p.out.String(), p.err.String(), p.ProcessState.ExitCode()}
	if strings.Contains(o.err, "goroutine ") || strings.Contains(o.out+o.err, sim.Key) {
		p.t.Fatalf("%q showed a stack trace or the key:\n%s%s", p.Args[1:], o.out, o.err)
	}
	return o
}

func (u user) run(args ...string) outcome {
	u.t.Helper()
	return u.start(u.Command(args...)).wait()
}

func (u user) pipe(input string, args ...string) outcome {
	u.t.Helper()
	cmd := u.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	return u.start(cmd).wait()
}

// under runs stet after a shell command, such as one that sets a limit.
func (u user) under(script string, args ...string) *exec.Cmd {
	cmd := exec.Command("bash", append([]string{"-c", script + `; exec "$0" "$@"`, u.Binary}, args...)...)
	cmd.Dir, cmd.Env = u.Root, u.Env
	return cmd
}

func (u user) exits(code int, o outcome) outcome {
	u.t.Helper()
	if o.code != code {
		u.t.Fatalf("exit code %d, want %d\n%s%s", o.code, code, o.out, o.err)
	}
	return o
}

func (u user) ok(args ...string) string {
	u.t.Helper()
	return u.exits(0, u.run(args...)).out
}

// fails checks the exit code, and that standard error names the cause.
func (u user) fails(code int, cause string, args ...string) {
	u.t.Helper()
	holds(u.t, u.exits(code, u.run(args...)).err, cause)
}

// call takes a tool's arguments as names and values in turn.
func call(tool string, pairs ...string) sim.Call {
	args := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i]] = pairs[i+1]
	}
	data, _ := json.Marshal(args, json.Deterministic(true)) // strings always encode
	return sim.Call{Tool: tool, Args: string(data)}
}

func bash(command string) sim.Call { return call("bash", "command", command) }

// will has the model's next reply make these calls.
func (u user) will(calls ...sim.Call) { u.Sim.Queue(sim.Reply{Calls: calls}) }

// busy starts a turn that lasts until finish.
func (u user) busy(args ...string) (finish func() outcome) {
	u.t.Helper()
	asked, hold := make(chan struct{}), make(chan struct{})
	u.Sim.Set(func(o *sim.Options) {
		o.Script = func(*sim.Prompt) sim.Reply {
			u.Sim.Set(func(o *sim.Options) { o.Script = nil })
			close(asked)
			return sim.Reply{Text: "A slow answer.", Hold: hold}
		}
	})
	p := u.start(u.Command(turnArgs(args...)...))
	select {
	case <-asked:
	case <-time.After(patience):
		u.t.Fatal("no request arrived")
	}
	return func() outcome { close(hold); return p.wait() }
}

func (u user) eventually(what string, done func() bool) {
	u.t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			u.t.Fatal("it never happened that " + what)
		}
	}
}

func (u user) last() *sim.Prompt {
	ledger := u.Sim.Ledger()
	return ledger[len(ledger)-1].Prompt
}

// unbroken checks that no request was refused, and that each extended the one before.
func (u user) unbroken() {
	u.t.Helper()
	ledger := slices.DeleteFunc(u.Sim.Ledger(), func(e sim.Entry) bool {
		size, _ := strconv.Atoi(e.Header.Get("Content-Length"))
		return len(e.Body) < size // stet was killed while sending it
	})
	for i, e := range ledger {
		if e.Kind == sim.Rejected {
			u.t.Fatalf("request %d was refused: %s", i+1, e.Note)
		}
		if err := e.Prompt.Extends(ledger[max(i-1, 0)].Prompt); err != nil {
			u.t.Fatalf("request %d does not extend the last: %v", i+1, err)
		}
	}
}

// write takes a path in the project, or an absolute one.
func (u user) write(name, text string) {
	u.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(u.Root, name)
	}
	check(u.t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(u.t, os.WriteFile(name, []byte(text), 0o644))
}

const absent = "(absent)"

func (u user) read(name string) string {
	data, err := os.ReadFile(filepath.Join(u.Root, name))
	if err != nil {
		return absent
	}
	return string(data)
}

func (u user) configure(text string) {
	u.write(filepath.Join(u.Home, ".config/stet/config.toml"), text)
}

func (u user) data() string { return filepath.Join(u.Home, ".local/share/stet") }

func (u user) file(session string) string {
	u.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(u.data(), "*", "sessions", session+".db"))
	if len(paths) != 1 {
		u.t.Fatalf("session %s has the files %q", session, paths)
	}
	return paths[0]
}

// stored visits everything in the data folder.
func (u user) stored(visit func(path string, info fs.FileInfo)) {
	u.t.Helper()
	check(u.t, filepath.Walk(u.data(), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info)
		}
		return err
	}))
}

// keeping lists the stored files that hold a text.
func (u user) keeping(text string) (paths []string) {
	u.stored(func(path string, _ fs.FileInfo) {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			paths = append(paths, path)
		}
	})
	return paths
}

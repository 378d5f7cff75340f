// Package terminal tests the real binary as a person sees it, in a terminal emulator and against the simulator.
package terminal

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/cmd/internal/harness"
	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "stet-terminal-")
	if err == nil {
		binary, err = harness.Build(dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	_ = os.RemoveAll(dir)
}

// The empty editor says whether stet is at work.
const idle, working = "Ask anything", "Enter steers"

// fixture is a person at a terminal.
type fixture struct {
	*harness.Setup
	t    *testing.T
	term *screen.Screen
	size screen.Options
}

// newFixture gives the replies in order, and then echoes the last line of each prompt.
func newFixture(t *testing.T, replies ...sim.Reply) *fixture {
	t.Parallel()
	r, err := harness.New(binary, t.TempDir(), sim.Options{Script: func(p *sim.Prompt) sim.Reply {
		tail := p.Tail()
		return sim.Reply{Text: fmt.Sprintf("Heard %.40s.", tail[strings.LastIndexByte(tail, '\n')+1:])}
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	r.Sim.Queue(replies...)
	r.Env = append(r.Env, "TMPDIR="+r.Home)
	return &fixture{Setup: r, t: t, size: screen.Options{Width: 80, Height: 40}}
}

func (d *fixture) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// launch starts stet with exactly these arguments.
func (d *fixture) launch(args ...string) {
	d.t.Helper()
	var err error
	d.term, err = screen.Start(d.Command(args...), d.size)
	d.check(err)
	d.t.Cleanup(d.term.Close)
}

// start waits for the first frame. Unless told otherwise it asks nothing, whether or not the machine has a sandbox.
func (d *fixture) start(args ...string) *fixture {
	d.t.Helper()
	d.launch(append([]string{"--model", "anthropic/claude-sonnet-5-5", "--mode", "yolo"}, args...)...)
	d.see("claude-sonnet-5-5", "miss")
	return d
}

func (d *fixture) press(input ...string) *fixture {
	d.t.Helper()
	d.check(d.term.Type(input...))
	return d
}

func (d *fixture) send(text string) *fixture {
	d.t.Helper()
	return d.press(text, screen.Enter)
}

// ask runs a turn that the script echoes.
func (d *fixture) ask(text string) screen.Shot {
	d.t.Helper()
	return d.send(text).see("Heard "+text+".", idle)
}

func (d *fixture) see(texts ...string) screen.Shot {
	d.t.Helper()
	shot, err := d.term.See(texts...)
	d.check(err)
	return shot
}

func (d *fixture) until(what string, condition func(screen.Shot) bool) screen.Shot {
	d.t.Helper()
	shot, err := d.term.Until(condition)
	if err != nil {
		d.t.Fatalf("waiting until %s: %v", what, err)
	}
	return shot
}

func (d *fixture) lacks(shot screen.Shot, texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if strings.Contains(shot.All(), text) {
			d.t.Errorf("%q is on show:\n%s", text, shot.All())
		}
	}
}

// exits expects the program to end with a code, leaving the terminal fit for a shell.
func (d *fixture) exits(want int) {
	d.t.Helper()
	code, err := d.term.Exit()
	d.check(err)
	if code != want || !d.term.Usable() {
		d.t.Fatalf("exit code %d, want %d; terminal usable: %v\n%s", code, want, d.term.Usable(), d.term.Look().All())
	}
}

func (d *fixture) quit() {
	d.t.Helper()
	d.press(screen.Ctrl('d')).exits(0)
}

func (d *fixture) write(name, text string) {
	d.t.Helper()
	path := filepath.Join(d.Root, name)
	d.check(os.MkdirAll(filepath.Dir(path), 0o755))
	d.check(os.WriteFile(path, []byte(text), 0o644))
}

const absent = "(absent)"

func (d *fixture) read(name string) string {
	data, err := os.ReadFile(filepath.Join(d.Root, name))
	if err != nil {
		return absent
	}
	return string(data)
}

func (d *fixture) holds(name, want string) {
	d.t.Helper()
	if got := d.read(name); got != want {
		d.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// request is the last that the provider got.
func (d *fixture) request() *sim.Prompt {
	ledger := d.Sim.Ledger()
	return ledger[len(ledger)-1].Prompt
}

func (d *fixture) sent(texts ...string) {
	d.t.Helper()
	if i := slices.IndexFunc(texts, func(text string) bool { return !d.request().Contains(text) }); i >= 0 {
		d.t.Errorf("the model was not sent %.200q; the tail is %.400q", texts[i], d.request().Tail())
	}
}

func say(text string) sim.Reply { return sim.Reply{Text: text} }

func call(tool, format string, args ...any) sim.Reply {
	return sim.Reply{Calls: []sim.Call{{Tool: tool, Args: fmt.Sprintf(format, args...)}}}
}

func bash(command string) sim.Reply { return call("bash", `{"command":%q}`, command) }

func create(file, text string) sim.Reply { return call("write", `{"file":%q,"text":%q}`, file, text) }

// gated is a command that prints, then runs until the file "go" exists.
const gated = "echo run''ning; until [ -e go ]; do sleep 0.02; done"

// held is a reply that stops halfway until it is released.
func held(text string) (reply sim.Reply, release func()) {
	hold := make(chan struct{})
	return sim.Reply{Text: text, Hold: hold}, func() { close(hold) }
}

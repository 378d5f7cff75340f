package cli_test

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"stet/internal/llm/sim"
)

func TestASignalEndsTheTurnAndItsCommands(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sig.String(), func(t *testing.T) {
			u := newUser(t)
			if signal.Ignored(sig) && sig == syscall.SIGHUP {
				t.Skip("stet would inherit nohup")
			}
			// The pipe stays open for as long as any process of the command lives.
			check(t, syscall.Mkfifo(filepath.Join(u.Root, "alive"), 0o600))
			alive, err := os.OpenFile(filepath.Join(u.Root, "alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
			check(t, err)
			defer func() { _ = alive.Close() }()
			u.will(bash("exec 3>alive; touch started; sleep 600 | cat"), bash("touch second"))
			p := u.start(u.Command(turnArgs("Go")...))
			u.eventually("the command started", func() bool { return u.read("started") != absent })
			check(t, p.Process.Signal(sig))
			holds(t, u.resultOf(u.exits(128+int(sig), p.wait())).Error, sig.String())
			_ = alive.SetReadDeadline(time.Now().Add(patience)) // macOS has none for a named pipe
			_, err = io.ReadAll(alive)
			check(t, err)

			u.turn("Go on", "--continue")
			equal(t, "results", len(u.last().Results()), 2)
			equal(t, "second", u.read("second"), absent)
			u.unbroken()
		})
	}
}

func TestNohupIsHonoured(t *testing.T) {
	u := newUser(t)
	u.will(bash("touch started; until [ -e sent ]; do sleep 0.01; done"))
	p := u.start(u.under("trap '' HUP", turnArgs("Go")...))
	u.eventually("the command started", func() bool { return u.read("started") != absent })
	check(t, p.Process.Signal(syscall.SIGHUP))
	u.write("sent", "")
	equal(t, "the answer", u.resultOf(u.exits(0, p.wait())).Text, "Done.")
}

// intoPipe starts stet with its output in a pipe that nobody reads yet.
func (u user) intoPipe(args ...string) (*process, *os.File) {
	u.t.Helper()
	r, w, err := os.Pipe()
	check(u.t, err)
	u.t.Cleanup(func() { _ = r.Close() })
	cmd := u.Command(args...)
	cmd.Stdout = w
	p := u.start(cmd)
	check(u.t, w.Close())
	return p, r
}

// overflowing is an answer that no pipe holds.
func overflowing() string { return strings.Repeat("More than a pipe holds.\n", 8000) }

func TestAClosedPipeEndsItQuietly(t *testing.T) {
	u := newUser(t)
	u.Sim.Queue(sim.Reply{Text: overflowing(), Calls: []sim.Call{bash("touch a")}})
	for _, args := range [][]string{turnArgs("Go"), {"tree", "--json"}, {"export"}} {
		p, out := u.intoPipe(args...)
		_, err := io.CopyN(io.Discard, out, 2000)
		check(t, errors.Join(err, out.Close()))
		equal(t, "standard error", u.exits(141, p.wait()).err, "")
		equal(t, "a", u.read("a"), absent)
		u.Sim.Queue(sim.Reply{Text: overflowing()})
		u.turn("Go on", "--continue")
	}
	u.unbroken()
}

func TestASignalEndsBlockedOutput(t *testing.T) {
	u := newUser(t)
	u.Sim.Queue(sim.Reply{Text: overflowing()})
	p, out := u.intoPipe("-p", "Go", "--mode", "yolo")
	_, err := out.Read(make([]byte, 1))
	check(t, errors.Join(err, p.Process.Signal(syscall.SIGTERM)))
	u.exits(143, p.wait())
}

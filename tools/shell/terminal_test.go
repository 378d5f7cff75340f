package shell

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"
)

type smallScreen struct{}

func (smallScreen) Size() (columns, rows int)               { return 61, 17 }
func (smallScreen) Lend(context.Context, string, *Terminal) {}

func onTerminal(t testing.TB, script string) *Process {
	s := &Supervisor{}
	t.Cleanup(s.Close)
	p, err := s.StartOn(smallScreen{}, TerminalEnv(nil), func(env []string) (*exec.Cmd, error) {
		cmd := exec.Command("/bin/sh", "-c", script)
		cmd.Env = env
		return cmd, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

// attach gives a channel that is closed when the screen comes back.
func attach(t *testing.T, p *Process, screen io.Writer) <-chan struct{} {
	p.Terminal.TakeKeys()
	back := make(chan struct{})
	go func() {
		defer close(back)
		p.Terminal.Attach(t.Context(), screen)
	}()
	return back
}

func TestACommandThatOnlyPrintsNeedsNoScreen(t *testing.T) {
	p := onTerminal(t, "stty size; sleep 0.2; exit 3")
	eventually(t, "its end", func() bool {
		if p.Terminal.Waiting() {
			t.Error("it is taken to wait")
		}
		return !p.Running()
	})
	if got := p.Output.Take(); got != "17 61\n" || p.ExitCode() != 3 {
		t.Errorf("it printed %q, with exit %d", got, p.ExitCode())
	}
}

func TestACommandThatWantsInputIsNoticed(t *testing.T) {
	for name, c := range map[string]struct{ script, keys, want string }{
		"a line":           {`printf 'Go? '; read a; echo "got $a"`, "y\r", "Go? y\ngot y\n"},
		"through /dev/tty": {`head -n1 </dev/tty | tr a-z A-Z`, "y\r", "y\nY\n"},
		"without echo":     {`stty -echo; read a; echo ${#a}`, "hunter2\r", "7\n"},
		"Ctrl+C":           {`exec cat`, "\x03", "^C"},
	} {
		t.Run(name, func(t *testing.T) {
			p := onTerminal(t, c.script)
			eventually(t, "its wait", p.Terminal.Waiting)
			var screen strings.Builder
			back := attach(t, p, &screen)
			if _, err := p.Terminal.Write([]byte(c.keys)); err != nil {
				t.Fatal(err)
			}
			<-back
			<-p.Done
			if got := p.Output.Take(); got != c.want || strings.Contains(screen.String(), "hunter2") {
				t.Errorf("the record is %q, and the screen got %q", got, screen.String())
			}
		})
	}
}

func TestASuspendedCommandGivesTheScreenBackAndRunsOn(t *testing.T) {
	p := onTerminal(t, `read a; echo ready; read b; echo "got $b"`)
	eventually(t, "its wait", p.Terminal.Waiting)
	back := attach(t, p, io.Discard)
	_, _ = p.Terminal.Write([]byte("\r"))
	eventually(t, "its answer", func() bool { return strings.Contains(p.Output.Log(), "ready") })
	eventually(t, "the screen's return", func() bool {
		_, _ = p.Terminal.Write([]byte("\x1a"))
		return wait(back, time.Second)
	})
	eventually(t, "its next wait", p.Terminal.Waiting)
	back = attach(t, p, io.Discard)
	eventually(t, "the keys' way", func() bool {
		_, err := p.Terminal.Write([]byte("y\r"))
		return err == nil
	})
	<-back
	if got := p.Output.Take(); !strings.HasSuffix(got, "got y\n") {
		t.Errorf("the record is %q", got)
	}
}

func TestWhatACommandLeavesRunningKeepsItsTerminal(t *testing.T) {
	p := onTerminal(t, "(sleep 0.3; echo later; exec sleep 600) & echo now")
	<-p.Exited
	eventually(t, "the child's output", func() bool { return p.Output.Log() == "now\nlater\n" })
	p.Stop()
	<-p.Done
	eventually(t, "the leader's end", func() bool { return len(marked(p.mark)) == 0 })
}

func BenchmarkTerminal(b *testing.B) {
	for _, script := range []string{"true", "seq 100000"} {
		b.Run(script, func(b *testing.B) {
			for b.Loop() {
				<-onTerminal(b, script).Done
			}
		})
	}
}

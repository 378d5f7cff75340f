package shell

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

// stubborn starts children that ignore TERM, let go of the output and, on Linux, leave the group. All hold file 3.
func stubborn(s *Supervisor, witness *os.File) (*Process, error) {
	script := "trap '' TERM; sleep 60 >/dev/null 2>&1 & "
	if runtime.GOOS == "linux" {
		script += "setsid sleep 60 >/dev/null 2>&1 & "
	}
	return s.Start(Env(nil), func(env []string) (*exec.Cmd, error) {
		cmd := exec.Command("bash", "-c", script+"sleep 0.1; echo ready >&3; sleep 60 | sleep 60")
		cmd.Env, cmd.ExtraFiles = env, []*os.File{witness}
		return cmd, nil
	})
}

func TestMain(m *testing.M) {
	if os.Getenv("STET_TEST_OWNER") != "" {
		_, _ = stubborn(new(Supervisor), os.Stdout)
		time.Sleep(time.Minute)
	}
	m.Run()
}

func TestNothingIsLeft(t *testing.T) {
	for _, ending := range []string{"stop", "close", "kill -9"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			read, witness, _ := os.Pipe()
			var supervisor Supervisor
			defer supervisor.Close()
			var end func()
			var err error
			if ending == "kill -9" {
				owner := exec.Command(os.Args[0])
				owner.Env, owner.Stdout = append(os.Environ(), "STET_TEST_OWNER=1"), witness
				err, end = owner.Start(), func() { _, _ = owner.Process.Kill(), owner.Wait() }
			} else {
				var p *Process
				p, err = stubborn(&supervisor, witness)
				end = supervisor.Close
				if ending == "stop" {
					end = p.Stop
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			_, _ = witness.Close(), read.SetDeadline(time.Now().Add(30*time.Second))
			if line, err := bufio.NewReader(read).ReadString('\n'); line != "ready\n" {
				t.Fatal(line, err)
			}
			end()
			if _, err := io.ReadAll(read); err != nil {
				t.Fatalf("a process still holds the pipe: %v", err)
			}
		})
	}
}

func TestOutputIsBounded(t *testing.T) {
	var o Output
	chunk := []byte(strings.Repeat("whole-word\n", 3000))
	for range 1000 {
		_, _ = o.Write(chunk)
	}
	_, _ = o.Write([]byte("end"))
	if last := o.Last(20); last != "whole-word\nend" {
		t.Fatalf("%q", last)
	}
	text := o.Take()
	if len(text) > keptHead+2*keptTail+100 || !strings.Contains(text, "whole-word\n[") || !strings.Contains(text, "8 MB]\nwhole-word\n") || o.Take() != "" {
		t.Fatalf("kept %d bytes", len(text))
	}
}

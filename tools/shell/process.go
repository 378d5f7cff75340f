package shell

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	// lingering is how long output is awaited after the command has exited, when a child of it still holds the pipe.
	lingering = 100 * time.Millisecond
	// grace is the time between TERM and KILL, in which git, say, removes its lock files.
	grace = 300 * time.Millisecond
)

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// Process is a command and all that it starts.
type Process struct {
	Output   Output
	Terminal *Terminal // nil for a command without one
	// Exited is closed when the command itself has ended, and Done when nothing holds its output open either.
	Exited, Done <-chan struct{}

	pid   int
	mark  string
	code  int
	ended time.Time
	pipe  *os.File
	wait  func() (code int)
	gone  chan struct{} // closed when the group is empty, after which its number may be another's
}

// ExitCode is valid once Exited is closed. A signal gives 128 plus its number, as in a shell.
func (p *Process) ExitCode() int { return p.code }

// Ended is valid once Done is closed.
func (p *Process) Ended() time.Time { return p.ended }

// Running reports whether the command, or a child that holds its output, is still there.
func (p *Process) Running() bool { return !closed(p.Done) }

// AfterGone calls f, on a goroutine of its own, once the last process of the group has ended.
func (p *Process) AfterGone(f func()) {
	go func() {
		<-p.gone
		f()
	}()
}

// Stop ends the process and its descendants, whether or not they heed TERM.
func (p *Process) Stop() {
	p.signal(syscall.SIGTERM)
	wait(p.Done, grace)
	p.signal(syscall.SIGKILL)
	if !wait(p.Done, lingering) {
		_ = p.pipe.Close() // held by something beyond reach
		wait(p.Done, grace)
	}
}

func (p *Process) signal(sig syscall.Signal) {
	strays := marked(p.mark)
	if !closed(p.gone) {
		_ = syscall.Kill(-p.pid, sig)
		_ = syscall.Kill(-p.pid, syscall.SIGCONT) // one that is stopped could not act on it
	}
	for _, pid := range strays {
		if group, err := syscall.Getpgid(pid); err == nil && group != p.pid {
			_ = syscall.Kill(pid, sig)
		}
	}
}

// follow collects the output and the exit status, and returns once the process group is empty.
func (p *Process) follow(exited, done chan<- struct{}) {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		buf := buffers.Get().(*[32 << 10]byte)
		defer buffers.Put(buf)
		for {
			n, err := p.pipe.Read(buf[:])
			_, _ = p.Output.Write(buf[:n])
			if p.Terminal != nil {
				p.Terminal.show(buf[:n])
			}
			if err != nil {
				_ = p.pipe.Close()
				return
			}
		}
	}()
	p.code = p.wait()
	end := func() {
		<-drained
		p.ended = time.Now()
		close(done)
	}
	if wait(drained, lingering) {
		end()
	} else {
		go end()
	}
	close(exited)
	for syscall.Kill(-p.pid, 0) == nil {
		time.Sleep(time.Second)
	}
	close(p.gone)
	if p.Terminal != nil {
		_ = p.Terminal.leader.Close()
	}
}

func waitFor(cmd *exec.Cmd) (code int) {
	_ = cmd.Wait()
	if cmd.ProcessState == nil {
		return -1
	}
	return exitCode(cmd.ProcessState.Sys().(syscall.WaitStatus))
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

func wait(c <-chan struct{}, limit time.Duration) bool {
	select {
	case <-c:
		return true
	case <-time.After(limit):
		return false
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

package tools

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"stet/tools/sandbox"
	"stet/tools/shell"
	"stet/tools/watch"
)

// awaitCommand runs in a standby. It ends if stet does.
const awaitCommand = `IFS= read -rd '' STET_NEXT && eval "$STET_NEXT"`

// A standby is a sandbox that has been set up ahead of its command, since that takes longer than most commands do.
// It serves one command, and only if a new sandbox would be the same.
type standby struct {
	*shell.Process
	env   []string      // as the supervisor gave it, with the process's mark last
	args  []string      // all but the script
	files []fs.FileInfo // what each argument named before the set-up, or nil
	input *os.File
	ready chan struct{} // closed once the set-up is over

	mu     sync.Mutex
	thread int    // the waiting shell's
	mounts []byte // its table, when the set-up was over
	job    *watch.Options
	ended  bool
}

// startStandby returns once the sandbox is set up, or nil if it cannot be started.
func (x *Executor) startStandby(level sandbox.Level, scope sandbox.Scope) *standby {
	input, output, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer func() { _ = input.Close() }()
	s := &standby{input: output, ready: make(chan struct{})}
	g := &guard{call: call{Executor: x}, script: awaitCommand, level: level, scope: scope}
	start := x.watchedStart(watch.Options{Handle: s.handle, Ended: s.end})
	s.Process, err = x.supervisor.StartWith(start, x.environ(), func(env []string) (*exec.Cmd, error) {
		cmd, err := g.command(env, true)
		if err == nil {
			cmd.Stdin = input
			s.env, s.args = env, cmd.Args[:len(cmd.Args)-1]
			s.files = statAll(s.args)
		}
		return cmd, err
	})
	if err != nil {
		_ = output.Close()
		return nil
	}
	select {
	case <-s.ready:
	case <-s.Exited:
	case <-x.lifetime.Done():
	}
	return s
}

// handle passes calls on to the job. Before there is one they are the waiting shell's own, and the first ends the set-up.
func (s *standby) handle(ctx context.Context, e *watch.Event) watch.Reply {
	s.mu.Lock()
	job := s.job
	if s.thread == 0 {
		s.thread, s.mounts = e.Thread, mountTable(e.Thread)
		close(s.ready)
	}
	s.mu.Unlock()
	if job == nil {
		return watch.Reply{}
	}
	return job.Handle(ctx, e)
}

func (s *standby) end() {
	s.mu.Lock()
	job := s.job
	s.ended = true
	s.mu.Unlock()
	if job != nil {
		job.Ended()
	}
}

// run gives the standby a job's command, unless its view has changed or is not the one that the command is to have.
func (s *standby) run(j *job, calls watch.Options) bool {
	if !slices.Equal(s.env[:len(s.env)-1], j.guard.environ()) {
		return false
	}
	cmd, err := j.guard.command(s.env, true)
	if err != nil || !slices.Equal(s.args, cmd.Args[:len(cmd.Args)-1]) || !slices.EqualFunc(s.files, statAll(s.args), sameFile) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The kernel drops a mount whose file is removed or replaced from outside, and follows one that is moved.
	if s.ended || s.mounts == nil || !bytes.Equal(s.mounts, mountTable(s.thread)) {
		return false
	}
	s.job = &calls
	s.Output.Take() // the command's own shell will repeat any warning
	var script strings.Builder
	for _, setting := range j.connections.env() {
		fmt.Fprintf(&script, "export %s\n", quote(setting))
	}
	fmt.Fprintf(&script, "exec bash -c %s </dev/null\x00", quote(j.command))
	go func() {
		_, _ = s.input.WriteString(script.String()) // if the shell has been killed, its exit code says so
		s.dismiss()
	}()
	return true
}

// dismiss ends a standby that has no command.
func (s *standby) dismiss() { _ = s.input.Close() }

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func mountTable(thread int) []byte {
	table, err := os.ReadFile(fmt.Sprintf("/proc/%d/mountinfo", thread))
	if err != nil {
		return nil
	}
	return table
}

func statAll(args []string) []fs.FileInfo {
	files := make([]fs.FileInfo, len(args))
	for i, arg := range args {
		if filepath.IsAbs(arg) && (i == 0 || arg != args[i-1]) {
			files[i], _ = os.Stat(arg)
		}
	}
	return files
}

// sameFile looks at the time of a file too, since its successor may get its number.
func sameFile(was, is fs.FileInfo) bool {
	if was == nil || is == nil {
		return was == is
	}
	return os.SameFile(was, is) && (!was.Mode().IsRegular() || was.ModTime().Equal(is.ModTime()))
}

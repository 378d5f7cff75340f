// Package sandbox confines commands with the operating system's own means: bubblewrap on Linux, Seatbelt on macOS.
package sandbox

import (
	"cmp"
	"errors"
	"os/exec"
	"runtime"
	"sync"

	"stet/internal/files/realpath"
)

// Level is how far a command is confined.
type Level int

// The levels.
const (
	None     Level = iota // the person's own rights
	Project               // writes the project, a temporary folder and build caches; no outside network
	ReadOnly              // as Project, but writes the temporary folder alone
)

// Options says what confined commands may reach. Paths are absolute.
type Options struct {
	Root     string
	Writable []string // further folders that count as the project
	Hidden   []string // stet's own folders
	Readable []string // visible although inside Hidden
	// Denied reports the files and folders of the project that a rule forbids reading. It may be nil.
	Denied func(path string) bool
}

// Sandbox confines the commands of one process, which share a temporary folder and a network. It is safe for
// concurrent use.
type Sandbox struct {
	opts   Options
	probe  func() error
	caches func() []string

	mu      sync.Mutex
	closed  bool
	holder  *keeper
	project []string // resolved once, so that a link made later gains nothing
	secrets finder
}

// New does no I/O: the sandbox starts with its first use.
func New(opts Options) *Sandbox {
	s := &Sandbox{opts: opts, caches: sync.OnceValue(buildCaches)}
	s.probe = sync.OnceValue(s.start)
	return s
}

// Available is nil if commands can be confined here, and otherwise says how to get a sandbox.
func (s *Sandbox) Available() error {
	if s == nil {
		return errors.New("no sandbox is set up")
	}
	return s.probe()
}

// Command prepares script for bash, to run in dir with env (nil for stet's own). The caller sets the pipes and Setsid,
// and starts it. Killing its process group ends everything that a confined command started.
func (s *Sandbox) Command(level Level, script, dir string, env []string) (*exec.Cmd, error) {
	if level == None {
		cmd := exec.Command("bash", "-c", script)
		cmd.Dir, cmd.Env = dir, env
		return cmd, cmd.Err
	}
	if err := s.Available(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.revive(); err != nil {
		return nil, err
	}
	v := s.view(level, script)
	dir = realpath.Of(cmp.Or(dir, s.opts.Root))
	if runtime.GOOS == "darwin" {
		cmd := exec.Command(seatbelt, "-p", profile(v), "bash", "-c", script)
		cmd.Dir, cmd.Env = dir, v.environ(env, v.temp)
		return cmd, cmd.Err
	}
	return s.holder.command(v, script, dir, v.environ(env, "/tmp"))
}

// Close ends whatever still runs in the sandbox and removes its temporary folder.
func (s *Sandbox) Close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.holder != nil {
		s.holder.stop()
	}
}

func (s *Sandbox) start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opts.Root = realpath.Of(s.opts.Root)
	s.project = existing(append([]string{s.opts.Root}, s.opts.Writable...))
	return s.revive()
}

// revive starts the keeper, again if someone has killed it.
func (s *Sandbox) revive() (err error) {
	switch {
	case s.closed:
		return errors.New("the sandbox is closed")
	case s.holder == nil || s.holder.ended():
		s.holder, err = startKeeper(s.opts.Root)
	}
	return err
}

// Package sandbox confines commands with the operating system's own means: bubblewrap on Linux, Seatbelt on macOS.
//
// A command sees only what its view lists: the system, the project, toolchains, caches, and a home and a temporary
// folder of the sandbox's own. Covers lie over the secrets and settings in there. On Linux a view can be widened
// while its command runs.
package sandbox

import (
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
	Project               // writes the project, caches and the private folders
	ReadOnly              // writes the private folders alone
)

// Options says what confined commands may reach. Paths are absolute.
type Options struct {
	Root     string
	Writable []string // further folders that count as the project
	Hidden   []string // stet's own folders
	Readable []string // visible although inside Hidden
	Home     string   // where the private home is kept; without it, it goes when the sandbox closes
}

// Spec describes one command.
type Spec struct {
	Level  Level
	Script string
	Env    []string // nil for stet's own
	Scope
	// Watched says that the command's calls are reported, so that what it needs can be opened while it waits.
	Watched bool
	// ClosedPorts are the ports on loopback that it must not reach, where the sandbox has no network of its own.
	ClosedPorts []uint16
}

// Scope is what the rules and the person's answers add to one command's view, and take from it.
type Scope struct {
	Grants     []Grant
	Worktrees  []string // the folders that it gives to `git worktree add`
	Particular bool     // its own line asks for some of those, so the next command will not have them
	Git        bool     // it runs git in order to change the repository
	Denied     []string // files and folders that a rule forbids reading
	// Denies reports any path that the config denies, and Unlocks a secret that a rule allows reading. Both may be nil.
	Denies, Unlocks func(path string) bool
}

// Grant opens a real path. That of a folder does not open the secrets and settings in it.
type Grant struct {
	Path   string
	Via    string // the name by which the command knows it, if that leads through links
	Write  bool
	Folder bool // what it is to be if it does not exist yet
}

// Sandbox confines the commands of one process, which share the private folders and a network. It is safe for
// concurrent use.
type Sandbox struct {
	opts     Options
	project  []string // resolved once, so that a link made later gains nothing
	probe    func() error
	history  history
	programs sync.Map // their paths, by name

	mu          sync.Mutex
	closed      bool
	holder      *holder
	stage       *stage         // may be nil
	mountPoints map[string]int // those that grants have made, with the number of commands that use each
	standing    view           // what every command sees
	stripped    []string       // settings of which the private home has a copy without the credentials
	worktrees   []string       // those that commands have made
	finder      finder
}

// New starts nothing: the sandbox starts with its first use.
func New(opts Options) *Sandbox {
	opts.Root = realpath.Of(opts.Root)
	s := &Sandbox{opts: opts, mountPoints: map[string]int{}, project: existing(append([]string{opts.Root}, opts.Writable...))}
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

// Prepare sets up a script for bash, to run in dir. The caller gives Cmd its pipes and Setsid, starts it, and calls
// Close when it has ended. Killing its process group ends everything that a confined command started.
func (s *Sandbox) Prepare(spec Spec, dir string) (*Run, error) {
	if spec.Level == None {
		bash, err := realpath.Program("bash", dir)
		if err != nil {
			return nil, err
		}
		cmd := exec.Command(bash, "-c", spec.Script)
		cmd.Args[0] = "bash" // as its messages call it
		cmd.Dir, cmd.Env = dir, spec.Env
		return &Run{Cmd: cmd}, cmd.Err
	}
	if err := s.Available(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.revive(); err != nil {
		return nil, err
	}
	r := s.newRun(spec)
	dir = realpath.Of(dir)
	if runtime.GOOS == "darwin" {
		r.Cmd = s.seatbeltCommand(r)
	} else {
		if s.stage != nil && s.stage.stale() {
			s.stage.stop()
			s.stage = s.startStage()
		}
		var err error
		r.Cmd, err = s.holder.bubblewrapCommand(r.view().effective(), s.stage, []string{"--chdir", dir, "--", "bash", "-c", spec.Script}, environ(spec, "/tmp"))
		if err != nil {
			return nil, err
		}
	}
	r.Cmd.Dir = dir
	return r, r.Cmd.Err
}

// Close removes the temporary folder. Commands that still run are their starter's to end.
func (s *Sandbox) Close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.stage.stop()
	if s.holder != nil {
		s.holder.stop()
	}
}

func (s *Sandbox) start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.revive()
}

// revive starts the holder, again if someone has killed it, and lays out the standing view meanwhile.
func (s *Sandbox) revive() error {
	switch {
	case s.closed:
		return errors.New("the sandbox is closed")
	case s.holder != nil && !s.holder.ended():
		return nil
	}
	var git gitSettings
	var tools []mount
	var finding sync.WaitGroup
	finding.Go(func() {
		tools = toolchains(s.project)
		git = s.readGitSettings(s.opts.Root)
	})
	h, err := s.startHolder()
	finding.Wait()
	s.standing = newView(append(s.fixedMounts(git), tools...))
	if err != nil {
		return err
	}
	private, err := s.privateMounts(h)
	if err != nil {
		h.stop()
		return err
	}
	s.holder, s.standing = h, newView(append(s.standing, private...))
	s.stripped = s.standing.copySettings(git)
	if runtime.GOOS == "linux" {
		s.stage.stop()
		s.stage = s.startStage()
	}
	return nil
}

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"stet/internal/files/realpath"
)

// program finds one that stet runs with the person's rights. It passes over the project's part of the PATH, such as
// .venv/bin, where a command could put its own.
func (s *Sandbox) program(name string) (string, error) {
	if path, ok := s.programs.Load(name); ok {
		return path.(string), nil
	}
	path, err := realpath.Program(name, s.project...)
	if err == nil {
		s.programs.Store(name, path)
	}
	return path, err
}

// wrappers run before a confined command does, on Linux.
type wrappers struct{ nsenter, bwrap string }

func (s *Sandbox) wrappers() (w wrappers, err error) {
	const missing = "%s is not installed: install the %s package (apt install %[2]s, dnf install %[2]s)"
	if w.bwrap, err = s.program("bwrap"); err != nil {
		return w, fmt.Errorf(missing, "bwrap", "bubblewrap")
	}
	if w.nsenter, err = s.program("nsenter"); err != nil {
		return w, fmt.Errorf(missing, "nsenter", "util-linux")
	}
	return w, nil
}

// Wrappers are the programs that run before a confined command does.
func (s *Sandbox) Wrappers() []string {
	w, _ := s.wrappers()
	return []string{w.nsenter, w.bwrap}
}

// git is for subcommands that only look. It starts no program that a repository names.
func (s *Sandbox) git(dir string, args ...string) *exec.Cmd {
	path, _ := s.program("git") // without it, the command fails to start
	cmd := exec.Command(path, append([]string{"--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_NO_LAZY_FETCH=1")
	return cmd
}

// gitOutput is empty if git fails.
func (s *Sandbox) gitOutput(dir string, args ...string) string {
	out, err := s.git(dir, args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// Package harness runs the real stet binary against the simulator, in a scratch home and project. It serves the
// end-to-end tests, the benchmark and the README's picture, and is not linked into stet.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"stet/internal/llm/sim"
)

// Build compiles stet into dir, as a release would, and returns its path.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "stet")
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "stet/cmd/stet")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building stet: %w\n%s", err, out)
	}
	return binary, nil
}

// Setup is one person's set-up.
type Setup struct {
	Binary     string
	Home, Root string
	URL        string
	Sim        *sim.Server
	Env        []string
	Account    *syscall.Credential // whose rights stet runs with; nil is this process's
	stop       func()
}

// New sets up a home and an empty project under dir, with every provider pointing at one simulator.
func New(binary, dir string, opts sim.Options) (*Setup, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	r := &Setup{Binary: binary, Home: filepath.Join(dir, "home"), Root: filepath.Join(dir, "project"), Sim: sim.New(opts)}
	for _, folder := range []string{r.Home, r.Root} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return nil, err
		}
	}
	if r.URL, r.stop, err = r.Sim.Listen(); err != nil {
		return nil, err
	}
	r.Env = append(sim.ProviderEnv(r.URL), "HOME="+r.Home, "PATH="+os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8")
	return r, nil
}

// Command prepares stet to run in the project.
func (r *Setup) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.Binary, args...)
	cmd.Dir, cmd.Env = r.Root, r.Env
	if r.Account != nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: r.Account}
	}
	return cmd
}

// Close stops the simulator.
func (r *Setup) Close() { r.stop() }

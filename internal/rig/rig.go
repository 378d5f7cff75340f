// Package rig runs the real stet binary against the simulator, in a scratch home and project. It serves the
// end-to-end tests, the benchmark and the README's picture, and is not linked into stet.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"stet/internal/sim"
)

// Key is the API key that the rig gives every provider.
const Key = "sk-rig-0123456789abcdef"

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

// Rig is one person's set-up.
type Rig struct {
	Binary     string
	Home, Root string
	URL        string
	Sim        *sim.Server
	Env        []string
	stop       func()
}

// New sets up a home and an empty project under dir, with every provider pointing at one simulator.
func New(binary, dir string, opts sim.Options) (*Rig, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	r := &Rig{Binary: binary, Home: filepath.Join(dir, "home"), Root: filepath.Join(dir, "project"), Sim: sim.New(opts)}
	for _, folder := range []string{r.Home, r.Root} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return nil, err
		}
	}
	if r.URL, r.stop, err = r.Sim.Listen(); err != nil {
		return nil, err
	}
	r.Env = append(ProviderEnv(r.URL), "HOME="+r.Home, "PATH="+os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8")
	return r, nil
}

// ProviderEnv points every built-in provider at a simulator.
func ProviderEnv(url string) (env []string) {
	for name, path := range map[string]string{
		"ANTHROPIC": "", "OPENAI": "/v1", "DEEPSEEK": "/deepseek", "GEMINI": "", "QWEN": "/qwen/v1",
		"OPENROUTER": "/openrouter/v1", "OLLAMA": "/ollama/v1", "LLAMACPP": "/llamacpp/v1",
	} {
		env = append(env, name+"_BASE_URL="+url+path, name+"_API_KEY="+Key)
	}
	return env
}

// Command prepares stet to run in the project.
func (r *Rig) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.Binary, args...)
	cmd.Dir, cmd.Env = r.Root, r.Env
	return cmd
}

// Close stops the simulator.
func (r *Rig) Close() { r.stop() }

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"stet/internal/files/realpath"
)

// A fixture is a home folder with a project in it, both in the temporary folder.
type fixture struct {
	*Sandbox
	t          testing.TB
	home, root string
	scope      Scope
}

func newFixture(t testing.TB, files map[string]string) *fixture {
	t.Helper()
	home := realpath.Of(t.TempDir())
	r := &fixture{t: t, home: home, root: home + "/app"}
	if os.Getenv("GOCACHE") == "" {
		cache, _ := os.UserCacheDir()
		t.Setenv("GOCACHE", cache+"/go-build") // a cold one takes a minute
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home+"/.config")
	t.Setenv("XDG_CACHE_HOME", home+"/.cache")
	r.write(map[string]string{"app/main.txt": "main\n", ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
	r.write(files)
	return r
}

func (r *fixture) write(files map[string]string) {
	r.t.Helper()
	for name, text := range files {
		path := filepath.Join(r.home, name)
		must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(r.t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *fixture) open(opts Options) *fixture {
	r.t.Helper()
	if runtime.GOOS != "linux" {
		r.t.Skip("needs bubblewrap, and so Linux")
	}
	if opts.Root == "" {
		opts.Root = r.root
	}
	opened := &fixture{New(opts), r.t, r.home, opts.Root, Scope{}}
	r.t.Cleanup(opened.Close)
	if err := opened.Available(); err != nil {
		r.t.Skip("no sandbox: ", err)
	}
	return opened
}

func (r *fixture) command(level Level, script string) *exec.Cmd {
	r.t.Helper()
	run, err := r.Prepare(Spec{Level: level, Script: script, Scope: r.scope}, r.root)
	must(r.t, err)
	cmd := run.Cmd
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// ok runs a script that must succeed.
func (r *fixture) ok(level Level, script string) string {
	r.t.Helper()
	out, err := r.command(level, "set -e; "+script).CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// refused runs scripts that must each fail.
func (r *fixture) refused(level Level, scripts ...string) {
	r.t.Helper()
	for _, script := range scripts {
		out, err := r.command(level, script).CombinedOutput()
		if err == nil || strings.Contains(string(out), "bwrap:") {
			r.t.Errorf("%s: %v\n%s", script, err, out)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// running reports whether any process has mark in its command line.
func running(mark string) bool {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), mark) {
			return true
		}
	}
	return false
}

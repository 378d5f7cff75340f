package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stet/internal/config/claude"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
	"stet/tools/shell"
)

const (
	slow       = 3 * time.Second // from here on the person is told what stet is waiting for
	maxTimeout = 24 * time.Hour
	maxStdout  = 16 << 20
	shellName  = "stet-hook" // $0, with which the shell starts its own complaints
)

// exit is how a hook ended.
type exit struct {
	code           int
	stdout, stderr string
}

var errTimeout = errors.New("timed out")

// timeout has Claude Code's defaults.
func (e *entry) timeout() time.Duration {
	switch {
	case e.Timeout > 0:
		return time.Duration(min(e.Timeout, maxTimeout.Seconds()) * float64(time.Second))
	case e.Event == claude.SessionEnd:
		return lastMoment
	case e.Event == claude.UserPromptSubmit:
		return 30 * time.Second
	}
	return 10 * time.Minute
}

// runOne gives the zero Result for a hook that fails, and names it to the person.
func (r *Runner) runOne(ctx context.Context, e *entry, stdin []byte, env []string, to Listener) Result {
	if !e.Async && e.timeout() > slow {
		waiting := time.AfterFunc(slow, func() {
			if _, told := e.told.LoadOrStore(slow, true); !told {
				to.Note(strings.TrimSpace(fmt.Sprintf("Waiting up to %s for the %s. %s", e.timeout(), e.name(), e.StatusMessage)))
			}
		})
		defer waiting.Stop()
	}
	if e.Plugin != nil {
		_ = os.MkdirAll(e.Plugin.Data, 0o700) // a hook that needs it will say so
	}
	ended, err := r.execute(ctx, r.command(e), slices.Concat(env, e.pluginEnv()), stdin, e.timeout())
	from := " (" + home.Shorten(e.Path) + ")"
	switch {
	case ctx.Err() != nil:
	case errors.Is(err, errTimeout) && e.timeouts.Add(1) >= maxTimeouts:
		e.warnOnce(to, fmt.Sprintf("has timed out %d times in a row, and is left out until stet restarts%s.", maxTimeouts, from))
	case errors.Is(err, errTimeout):
		to.Warn(fmt.Sprintf("The %s was stopped after %s, and decided nothing%s.", e.name(), e.timeout(), from))
	case err != nil:
		e.warnOnce(to, "failed, and decided nothing"+from+": "+err.Error())
	default:
		e.timeouts.Store(0)
		result, complaint := e.read(ended, to)
		if complaint != "" {
			e.warnOnce(to, complaint+from)
		}
		return result
	}
	return Result{}
}

// shellPath prefers bash, which is what sh means on the Macs where many hooks were written.
func (r *Runner) shellPath() string {
	path, _ := realpath.Program("bash", r.opts.Root)
	return cmp.Or(path, "/bin/sh")
}

func (r *Runner) command(e *entry) []string {
	if e.Args == nil {
		// The shell expands the variables. Only within single quotes does it need help.
		script := e.Command
		if strings.Contains(script, "'${CLAUDE_PLUGIN_") {
			script = e.expand(script, "${CLAUDE_PROJECT_DIR}")
		}
		return []string{r.shellPath(), "-c", script, shellName}
	}
	words := append([]string{e.Command}, e.Args...)
	for i, word := range words {
		words[i] = e.expand(word, r.opts.Root)
	}
	return words
}

func (e *entry) expand(text, root string) string {
	if e.Plugin != nil {
		text = e.Plugin.Expand(text)
	}
	return strings.ReplaceAll(text, "${CLAUDE_PROJECT_DIR}", root)
}

func (e *entry) pluginEnv() []string {
	if e.Plugin == nil {
		return nil
	}
	return []string{"CLAUDE_PLUGIN_ROOT=" + e.Plugin.Root, "CLAUDE_PLUGIN_DATA=" + e.Plugin.Data}
}

func (r *Runner) environ() []string {
	return append(shell.Env(r.keyVars(), r.Env()...), "CLAUDE_PROJECT_DIR="+r.opts.Root)
}

func (r *Runner) keyVars() []string {
	if r.opts.KeyVars == nil {
		return nil
	}
	return r.opts.KeyVars()
}

// execute runs a program to its end, and ends all that it started if it takes too long.
func (r *Runner) execute(ctx context.Context, words, env []string, stdin []byte, timeout time.Duration) (exit, error) {
	var stdout cappedBuffer
	start := func(cmd *exec.Cmd) error {
		// A child that is left running may hold the pipes for ever.
		cmd.Stdin, cmd.Stdout, cmd.WaitDelay = bytes.NewReader(stdin), &stdout, 500*time.Millisecond
		return cmd.Start()
	}
	p, err := r.supervisor.StartWith(start, append(r.environ(), env...), func(env []string) (*exec.Cmd, error) {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env = r.opts.Root, env
		return cmd, nil
	})
	if err != nil {
		return exit{}, err
	}
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	select {
	case <-p.Exited:
	case <-ctx.Done():
		p.Stop()
		return exit{}, ctx.Err()
	case <-deadline.C:
		p.Stop()
		return exit{}, errTimeout
	}
	if stdout.over && p.ExitCode() != 2 {
		return exit{}, fmt.Errorf("it printed more than %d MB", maxStdout>>20)
	}
	return exit{p.ExitCode(), strings.TrimSpace(plain.Decode(stdout.data)), strings.TrimSpace(plain.Valid(p.Output.Take()))}, nil
}

// cappedBuffer drops what comes after maxStdout.
type cappedBuffer struct {
	data []byte
	over bool
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	b.over = b.over || len(b.data)+len(data) > maxStdout
	if !b.over {
		b.data = append(b.data, data...)
	}
	return len(data), nil
}

// envFile gives SessionStart hooks a file for lines such as "export NAME=value". export puts what they wrote in force.
func (r *Runner) envFile() (env []string, export func(context.Context, Listener)) {
	path, err := r.file("env.sh")
	if err != nil {
		return nil, func(context.Context, Listener) {}
	}
	return []string{"CLAUDE_ENV_FILE=" + path}, func(ctx context.Context, to Listener) {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			return
		}
		defer func() { _ = os.Remove(path) }()
		const script = `. "$1" >&2; for name in $(compgen -e); do printf '%s=%s\0' "$name" "${!name}"; done`
		ended, err := r.execute(ctx, []string{r.shellPath(), "-c", script, shellName, path}, nil, nil, 30*time.Second)
		if err != nil || ended.stdout == "" {
			to.Warn("What SessionStart hooks wrote to CLAUDE_ENV_FILE could not be read: " + cmp.Or(err, errors.New(ended.stderr)).Error())
			return
		}
		before := r.environ()
		exported := slices.DeleteFunc(strings.Split(ended.stdout, "\x00"), func(setting string) bool {
			name, _, _ := strings.Cut(setting, "=")
			return slices.Contains(before, setting) || slices.Contains([]string{"", "_", "PWD", "OLDPWD", "SHLVL", "STET_COMMAND"}, name)
		})
		if earlier := r.exported.Load(); earlier != nil {
			exported = slices.Concat(*earlier, exported)
		}
		r.exported.Store(&exported)
	}
}

// unstartable reports whether an exit status of 2 is a shell's or an interpreter's, which could not read the hook's own
// script. Taking that for a veto would refuse every prompt or call.
func (e *entry) unstartable(stderr string) bool {
	first, _, _ := strings.Cut(stderr, "\n")
	if strings.HasPrefix(first, shellName+": -c: ") {
		return true
	}
	says := func(part string) bool { return strings.Contains(strings.ToLower(first), part) }
	if !slices.ContainsFunc([]string{"can't open", "cannot open", "failed to spawn", "syntax error", "unexpected eof"}, says) {
		return false
	}
	return slices.ContainsFunc(append(strings.Fields(e.Command), e.Args...), func(word string) bool {
		word = strings.Trim(word, `"';`)
		isScript := slices.Contains([]string{".sh", ".bash", ".py"}, filepath.Ext(word)) || strings.Contains(word, "hooks/")
		return isScript && strings.Contains(first, filepath.Base(word))
	})
}

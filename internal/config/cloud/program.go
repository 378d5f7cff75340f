package cloud

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"stet/internal/files/home"
	"stet/internal/text/plain"
)

// maxQuoted is how much of another program's or a server's complaint an error repeats.
const maxQuoted = 240

// pathVars name files, which a program that runs in another folder must still find.
var pathVars = []string{"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG", googleFileVar}

// run gives the start of what a program wrote to its two outputs.
func (s Settings) run(ctx context.Context, program string, args ...string) (out, complaints []byte, err error) {
	stdout, stderr := plain.Head{Limit: maxFile}, plain.Head{Limit: maxFile}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, 100*time.Millisecond
	// Not in the project, where Python would import a stranger's code.
	cmd.Dir = "/"
	if _, err := os.Stat(home.Dir()); err == nil {
		cmd.Dir = home.Dir()
	}
	cmd.Env = cmd.Environ()
	for name, value := range s.Vars {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	for _, name := range pathVars {
		if s.Var(name) != "" {
			cmd.Env = append(cmd.Env, name+"="+s.path(name, ""))
		}
	}
	// Without a terminal, a prompt for a code fails at once and does not fight the screen for keys.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	switch err = cmd.Run(); {
	case errors.Is(err, exec.ErrWaitDelay): // it has left a helper running
		err = nil
	case err != nil && ctx.Err() != nil:
		err = errors.New("it took too long")
	}
	return stdout.Data, stderr.Data, err
}

// runTool runs a vendor's program, whose complaint is fit to show.
func (s Settings) runTool(ctx context.Context, program string, args ...string) ([]byte, error) {
	out, complaints, err := s.run(ctx, program, args...)
	text := strings.TrimSpace(string(complaints))
	if at := strings.Index(text, "ERROR:"); at >= 0 { // warnings come first
		text = text[at+len("ERROR:"):]
	}
	switch {
	case err == nil:
		return out, nil
	case text == "":
		return nil, fmt.Errorf("%s failed (%w)", program, err)
	}
	return nil, fmt.Errorf("%s said: %s", program, strings.TrimRight(plain.Line(text, maxQuoted), ". "))
}

func runJSON[T any](ctx context.Context, s Settings, into *T, program string, args ...string) error {
	out, err := s.runTool(ctx, program, args...)
	if err != nil {
		return err
	}
	return decode(program, out, into)
}

// notInstalled also holds for a program that only a relative folder of PATH has, since that would be the project's.
func notInstalled(err error) bool {
	return errors.Is(err, exec.ErrNotFound) || errors.Is(err, exec.ErrDot)
}

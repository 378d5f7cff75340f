// Command stet is a terminal coding agent that never rewrites what the model has been sent.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"os/user"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
	"stet/internal/config"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/command"
	"stet/session/try"
	"stet/session/try/filecopy"
)

// version is set by the release build.
var version string

// The exit codes. A signal gives 128 plus its number.
const (
	exitFailed = 1
	exitUsage  = 2
	exitLimit  = 3
)

func misuse(format string, args ...any) error {
	return command.UsageError(fmt.Sprintf(format, args...))
}

type signalled syscall.Signal

func (s signalled) Error() string { return "stopped by a signal: " + syscall.Signal(s).String() }

// grace is how long stet has to store its work after a signal, such as when its output is blocked.
const grace = 5 * time.Second

// gcPercent trades a little CPU for memory: the heap is mostly the history, which is never garbage.
const gcPercent = 50

func main() {
	filecopy.Enter()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("HOME") == "" { // as under cron, or in some containers
		if account, err := user.Current(); err == nil {
			_ = os.Setenv("HOME", account.HomeDir) // the name is valid
		}
	}
	ctx := untilSignalled()
	if len(os.Args) == 2 && os.Args[1] == try.WorkerFlag {
		exit(exitCode(ctx, nil, try.Work(ctx, os.Stdin, os.Stdout, app.OpenAttempt)))
	}
	root := rootCommand()
	root.SetArgs(arguments(root, os.Args[1:]))
	cmd, err := root.ExecuteContextC(ctx)
	exit(exitCode(ctx, cmd, err))
}

// exit lets a sign-in that is being renewed reach the disk, since its old token no longer works.
func exit(code int) {
	config.FinishRenewals()
	os.Exit(code)
}

// untilSignalled ends at the first signal. A second one, or the end of the grace, ends the process.
func untilSignalled() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Caught, a closed pipe is an error from Write, so that stet can finish storing and end its children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		first, _ := (<-signals).(syscall.Signal)
		cancel(signalled(first))
		signal.Reset(syscall.SIGINT, syscall.SIGTERM)
		time.Sleep(grace)
		os.Exit(128 + int(first))
	}()
	return ctx
}

func exitCode(ctx context.Context, cmd *cobra.Command, err error) int {
	if sig, ok := errors.AsType[signalled](context.Cause(ctx)); ok {
		return 128 + int(sig)
	}
	if err == nil {
		return 0
	}
	if errors.Is(err, syscall.EPIPE) && errors.As(err, new(*os.PathError)) {
		return 128 + int(syscall.SIGPIPE)
	}
	warn(err.Error())
	switch {
	case cmd != nil && errors.As(err, new(command.UsageError)):
		fmt.Fprintf(os.Stderr, "Run `%s --help` for the usage.\n", cmd.CommandPath())
		return exitUsage
	case errors.As(err, new(session.LimitError)):
		return exitLimit
	}
	return exitFailed
}

func warn(text string) { fmt.Fprintln(os.Stderr, "stet: "+plain.Visible(text)) }

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		version = info.Main.Version
	}
	return strings.TrimPrefix(cmp.Or(version, "dev"), "v")
}

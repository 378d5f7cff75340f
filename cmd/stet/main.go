// Command stet is a terminal coding agent that never rewrites what the model has been sent.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"stet/internal/plain"
	"stet/session"
)

// version is set by the release build.
var version string

// The exit codes. A signal gives 128 plus its number.
const (
	exitFailed = 1
	exitUsage  = 2
	exitLimit  = 3
)

type usageError struct{ error }

type signalled syscall.Signal

func (s signalled) Error() string { return syscall.Signal(s).String() }

func main() {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	// Caught, a closed pipe is an error from Write, so that stet can finish storing and end its children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		first, _ := (<-signals).(syscall.Signal)
		cancel(signalled(first))
		signal.Reset(syscall.SIGINT, syscall.SIGTERM) // a second one ends it at once
	}()
	root := rootCommand()
	root.SetArgs(arguments(root, os.Args[1:]))
	os.Exit(exitCode(ctx, root.ExecuteContext(ctx)))
}

func exitCode(ctx context.Context, err error) int {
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
	case errors.As(err, new(usageError)):
		fmt.Fprintln(os.Stderr, "Run `stet --help` for the usage.")
		return exitUsage
	case errors.As(err, new(session.LimitError)):
		return exitLimit
	}
	return exitFailed
}

func warn(text string) { fmt.Fprintln(os.Stderr, "stet: "+plain.Visible(text)) }

// arguments lets the prompt of -p be any text: the name of a subcommand, or a list that starts with a dash.
func arguments(root *cobra.Command, args []string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return arg == "-p" || arg == "--print" })
	if at < 0 || slices.Contains(args[:at], cobra.ShellCompRequestCmd) {
		return args
	}
	root.ResetCommands()
	root.CompletionOptions.DisableDefaultCmd = true
	if at++; at < len(args) && !slices.Contains(args, "--") {
		if name, _, _ := strings.Cut(args[at], "="); strings.HasPrefix(name, "-") && strings.ContainsAny(name, " \n") {
			return slices.Concat(args[:at], args[at+1:], []string{"--", args[at]})
		}
	}
	return args
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		version = info.Main.Version
	}
	return strings.TrimPrefix(cmp.Or(version, "dev"), "v")
}

//go:build !linux || !(amd64 || arm64)

package watch

import (
	"os"
	"os/exec"
)

// Available returns nil if commands can be watched here, and else an ErrUnavailable that says why not.
func Available() error { return ErrUnavailable }

// Start starts cmd with its calls, and those of all that it starts, reported to opts.Handle.
func Start(*exec.Cmd, Options) error { return ErrUnavailable }

type waiting struct{}

// Detach lets the command's other calls be handled while this handler carries on.
func (*Event) Detach() {}

// Waiting says whether the caller is still there.
func (*Event) Waiting() bool { return false }

// Returned gives a function that says, at any later time, whether the call is over.
func (*Event) Returned() func() bool { return nil }

// Socket returns a duplicate of the call's socket, which the handler closes.
func (*Event) Socket() (*os.File, error) { return nil, ErrUnavailable }

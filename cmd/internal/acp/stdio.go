package acp

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// TakeStdio keeps standard input and output for the protocol alone. Whatever else in the process or its children reads
// then finds nothing, and what it prints goes to standard error.
func TakeStdio() (in, out *os.File, err error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	in, inErr := divert(os.Stdin, unix.Stdin, int(nothing.Fd()))
	out, outErr := divert(os.Stdout, unix.Stdout, unix.Stderr)
	return in, out, errors.Join(inErr, outErr, nothing.Close())
}

// divert moves a stream to a descriptor that no child inherits, and puts another in its place.
func divert(stream *os.File, number, replacement int) (*os.File, error) {
	private, err := unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.Dup2(replacement, number)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot take over %s: %w", stream.Name(), err)
	}
	return os.NewFile(uintptr(private), stream.Name()), nil
}

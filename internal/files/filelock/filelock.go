// Package filelock takes advisory locks among processes. The system ends a lock with its process, however that ends.
package filelock

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Kind says who else may hold the lock meanwhile.
type Kind int

// The kinds of lock.
const (
	Shared    Kind = syscall.LOCK_SH
	Exclusive Kind = syscall.LOCK_EX
)

// ErrHeld is what Try returns when another holder is in the way.
var ErrHeld error = syscall.EWOULDBLOCK

// Try locks a file without waiting.
func Try(file *os.File, kind Kind) error { return flock(file, int(kind)|syscall.LOCK_NB) }

// Wait locks a file once no other holder is in the way.
func Wait(file *os.File, kind Kind) error { return flock(file, int(kind)) }

// Release unlocks a file and closes it. Closing alone is not enough: a child that is being started shares the
// descriptor for a moment, and a mapping keeps it for good.
func Release(file *os.File) {
	_ = flock(file, syscall.LOCK_UN) // fails only for a file that is closed already
	_ = file.Close()
}

// InFolder makes a folder if need be, and runs change while no other process is in InFolder for it. The lock is on
// the folder, so it survives the replacement of a file and leaves nothing behind.
func InFolder(dir string, change func() error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer Release(folder)
	if err := Wait(folder, Exclusive); err != nil {
		return fmt.Errorf("locking %s: %w", dir, err)
	}
	return change()
}

func flock(file *os.File, how int) error {
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// Package dirlock lets several processes take turns at reading, changing and replacing a small file.
package dirlock

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Do makes the folder if need be and runs change while no other process is in Do for it. The lock is on the
// folder, so it survives the replacement of a file and leaves nothing behind.
func Do(dir string, change func() error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	for {
		err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
		if err == nil {
			return change()
		}
		if !errors.Is(err, syscall.EINTR) {
			return fmt.Errorf("locking %s: %w", dir, err)
		}
	}
}

package atomicfile

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// unnamed opens a file that gets its path only when name is called, so that a kill while it is written leaves no litter.
func unnamed(path string, mode os.FileMode) (file *os.File, name func() error, err error) {
	fd, err := unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return nil, nil, err
	}
	self := fmt.Sprint("/proc/self/fd/", fd)
	if err := unix.Access(self, unix.F_OK); err != nil {
		_ = unix.Close(fd)
		return nil, nil, err
	}
	return os.NewFile(uintptr(fd), path), func() error { return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) }, nil
}

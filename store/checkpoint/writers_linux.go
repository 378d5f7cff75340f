package checkpoint

import (
	"errors"

	"golang.org/x/sys/unix"
)

// writers says whether some process has a file open for writing, if that can be known. The kernel grants a read
// lease only if none has.
func writers(path string) (some, known bool) {
	file, err := openRegular(path)
	if err != nil {
		return false, false
	}
	defer func() { _ = file.Close() }()
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err != nil {
		return errors.Is(err, unix.EAGAIN), errors.Is(err, unix.EAGAIN)
	}
	// Closing is not enough while a child that is being started shares the descriptor.
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	return false, true
}

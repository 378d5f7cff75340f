package checkpoint

import "golang.org/x/sys/unix"

// openForWriting says whether some process may have a file open for writing. The kernel grants a read lease only if
// none has.
func openForWriting(path string) bool {
	file, err := openRegular(path)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return err != nil
}

package checkpoint

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// openSnapshot opens a file so that its content outlasts its name. On APFS that is a clone, made in dir at no cost,
// which a write to the file does not change either.
func openSnapshot(path, dir string) (*os.File, error) {
	clone := filepath.Join(dir, rand.Text())
	if unix.Clonefile(path, clone, unix.CLONE_NOFOLLOW) != nil {
		return openRegular(path)
	}
	defer func() { _ = os.Remove(clone) }()
	return openRegular(clone)
}

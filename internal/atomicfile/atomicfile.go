// Package atomicfile replaces files so that a crash or a full disk leaves either the old bytes or the new.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Write replaces path with all of content, durably. The folder must exist; a link at path is replaced, not followed.
func Write(path string, content io.Reader, mode fs.FileMode) error {
	draft := filepath.Join(filepath.Dir(path), fmt.Sprint(".stet-", rand.Uint32()))
	file, name, err := unnamed(draft)
	if err != nil {
		name = func() error { return nil }
		if file, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return err
		}
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Chmod(mode), file.Sync()); err == nil {
		err = name()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

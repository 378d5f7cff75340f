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
	return WriteFunc(path, func(to io.Writer) error {
		_, err := io.Copy(to, content)
		return err
	}, mode)
}

// WriteFunc is Write for content that fill writes.
func WriteFunc(path string, fill func(io.Writer) error, mode fs.FileMode) error {
	draft := filepath.Join(filepath.Dir(path), fmt.Sprint(".stet-", rand.Uint32()))
	err := create(draft, fill, 0o600, func(file *os.File) error { return file.Chmod(mode) })
	if err == nil {
		if err = os.Rename(draft, path); err != nil {
			_ = os.Remove(draft)
		}
	}
	return err
}

// Create makes a file that must not exist yet, durably and with the usual permissions.
func Create(path string, fill func(io.Writer) error) error {
	return create(path, fill, 0o666, func(*os.File) error { return nil })
}

func create(path string, fill func(io.Writer) error, mode fs.FileMode, adjust func(*os.File) error) error {
	file, name, err := unnamed(path, mode)
	if err != nil {
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return err
		}
	}
	err = errors.Join(fill(file), adjust(file), file.Sync())
	switch {
	case name == nil && err != nil:
		_ = os.Remove(path)
	case name != nil && err == nil:
		err = name()
	}
	return errors.Join(err, file.Close())
}

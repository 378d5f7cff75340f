package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"stet/internal/files/filelock"

	"go.etcd.io/bbolt"
	bberrors "go.etcd.io/bbolt/errors"
)

const lockWait = 10 * time.Second

// damage marks an error as the file's fault rather than the system's.
type damage struct{ error }

// DamagedError reports a session file that cannot be read as it is.
type DamagedError struct {
	ID, Path string
	Cause    error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("session %s is damaged (%s: %v); `stet sessions repair %[1]s` recovers what can be read", e.ID, e.Path, e.Cause)
}

type access int

const (
	reading access = iota
	writing
	creating
)

// transact opens a session file for one transaction.
func transact(path string, how access, do func(*bbolt.Tx) error) error {
	err := transactFile(path, how, do)
	_, errno := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, bberrors.ErrTimeout):
		return fmt.Errorf("session %s is locked by another process: %s", idOf(path), path)
	case errors.As(err, new(damage)) && !errno:
		return &DamagedError{idOf(path), path, err}
	}
	return fmt.Errorf("session %s (%s): %w", idOf(path), path, err)
}

func (d damage) Unwrap() error { return d.error }

func transactFile(path string, how access, do func(*bbolt.Tx) error) (err error) {
	// bbolt maps the file, so a truncated one faults and overwritten pages panic.
	var file *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if file != nil {
				// A mapping left by a panic in Open would hold the lock until the process ends.
				filelock.Release(file)
			}
			err = damage{errors.New("its pages are cut off or overwritten")}
		}
	}()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout:  lockWait,
		ReadOnly: how == reading,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			if how != creating {
				flag &^= os.O_CREATE
				if info, err := os.Stat(name); err == nil && info.Size() == 0 {
					return nil, errors.New("it is empty")
				}
			}
			file, err = os.OpenFile(name, flag, mode)
			return file, err
		},
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, bberrors.ErrTimeout) {
		return err
	} else if err != nil {
		return damage{err}
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if how == reading {
		return db.View(do)
	}
	return db.Update(do)
}

// checkMetaPages reports damage to either of the two pages that start a bbolt file. bbolt itself would carry on from
// the other, and so silently drop the last commit. It must be called within a transaction.
func checkMetaPages(path string) error {
	const start, pageSizeAt, sumAt, end = 16, 24, 72, 80
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var page [end]byte
	for range 2 { // the first says where the second is
		_, err := file.ReadAt(page[:], int64(binary.NativeEndian.Uint32(page[pageSizeAt:])))
		sum := fnv.New64a()
		_, _ = sum.Write(page[start:sumAt])
		if err != nil || sum.Sum64() != binary.NativeEndian.Uint64(page[sumAt:]) {
			return damage{errors.New("one of its first two pages is overwritten")}
		}
	}
	return nil
}

// create writes a whole session file and then gives it its name, so that no half-made one is ever seen.
func create(path string, fill func(*bbolt.Tx) error) error {
	draft := path + ".new"
	_ = os.Remove(draft)
	err := transact(draft, creating, fill)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

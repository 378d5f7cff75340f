package tools

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"stet/internal/files/atomicfile"
)

// maxFile is the size of the largest file that is edited, written or remembered. Larger ones are only read in parts.
const maxFile = 16 << 20

// open opens a regular file. Anything else is refused unopened, since a pipe would block and a device might act.
func open(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		return nil, nil, errors.New("it is a folder; list it with glob")
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is a pipe, socket or device, not a regular file")
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info, err
}

func load(path string) ([]byte, fs.FileInfo, error) {
	file, info, err := open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := readAll(file, info.Size(), maxFile)
	return data, info, err
}

// readAll reads what is expected to have size bytes, and refuses more than limit.
func readAll(r io.Reader, size, limit int64) ([]byte, error) {
	if size <= limit {
		data := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
		if n, err := data.ReadFrom(io.LimitReader(r, limit+1)); n <= limit {
			return data.Bytes(), err
		}
	}
	return nil, fmt.Errorf("it is over the limit of %d MB", limit>>20)
}

// create makes a file with the mode that the person's umask gives, and never replaces one.
func create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Create(path, bytes.NewReader(data))
}

// replace changes a file's bytes and keeps its mode, owner, links and extended attributes.
func replace(path string, info fs.FileInfo, old, data []byte) error {
	// A rename asks only the folder's leave.
	if unix.Access(path, unix.W_OK) != nil {
		return errors.New("it is read-only")
	}
	stat := info.Sys().(*syscall.Stat_t)
	if stat.Nlink > 1 || !ownable(stat) || unix.Access(filepath.Dir(path), unix.W_OK) != nil {
		// A new file would part from the other hard links or from its owner, or cannot be made.
		err := overwrite(path, data)
		if err != nil {
			_ = overwrite(path, old)
		}
		return err
	}
	attributes := attributesOf(path)
	if err := atomicfile.Write(path, bytes.NewReader(data), info.Mode()); err != nil {
		return err
	}
	if int(stat.Uid) != os.Geteuid() || int(stat.Gid) != os.Getegid() {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid))
		_ = os.Chmod(path, info.Mode()) // chown clears the set-id bits
	}
	for name, value := range attributes {
		_ = unix.Setxattr(path, name, value, 0) // some are the system's to set
	}
	return nil
}

// ownable reports whether stet can give a new file this owner and group.
func ownable(stat *syscall.Stat_t) bool {
	groups, _ := os.Getgroups()
	uid := os.Geteuid()
	return uid == 0 || int(stat.Uid) == uid && slices.Contains(append(groups, os.Getegid()), int(stat.Gid))
}

// attributesOf gives a file's extended attributes, which on Linux include its access list.
func attributesOf(path string) map[string][]byte {
	attributes, buf := map[string][]byte{}, make([]byte, 64<<10)
	n, _ := unix.Listxattr(path, buf)
	for name := range strings.SplitSeq(string(buf[:max(n, 0)]), "\x00") {
		// Capabilities were granted to the old bytes.
		if size, err := unix.Getxattr(path, name, buf); err == nil && name != "security.capability" {
			attributes[name] = bytes.Clone(buf[:size])
		}
	}
	return attributes
}

func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// fileError names the file as the model does, and drops the name of the system call.
func fileError(name string, err error) error {
	if bad, ok := errors.AsType[*fs.PathError](err); ok {
		err = bad.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

package tools

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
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
		return nil, nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is a pipe, socket or device, not a regular file")
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info, err
}

// hashOnDisk reads a file without holding it in memory.
func hashOnDisk(path string) (string, fs.FileInfo, error) {
	file, info, err := open(path)
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = file.Close() }()
	if info.Size() > maxFile {
		return "", info, overLimit(maxFile)
	}
	sum := sha256.New()
	_, err = io.CopyBuffer(sum, io.LimitReader(file, maxFile+1), bufferFor(info.Size()))
	return shortHash(sum), info, err
}

func hashOf(text string) string {
	sum := sha256.New()
	_, _ = io.Copy(sum, io.LimitReader(strings.NewReader(text), int64(len(text)))) // in pieces, where a conversion would copy it all
	return shortHash(sum)
}

func shortHash(sum hash.Hash) string { return hex.EncodeToString(sum.Sum(nil)[:12]) }

// readAll reads what is expected to have size bytes, and refuses more than limit.
func readAll(r io.Reader, size, limit int64) (string, error) {
	if size > limit {
		return "", overLimit(limit)
	}
	if size > maxFile/4 {
		runtime.GC() // so that it takes the place of the last large file, and is not added to it
	}
	var text strings.Builder
	text.Grow(int(max(size, 0)))
	n, err := io.CopyBuffer(&text, io.LimitReader(r, limit+1), bufferFor(size))
	if n > limit {
		return "", overLimit(limit)
	}
	return text.String(), err
}

// bufferFor is for copying a file of about this size. Most are far smaller than the usual buffer.
func bufferFor(size int64) []byte { return make([]byte, min(max(size, 4<<10), 32<<10)) }

// content writes a file's bytes.
type content = func(io.Writer) error

// create makes a file with the mode that the person's umask gives, and never replaces one.
func create(path string, data content) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Create(path, data)
}

// replace changes a file's bytes and keeps its mode, owner, links and extended attributes.
func replace(path string, info fs.FileInfo, old, data content) error {
	// A rename would succeed even so, since it needs only the folder to be writable.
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
	if err := atomicfile.WriteFunc(path, data, info.Mode()); err != nil {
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
	if size, _ := unix.Listxattr(path, nil); size <= 0 {
		return nil
	}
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

func overwrite(path string, data content) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	var size byteCount
	if err = data(io.MultiWriter(file, &size)); err == nil {
		err = file.Truncate(int64(size))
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

package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"stet/internal/files/realpath"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// errPool marks a fault of the pool, as opposed to a file that cannot be read.
var errPool = errors.New("cannot write a checkpoint")

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (p *Pool) blob(sum string) string { return p.path("blobs", filepath.Base(sum)) }

// has checks the size as well, because a power cut may shorten a blob that no change named.
func (p *Pool) has(sum string, size int64) bool {
	var st unix.Stat_t
	return unix.Stat(p.blob(sum), &st) == nil && st.Size == size
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// look is the state of a named path, with a file's bytes saved if keep is set. What lies behind a link is absent.
func (p *Pool) look(name string, keep bool) (State, error) {
	path := p.abs(name)
	if dir := filepath.Dir(path); realpath.Of(dir) != dir {
		return State{}, nil
	}
	return p.read(path, keep)
}

// read is look for an absolute path whose folder is known to be real.
func (p *Pool) read(path string, keep bool) (State, error) {
	info, err := os.Lstat(path)
	var s State
	switch {
	case err != nil:
	case info.IsDir():
		s.Mode = info.Mode() & (fs.ModeDir | permissions)
	case info.Mode()&fs.ModeSymlink != 0:
		s.Mode = fs.ModeSymlink
		s.Link, err = os.Readlink(path)
	case info.Mode().IsRegular():
		s.Mode = info.Mode() & permissions
		s.Hash, err = p.hashFile(path, info.Size(), keep)
	default:
		err = fmt.Errorf("%s is a device, socket or pipe", path)
	}
	if missing(err) && !errors.Is(err, errPool) {
		return State{}, nil
	}
	return s, err
}

func (p *Pool) hashFile(path string, size int64, keep bool) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum, err := digest(io.Discard, file, size)
	if err != nil || !keep || p.has(sum, size) {
		return sum, err
	}
	tmp, err := os.CreateTemp(p.path("blobs"), "new-*")
	if err != nil {
		return "", fmt.Errorf("%w: %w", errPool, err)
	}
	sum, err = digest(tmp, file, size) // again, for the file may be changing
	if err = errors.Join(err, tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), p.blob(sum))
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
		return "", fmt.Errorf("%w: %w", errPool, err)
	}
	return sum, nil
}

func digest(to io.Writer, file *os.File, size int64) (string, error) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	sum := sha256.New()
	_, err := io.CopyBuffer(io.MultiWriter(sum, to), io.NewSectionReader(file, 0, size), buffer[:])
	return hex.EncodeToString(sum.Sum(nil)), err
}

// checked reads a blob, and fails at its end unless the bytes match the name.
type checked struct {
	file *os.File
	sum  hash.Hash
}

func (c checked) Read(b []byte) (int, error) {
	n, err := c.file.Read(b)
	c.sum.Write(b[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(c.sum.Sum(nil)) != filepath.Base(c.file.Name()) {
		err = fmt.Errorf("the saved copy %s is damaged", c.file.Name())
	}
	return n, err
}

// makeDurable flushes the blobs that changes name. Scans leave that to the system, as few of theirs are ever named.
func (p *Pool) makeDurable(changes []Change) error {
	var paths []string
	for sum := range hashes(changes) {
		if !p.durable[sum] {
			p.durable[sum] = true
			paths = append(paths, p.blob(sum))
		}
	}
	if paths == nil {
		return nil
	}
	err := flush(append(paths, p.path("blobs")))
	if err != nil {
		clear(p.durable)
	}
	return err
}

func hashes(changes []Change) map[string]bool {
	sums := map[string]bool{}
	for _, c := range changes {
		sums[c.Before.Hash], sums[c.After.Hash] = true, true
	}
	delete(sums, "")
	return sums
}

// flush syncs files and folders side by side, which lets the file system commit them together.
func flush(paths []string) error {
	return each(context.Background(), 32, paths, func(path *string) error {
		file, err := os.Open(*path)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// each works on the items in parallel, until the first error.
func each[T any](ctx context.Context, workers int, items []T, work func(*T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for first := range min(workers, len(items)) {
		group.Go(func() (err error) {
			for i := first; i < len(items) && err == nil; i += workers {
				if err = ctx.Err(); err == nil {
					err = work(&items[i])
				}
			}
			return err
		})
	}
	return group.Wait()
}

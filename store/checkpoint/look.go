package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
)

const permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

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
	file, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	if keep {
		return p.saveFile(file, size)
	}
	return digest(file, size)
}

// openRegular opens what was just seen to be a file. It neither follows a link nor waits on a pipe that replaced it.
func openRegular(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
}

package checkpoint

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Held names a file that the pool keeps alive while a command deletes it. It stays valid after a crash.
type Held string

// minVerbatim is the size from which a deleted file is kept as it is. A smaller one is quick to compress.
const minVerbatim = 4 << 20

// hold keeps a regular file that is about to lose its name, by giving it a second one. Where that cannot be done, as
// across file systems, it saves the file now. It does not protect a file that is written in place.
func (p *Pool) hold(path string) (Held, error) {
	name := rand.Text()
	link := p.path("held", name)
	if inFolder(link, func() error { return os.Link(path, link) }) == nil {
		return Held(name), nil
	}
	s, err := p.read(path, true)
	return Held(fmt.Sprintf("%s:%d", s.Hash, s.Mode)), err
}

// saved gives the state of a file that hold had to save.
func (h Held) saved() (s State, ok bool) {
	sum, mode, ok := strings.Cut(string(h), ":")
	bits, _ := strconv.ParseUint(mode, 10, 32)
	return State{Hash: sum, Mode: fs.FileMode(bits)}, ok
}

func (p *Pool) heldPath(h Held) string { return p.path("held", filepath.Base(string(h))) }

// adopt turns a held file into a blob and gives its state. The name is spent afterwards.
func (p *Pool) adopt(h Held) (State, error) {
	if s, ok := h.saved(); ok {
		return s, nil
	}
	link := p.heldPath(h)
	info, err := os.Lstat(link)
	if err != nil {
		return State{}, fmt.Errorf("%w: %w", errPool, err)
	}
	onlyName := info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink == 1
	if onlyName {
		_ = os.Chmod(link, 0o600) // it may have been unreadable; if it is another user's, reading it tells
	}
	// Whoever could still write to the file would change the blob.
	asItIs := onlyName && info.Size() >= minVerbatim && !openForWriting(link)
	s, err := p.read(link, !asItIs)
	if err != nil {
		return s, err
	}
	if s.Hash != "" {
		s.Mode = info.Mode() & permissions
	}
	if !asItIs || p.has(s.Hash, info.Size()) {
		return s, os.Remove(link)
	}
	blob := p.verbatim(s.Hash)
	if err := inFolder(blob, func() error { return os.Rename(link, blob) }); err != nil {
		return s, errors.Join(errPool, err)
	}
	p.grown.Add(onDisk(info.Size()))
	return s, nil
}

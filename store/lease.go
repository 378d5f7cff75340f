package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"stet/internal/files/filelock"
)

// A lease is a lock on one of a session's heads. The system ends it with the process, however that ends.
type lease struct {
	slot int
	file *os.File
}

var errLeased = errors.New("another stet is using it")

func (p *Project) lease(id string, slot int) (*lease, error) {
	dir := filepath.Join(p.Dir, "leases")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for {
		path := filepath.Join(dir, fmt.Sprintf("%s.%d", id, slot))
		file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return nil, err
		}
		if err := filelock.Try(file, filelock.Exclusive); err != nil {
			_ = file.Close()
			if errors.Is(err, filelock.ErrHeld) {
				err = errLeased
			}
			return nil, err
		}
		// The last holder removes the file, so the lock may be on one that no longer has the name.
		held, _ := file.Stat()
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return &lease{slot, file}, nil
		}
		_ = file.Close()
	}
}

func (l *lease) release() {
	if l != nil {
		_ = os.Remove(l.file.Name())
		filelock.Release(l.file)
	}
}

// Claim gives this process a head of its own: the one that moved last, unless a live process holds that. Then it
// is a new one at the nearest boundary, and Claim reports that the session is shared.
func (t *Tree) Claim() (shared bool, err error) {
	t.lease, err = t.project.lease(t.ID, t.lastSlot())
	for slot := 0; errors.Is(err, errLeased); slot++ {
		shared = true
		t.lease, err = t.project.lease(t.ID, slot)
	}
	if err != nil {
		return shared, err
	}
	if shared {
		t.head = t.Boundary(t.head)
	} else if err = t.Refresh(); err == nil { // its last holder may have moved it since the tree was read
		t.head = t.heads[t.lease.slot].Node
	}
	return shared, err
}

// Detach stands this process at a node, in place of Claim. It can then add a branch there, but no other process will
// ever continue from its head, since the files on disk do not follow it.
func (t *Tree) Detach(at ID) { t.detached, t.head = true, at }

// Close gives up the head.
func (t *Tree) Close() {
	t.writer.Lock()
	defer t.writer.Unlock()
	t.lease.release()
}

// exclusively runs do while no process has the session open for work.
func (p *Project) exclusively(id string, do func() error) error {
	paths, _ := os.ReadDir(filepath.Join(p.Dir, "leases"))
	for _, entry := range paths {
		var slot int
		if _, err := fmt.Sscanf(entry.Name(), id+".%d", &slot); err != nil {
			continue
		}
		held, err := p.lease(id, slot)
		if err != nil {
			return fmt.Errorf("session %s: %w", id, err)
		}
		defer held.release()
	}
	return do()
}

// InUse reports whether an error means that a live process holds the session.
func InUse(err error) bool { return errors.Is(err, errLeased) }

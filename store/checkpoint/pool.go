// Package checkpoint records what stet's calls do to files, and takes it back or does it again.
//
// A project has one pool, shared by its sessions and processes:
//
//	blobs/     file contents, named by their SHA-256
//	stats      hashes by size and time stamps, so that a new process need not read every file
//	log        the changes that each process has recorded
//	commands   shared by the commands that are running
//	journals/  restores whose caller has yet to commit
//	lock       shared by all work, held alone by Collect, which also rewrites it
package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stet/internal/realpath"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sys/unix"
)

// LargeFile is the size past which a command's changes to a file are not kept.
const LargeFile = 16 << 20

// Pool is one process's handle on a project's checkpoints. It is safe for concurrent use.
type Pool struct {
	// Transient, if set before the first scan, picks out folders that count as absent.
	Transient func(path string) bool

	dir    string
	places func() places
	limits limits
	off    atomic.Pointer[string] // what the latest scan found; nil before the first

	window  *semaphore.Weighted // held around each change; guards the next three
	durable map[string]bool     // blobs known to be on the disk itself
	synced  string              // the epoch for which that holds
	journal *os.File

	scanning *semaphore.Weighted // guards tree; apart from window, so that no edit waits for Warm
	tree     tree

	life context.Context
	end  context.CancelFunc
}

// limits bound what is kept for commands. Edits know none.
type limits struct {
	entries    int
	file, tree int64
}

// places are real paths.
type places struct {
	roots []string
	own   string // stet's data, which no scan may take for the project's
	unfit string // why the roots are never scanned
}

// Open names the pool in dir for the project in the first root and the further folders in the others. It does no I/O.
func Open(dir string, roots ...string) *Pool {
	p := &Pool{dir: dir, limits: limits{entries: 100_000, file: LargeFile, tree: 2 << 30},
		window: semaphore.NewWeighted(1), scanning: semaphore.NewWeighted(1)}
	p.places = sync.OnceValue(func() places { return locate(dir, roots) })
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// Close stops a scan that Warm began, and waits for it.
func (p *Pool) Close() {
	p.end()
	if acquireWithin(p.scanning, time.Second) {
		p.scanning.Release(1)
	}
}

func acquireWithin(s *semaphore.Weighted, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return s.Acquire(ctx, 1) == nil
}

func locate(dir string, roots []string) places {
	at := places{own: realPath(dir)}
	if len(roots) == 0 {
		return places{roots: []string{"/"}, unfit: "there is no project folder"}
	}
	home, _ := os.UserHomeDir()
	seen := map[string]bool{}
	for _, root := range roots {
		if root = realPath(root); seen[root] {
			continue
		}
		seen[root] = true
		at.roots = append(at.roots, root)
		if root == "/" || home != "" && realpath.Inside(root, realPath(home)) {
			at.unfit = root + " holds your whole home folder"
		}
	}
	// The sessions lie beside the pool, and restoring one of those would rewrite history.
	for up := at.own; up != "/" && !seen[up]; up = filepath.Dir(up) {
		if filepath.Base(up) == "stet" {
			at.own = up
			break
		}
	}
	return at
}

// realPath resolves links in as much of path as exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path) // without a working folder, the first use of the path says so
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if parent := filepath.Dir(path); parent != path && path != "" {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// name is how a Change spells an absolute path.
func (p *Pool) name(path string) string {
	root := p.places().roots[0]
	if path == root {
		return "."
	}
	return strings.TrimPrefix(path, strings.TrimSuffix(root, "/")+"/")
}

func (p *Pool) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.places().roots[0], name)
}

func (p *Pool) path(parts ...string) string { return filepath.Join(p.dir, filepath.Join(parts...)) }

// hold is a lock on the pool among processes.
type hold struct {
	file  *os.File
	epoch string // changes whenever blobs may have been deleted
}

// lock takes the pool with unix.LOCK_SH or unix.LOCK_EX, creating it if need be.
func (p *Pool) lock(ctx context.Context, how int) (*hold, error) {
	if err := os.MkdirAll(p.path("blobs"), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(p.path("lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	h := &hold{file: file}
	for err = tryLock(file, how); errors.Is(err, unix.EWOULDBLOCK); {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(5 * time.Millisecond):
			err = tryLock(file, how)
		}
	}
	if err == nil {
		var epoch []byte
		epoch, err = io.ReadAll(file)
		if h.epoch = string(epoch); err == nil && h.epoch == "" {
			err = h.newEpoch()
		}
	}
	if err != nil {
		h.release()
		return nil, fmt.Errorf("cannot lock %s: %w", file.Name(), err)
	}
	return h, nil
}

func tryLock(file *os.File, how int) error { return unix.Flock(int(file.Fd()), how|unix.LOCK_NB) }

// unlock is explicit because a child that is being started shares the descriptor for a moment.
func unlock(file *os.File) {
	_ = tryLock(file, unix.LOCK_UN)
	_ = file.Close()
}

func (h *hold) release() { unlock(h.file) }

func (h *hold) newEpoch() error {
	h.epoch = rand.Text()
	_, err := h.file.WriteAt([]byte(h.epoch), 0)
	return err
}

// exclusively runs work as this process's only change, with Collect kept out. Other processes carry on, since one
// terminal must not wait for another's test run; the log tells their changes from ours.
func (p *Pool) exclusively(ctx context.Context, work func(epoch string) error) error {
	if err := p.window.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.window.Release(1)
	h, err := p.lock(ctx, unix.LOCK_SH)
	if err != nil {
		return err
	}
	defer h.release()
	if p.synced != h.epoch {
		p.durable, p.synced = map[string]bool{}, h.epoch
	}
	return work(h.epoch)
}

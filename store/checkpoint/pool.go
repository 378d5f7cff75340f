// Package checkpoint records what stet's calls do to files, and takes it back or does it again.
//
// A project has one pool, shared by its sessions and processes:
//
//	objects/   file contents, compressed and named by their SHA-256
//	blobs/     file contents as they are: large deleted files, and what the first release stored
//	held/      links to files that running commands have deleted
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

	"stet/internal/files/filelock"
	"stet/internal/files/home"
	"stet/internal/files/realpath"

	"golang.org/x/sync/semaphore"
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

	grown atomic.Int64 // bytes stored since the cap was last checked

	window  *semaphore.Weighted // held around each change; guards journal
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
	at := places{own: realpath.Of(dir)}
	if len(roots) == 0 {
		return places{roots: []string{"/"}, unfit: "there is no project folder"}
	}
	seen := map[string]bool{}
	for _, root := range roots {
		if root = realpath.Of(root); seen[root] {
			continue
		}
		seen[root] = true
		at.roots = append(at.roots, root)
		if root == "/" || home.Dir() != "" && realpath.Inside(root, realpath.Of(home.Dir())) {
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

// lock takes the pool with a lock of either kind, creating it if need be.
func (p *Pool) lock(ctx context.Context, kind filelock.Kind) (*hold, error) {
	if err := os.MkdirAll(p.path("blobs"), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(p.path("lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	h := &hold{file: file}
	for err = filelock.Try(file, kind); errors.Is(err, filelock.ErrHeld); {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(5 * time.Millisecond):
			err = filelock.Try(file, kind)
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

func (h *hold) release() { filelock.Release(h.file) }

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
	h, err := p.lock(ctx, filelock.Shared)
	if err != nil {
		return err
	}
	defer h.release()
	return work(h.epoch)
}

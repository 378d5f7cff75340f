// Package checkpoint records what stet's calls do to files, and takes it back or does it again.
//
// A project has one pool, shared by its sessions and processes:
//
//	objects/   file contents, compressed and named by their SHA-256
//	blobs/     likewise, but as they are
//	held/      files that a running command has deleted
//	running/   what processes have recorded and their sessions have not stored yet
//	scan/      the tree as it was last scanned, with copies of its small files
//	log        the changes that each process has recorded
//	commands   shared by the processes that are between two scans
//	size       an estimate of the space that the contents take
//	journals/  restores whose caller has yet to commit
//	lock       shared by all work, held alone by Collect
package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stet/internal/files/filelock"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/files/walk"

	"golang.org/x/sync/semaphore"
)

// LargeFile is the size past which a file is copied only when it is destroyed.
const LargeFile = 16 << 20

// Pool is one process's handle on a project's checkpoints. It is safe for concurrent use.
type Pool struct {
	dir    string
	apart  string // for all but the contents, if the pool records a copy of the project
	places func() places
	limits limits

	largeFiles sync.Map // their State by stamp

	grown atomic.Int64 // bytes stored since the cap was last checked

	window  *semaphore.Weighted // held around each edit and restore; guards journal
	journal *os.File

	scanning   *semaphore.Weighted // guards the next two
	tree       tree
	scannedNow int                   // commands that are running between scans
	off        atomic.Pointer[error] // what the latest scan lacked; nil before the first
	surveyed   atomic.Int64          // entries so far, as a sign of progress

	life context.Context
	end  context.CancelFunc
}

// limits bound what is kept for commands. Edits know none.
type limits struct {
	entries       int   // in a scan, or in a folder that is moved
	file          int64 // see LargeFile
	link          int64 // from this size, a file that is moved or deleted is not copied
	copy          int64 // of a file that is about to be overwritten
	tree, ignored int64 // of the files that a scan copies
}

// places are real paths.
type places struct {
	roots   []string
	watched []string // the roots, with the rest of their repositories
	pool    string
	own     string // stet's data, which no scan may take for the project's
	unfit   error  // why the roots are never scanned
}

// Open names the pool in dir for the project in the first root and the further folders in the others. It does no I/O.
func Open(dir string, roots ...string) *Pool {
	p := &Pool{dir: dir, limits: limits{entries: 500_000, file: LargeFile, link: minVerbatim, copy: 1 << 30, tree: 4 << 30, ignored: 512 << 20},
		window: semaphore.NewWeighted(1), scanning: semaphore.NewWeighted(1)}
	p.places = sync.OnceValue(func() places { return locate(dir, roots) })
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// KeepApart is for a pool whose roots are a copy of the project's. It shares the contents, and keeps its scans and logs
// in an existing folder of its own, where no other process takes them for the project's. Call it before all else.
func (p *Pool) KeepApart(dir string) { p.apart = dir }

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
	at := places{pool: realpath.Of(dir), own: realpath.Of(dir)}
	if len(roots) == 0 {
		return places{roots: []string{"/"}, unfit: errors.New("there is no project folder")}
	}
	seen := map[string]bool{}
	for _, root := range roots {
		root = realpath.Of(root)
		if seen[root] {
			continue
		}
		seen[root] = true
		at.roots = append(at.roots, root)
		at.watched = append(at.watched, root)
		if holdsHome(root) {
			at.unfit = errors.New(root + " holds your whole home folder")
		}
		if repo, ok := walk.FindRepo(root); ok && !holdsHome(repo.Top) {
			at.watched = append(at.watched, repo.Top, realpath.Of(repo.Common))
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

func holdsHome(dir string) bool {
	return dir == "/" || home.Dir() != "" && realpath.Inside(dir, realpath.Of(home.Dir()))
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

func (p *Pool) path(parts ...string) string {
	dir := p.dir
	if p.apart != "" && !slices.Contains([]string{"objects", "blobs", "held", "size", "lock"}, parts[0]) {
		dir = p.apart
	}
	return filepath.Join(dir, filepath.Join(parts...))
}

// lock takes the pool among processes, creating it if need be. The caller releases the file.
func (p *Pool) lock(ctx context.Context, kind filelock.Kind) (file *os.File, err error) {
	err = inFolder(p.path("lock"), func() error {
		file, err = os.OpenFile(p.path("lock"), os.O_RDWR|os.O_CREATE, 0o600)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errPool, err)
	}
	for err = filelock.Try(file, kind); errors.Is(err, filelock.ErrHeld); {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(5 * time.Millisecond):
			err = filelock.Try(file, kind)
		}
	}
	if err != nil {
		filelock.Release(file)
		return nil, fmt.Errorf("%w: locking %s: %w", errPool, file.Name(), err)
	}
	return file, nil
}

// shared runs work with Collect kept out, so that the blobs which it saves stay until it has named them somewhere.
func (p *Pool) shared(work func() error) error {
	file, err := p.lock(context.Background(), filelock.Shared)
	if err != nil {
		return err
	}
	defer filelock.Release(file)
	return work()
}

// sharedIfPossible is shared for work that must be done in any case. Where the lock cannot be had, Collect cannot run.
func (p *Pool) sharedIfPossible(work func() error) error {
	if file, err := p.lock(context.Background(), filelock.Shared); err == nil {
		defer filelock.Release(file)
	}
	return work()
}

// exclusively is shared for work that must not overlap this process's edits and restores.
func (p *Pool) exclusively(ctx context.Context, work func() error) error {
	if err := p.window.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.window.Release(1)
	return p.shared(work)
}

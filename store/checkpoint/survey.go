package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/walk"
)

var (
	errTooLarge        = errors.New("the project is too large to scan")
	errIgnoredTooLarge = errors.New("too much of the project is ignored by git to scan it all")
)

// stalled is how long a walk may find nothing before its file system counts as dead.
const stalled = 15 * time.Second

// difference is a path that a scan did not find as the tree had it.
type difference struct {
	name     string
	old, new entry
}

// suspect is a path whose stamp the tree does not vouch for.
type suspect struct {
	name  string
	stamp stamp
}

// survey is the cheap half of a scan, which reads no file.
type survey struct {
	pool    *Pool
	tree    *tree // without entries, the survey only checks the limits
	scope   *scope
	ignored bool // it takes in ignored files and git's own

	count, size [2]atomic.Int64 // of what git sees, and of the rest

	mu       sync.Mutex
	suspects []suspect
	omitted  map[string]bool
}

// survey marks the entries of t that still hold, and lists the other paths. If the ignored files are over the limits it
// leaves them out, and says so in lacking.
func (p *Pool) survey(ctx context.Context, t *tree) (s *survey, lacking, err error) {
	s = &survey{pool: p, tree: t, scope: p.newScope(), ignored: true, omitted: map[string]bool{}}
	if known := p.off.Load(); known != nil && errors.Is(*known, errIgnoredTooLarge) {
		err = *known
	} else {
		err = s.run(ctx)
	}
	if !errors.Is(err, errIgnoredTooLarge) {
		return s, nil, err
	}
	t.scans++
	s = &survey{pool: p, tree: t, scope: s.scope, omitted: map[string]bool{}}
	return s, err, s.run(ctx)
}

func (s *survey) run(ctx context.Context) error {
	p, at := s.pool, s.pool.places()
	apart := []string{p.name(at.own), at.roots[0]} // as a root above it spells the first
	for _, root := range at.roots {
		apart = append(apart, p.name(root))
	}
	for i, root := range at.roots {
		prefix := ""
		if i > 0 {
			prefix = p.name(root) + "/"
		}
		opt := walk.Options{Folders: true, Ignored: s.ignored, Omitted: func(path string) { s.omit(prefix + path) }}
		err := walk.Walk(ctx, root, opt, func(e walk.Entry) error {
			var st unix.Stat_t
			name := prefix + e.Path
			if e.Type.IsDir() && slices.Contains(apart, name) || e.Lstat(&st) != nil || s.unwantedFile(root, e) {
				s.omit(name)
				return fs.SkipDir
			}
			err := s.visit(name, e.Ignored, &st)
			if err == nil && e.Type.IsDir() && s.scope.generated(root+"/"+e.Path) { // it has an entry, so that a move of it is seen
				s.omit(name)
				return fs.SkipDir
			}
			return err
		})
		if err != nil && !missing(err) {
			return err
		}
	}
	return nil
}

func (s *survey) unwantedFile(root string, e walk.Entry) bool {
	switch {
	case e.Type.IsDir() || !e.Ignored:
		return false
	case inGit(e.Path):
		return gitScratch(e.Path)
	}
	return s.scope.compiled(root + "/" + e.Path)
}

func (s *survey) omit(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.omitted[name] = true
}

func (s *survey) visit(name string, ignored bool, st *unix.Stat_t) error {
	s.pool.surveyed.Add(1)
	kind, tooLarge, limit := 0, errTooLarge, s.pool.limits.tree
	if ignored {
		kind, tooLarge, limit = 1, errIgnoredTooLarge, s.pool.limits.ignored
	}
	if s.count[kind].Add(1) > int64(s.pool.limits.entries) {
		return fmt.Errorf("%w: over %d files", tooLarge, s.pool.limits.entries)
	}
	if isRegular(st) && st.Size <= s.pool.limits.file && s.size[kind].Add(st.Size) > limit {
		return fmt.Errorf("%w: over %d MB", tooLarge, limit>>20)
	}
	if s.tree.entries == nil {
		return nil
	}
	now, old := stampOf(st), s.tree.entries[name]
	if old != nil && old.trusted && old.stamp == now {
		old.seen = s.tree.scans
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suspects = append(s.suspects, suspect{name, now})
	return nil
}

// Off says why scans would miss some of what a command changes here, and is empty if they would not. Before the first
// scan it counts the files, for as long as that makes progress.
func (p *Pool) Off() (why string) {
	if p.off.Load() == nil && p.places().unfit == nil {
		p.off.CompareAndSwap(nil, new(p.measure()))
	}
	if err := p.knownOff(); err != nil {
		return err.Error()
	}
	return ""
}

func (p *Pool) knownOff() error {
	if known := p.off.Load(); known != nil && p.places().unfit == nil {
		return *known
	}
	return p.places().unfit
}

func (p *Pool) measure() error {
	ctx, cancel := context.WithCancel(p.life)
	defer cancel()
	done := make(chan error, 1)
	go func() { // apart, because a dead network mount heeds no context
		_, lacking, err := p.survey(ctx, &tree{})
		done <- cmp.Or(err, lacking)
	}()
	for seen := int64(-1); seen != p.surveyed.Load(); {
		seen = p.surveyed.Load()
		select {
		case err := <-done:
			return err
		case <-time.After(stalled):
		}
	}
	return errors.New("the project's file system does not answer")
}

package filecopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"stet/internal/files/walk"
)

// A mount shows Upper at Target: over the Lower layers, the first on top, or with none by itself.
type mount struct {
	Target, Upper, Work string
	Lower               []string
}

// overlay lays an empty folder of each copy's over the originals. The person goes on changing those, so a snapshot
// that all copies share lies between.
func (s *Set) overlay(ctx context.Context, opts Options) error {
	snapshotOf := func(n int) string { return filepath.Join(s.folder.path, "snapshot", strconv.Itoa(n)) }
	probe := Copy{Dir: filepath.Join(s.folder.path, "probe")}
	for n, dir := range opts.Folders {
		if err := errors.Join(os.MkdirAll(snapshotOf(n), 0o700), probe.addOverlay(dir, snapshotOf(n), dir)); err != nil {
			return err
		}
	}
	ns, ok := namespaceFor(probe.mounts)
	if !ok {
		return errors.ErrUnsupported
	}
	for n, dir := range opts.Folders {
		if err := snapshot(ctx, dir, snapshotOf(n), ns); err != nil {
			return fmt.Errorf("copying %s: %w", dir, err)
		}
	}
	for i := range s.Copies {
		c := &s.Copies[i]
		c.namespace = ns
		for n, dir := range opts.Folders {
			if err := c.addOverlay(dir, snapshotOf(n), dir); err != nil {
				return err
			}
		}
		if _, err := os.Stat(opts.Home); err != nil {
			continue
		}
		if err := errors.Join(os.Mkdir(c.Home(), 0o700), c.addOverlay(c.Home(), opts.Home)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copy) addOverlay(target string, lower ...string) error {
	dir := filepath.Join(c.Dir, "layers", strconv.Itoa(len(c.mounts)))
	m := mount{Target: target, Upper: dir + "/upper", Work: dir + "/work", Lower: lower}
	c.mounts, c.written = append(c.mounts, m), append(c.written, Move{target, m.Upper})
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(m.Work, 0o700), os.Mkdir(m.Upper, 0o700), setAttributes(m.Upper, info))
}

// What a snapshot may hold.
const (
	snapshotFiles = 5000
	snapshotBytes = 64 << 20
	snapshotFile  = 1 << 20
)

// snapshot copies what the person is likely to change: git's refs and index, and the small files outside dependency
// and ignored folders, those changed last first. A folder that it holds whole hides the original, new files included.
func snapshot(ctx context.Context, from, to string, ns namespace) error {
	top, err := os.Stat(from)
	if err != nil {
		return err
	}
	incomplete, mounted := map[string]bool{}, false
	leaveOut := func(e entry) {
		for dir := filepath.Dir(e.name); !incomplete[dir]; dir = filepath.Dir(dir) {
			incomplete[dir] = true
		}
	}
	judge := walk.NewJudge(from)
	_, err = os.Stat(from + "/objects/pack")
	repository := err == nil // by itself, as that of a linked worktree is
	inGit := func(e entry) bool { return repository || strings.Contains(e.name, "/.git/") }
	entries, err := list(ctx, from, func(e entry) bool {
		mounted = mounted || e.info.Sys().(*syscall.Stat_t).Dev != top.Sys().(*syscall.Stat_t).Dev
		skip := bulky(judge, from+e.name, inGit(e))
		if skip {
			leaveOut(e)
		}
		return skip
	})
	if err != nil {
		return err
	} else if mounted { // an overlay does not show what is mounted inside a layer
		return errors.ErrUnsupported
	}
	var kept, files []entry
	for _, e := range entries {
		switch {
		case !e.info.IsDir() && !inGit(e):
			files = append(files, e)
		case e.info.IsDir() || !strings.HasSuffix(e.name, ".lock"): // the git that holds a lock would never lift its copy
			kept = append(kept, e)
		}
	}
	slices.SortFunc(files, func(a, b entry) int {
		return cmp.Or(b.info.ModTime().Compare(a.info.ModTime()), strings.Compare(a.name, b.name))
	})
	count, size := 0, int64(0)
	for _, e := range files {
		if count == snapshotFiles || e.info.Size() > snapshotFile || size+e.info.Size() > snapshotBytes {
			leaveOut(e)
			continue
		}
		kept, count, size = append(kept, e), count+1, size+e.info.Size()
	}
	kept = withoutBareFolders(kept, incomplete)
	if err := copyEntries(ctx, from, to, kept, func() {}); err != nil {
		return err
	}
	for _, e := range kept {
		if e.info.IsDir() && e.name != "" && !incomplete[e.name] {
			ns.hideBeneath(to + e.name)
		}
	}
	return nil
}

// withoutBareFolders drops the folders of which nothing is kept, since a large tree has thousands.
func withoutBareFolders(entries []entry, incomplete map[string]bool) []entry {
	needed := map[string]bool{"": true}
	for _, e := range entries {
		if e.info.IsDir() && incomplete[e.name] {
			continue
		}
		for name := e.name; !needed[name]; name = filepath.Dir(name) {
			needed[name] = true
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return !needed[e.name] })
}

// bulky picks out the folders that are large, and that nobody edits by hand.
func bulky(judge *walk.Judge, path string, inGit bool) bool {
	switch name := filepath.Base(path); {
	case inGit:
		return (name == "objects" || name == "lfs" || name == "rr-cache" || name == "annex") && !strings.Contains(path, "/refs/")
	case name == ".git", name == "__pycache__": // the latter is small, and in nearly every folder of its projects
		return false
	default:
		return name == "node_modules" || name == ".venv" || judge.Ignored(path, true)
	}
}

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"stet/internal/files/realpath"
)

// Run is one command and its view. It is safe for concurrent use.
type Run struct {
	Cmd *exec.Cmd

	sandbox  *Sandbox // nil outside the sandbox
	spec     Spec
	stripped []string
	hooks    string // the folder that the repository's config names for them
	tag      string // of its entries among denials, on macOS
	denials  *denials
	current  atomic.Pointer[view]
	mounts   atomic.Pointer[os.File] // its mount namespace

	mu       sync.Mutex
	opened   []string          // the mount points that it holds
	created  []string          // files with the names of secrets
	reviewed map[string]string // the settings that Changes is to look at, with their former text
	searched []string          // where it is also to look for new ones
	writers  map[string]int    // of those settings, the thread that may still be writing each
	written  map[string]string // and the text that it left, once it has ended
	writing  atomic.Bool       // there are writers
}

func (s *Sandbox) newRun(spec Spec) *Run {
	r := &Run{sandbox: s, spec: spec, stripped: s.stripped, reviewed: map[string]string{}, writers: map[string]int{}, written: map[string]string{}}
	repo := findRepository(s.opts.Root)
	r.hooks = repo.hooks()
	for _, path := range spec.Worktrees {
		s.addWorktree(path)
	}
	mounts := slices.Concat(s.standing, s.repositoryMounts(repo, spec.Git))
	for _, g := range spec.Grants {
		if g.Write && !spec.Watched && runtime.GOOS == "linux" && !newView(mounts).at(g.Path).showsHost() {
			_ = g.Create() // the command will say what is missing
		}
		added := granted(newView(mounts), g)
		r.holdMountPoints(added)
		mounts = slices.Concat(mounts, added, links([]string{g.Via}))
	}
	for i, m := range mounts {
		if spec.Level == ReadOnly && m.access == writing {
			mounts[i].access = reading
		}
	}
	v := newView(mounts)
	covers, uncovered := s.covers(spec, v, repo)
	v = newView(append(v, covers...))
	r.current.Store(&v)
	if spec.Level == Project && spec.Git {
		s.noteTips()
	}
	if spec.Level == Project && !spec.Watched {
		r.reviewUncovered(append(uncovered, repo.common+"/commondir"))
	}
	return r
}

func (r *Run) view() view { return *r.current.Load() }

// granted is the mount that a grant adds to a view, if it needs one.
func granted(v view, g Grant) []mount {
	m, outer := mount{path: g.Path, access: reading}, v.at(g.Path)
	if g.Write {
		m.access = writing
	}
	if !realpath.Exists(g.Path) || outer.showsHost() && (!g.Write || outer.access >= writing) {
		return nil
	}
	return []mount{m}
}

// holdMountPoints notes the mount points that outlast the command, so that the last to use one removes it.
func (r *Run) holdMountPoints(mounts []mount) {
	s := r.sandbox
	for _, m := range mounts {
		outer := s.standing.at(m.path)
		if s.mountPoints[m.path] > 0 || outer.path == "/" && outer.access == absent || outer.access == private && !realpath.Exists(outer.host(m.path)) {
			s.mountPoints[m.path]++
			r.opened = append(r.opened, m.path)
		}
	}
}

// Create makes the grant's file or folder unless it exists, since only what exists can be shown.
func (g Grant) Create() error {
	if g.Folder {
		return os.MkdirAll(g.Path, 0o777)
	}
	if realpath.Exists(g.Path) {
		return nil
	}
	return os.WriteFile(g.Path, nil, 0o666)
}

// Reach says what the command can do with a real path as things stand.
type Reach struct {
	Read, Write bool // the host's file
	Scratch     bool // a write stays in the sandbox's own folders, and is meant to
	Tool        bool // it is part of a toolchain or a cache
	Covered     bool
	Frozen      bool   // the cover is one that forbids only changes
	Mount       string // the file or folder whose mount decides on it
	Stripped    bool   // it gets a copy without the credentials
	host        string
}

// Private reports whether the sandbox has a file of its own there.
func (r Reach) Private() bool { return r.host != "" && realpath.Exists(r.host) }

// Reach looks a path up in the command's view.
func (r *Run) Reach(path string) Reach {
	m := r.view().at(path)
	reach := Reach{Read: m.showsHost() || m.access == frozen, Write: m.access == writing || m.thawed, Scratch: m.scratch(path), Tool: m.tool}
	reach.Covered, reach.Mount = m.access >= frozen && (!m.thawed || path == m.path), m.path
	reach.Frozen = m.access == frozen
	if m.access == private {
		reach.host, reach.Stripped = m.host(path), slices.Contains(r.stripped, path)
	}
	return reach
}

// Kind says what a real path is to the programs that the person runs later.
func (r *Run) Kind(path string) Kind {
	base := ""
	for _, m := range r.view() {
		if realpath.Inside(m.path, path) && (slices.Contains(r.sandbox.project, m.path) || m.access == writing && realpath.Exists(m.path+"/.git")) {
			base = m.path
		}
	}
	kind := KindOf(base, path)
	if kind == Ordinary && realpath.Inside(r.hooks, path) {
		return Setting
	}
	return kind
}

// Hidden lists the files of the project that the command cannot read.
func (r *Run) Hidden() (paths []string) {
	for _, m := range r.view() {
		if m.access == hidden && insideAny(r.sandbox.project, m.path) {
			paths = append(paths, m.path)
		}
	}
	return paths
}

// Pinned reports whether a folder cannot be moved or removed, because there is a mount on it or in it.
func (r *Run) Pinned(dir string) bool {
	return slices.ContainsFunc(r.view(), func(m mount) bool { return m.access >= frozen && m.path != dir && realpath.Inside(dir, m.path) })
}

// Open widens the view of the running command. It lifts the cover over a path, or shows it.
func (r *Run) Open(g Grant) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		v := r.view()
		m, added := v.at(g.Path), granted(v, g)
		without := slices.DeleteFunc(slices.Clone(v), func(other mount) bool { return other == m })
		mounted := slices.Contains(v.effective(), m)
		var change, path string
		switch {
		case m.access >= frozen && !mounted:
			v = without
		case m.access == hidden && without.at(m.path).showsHost(), m.access == frozen && g.Write:
			change, path, v = "uncover", m.path, without
		case added == nil:
			return nil
		case m.access == reading && m.path == g.Path && mounted:
			// A new mount would not reach a process that stands in this one.
			change, path, v = "make-writable", g.Path, slices.Concat(without, added)
		default:
			beneath := func(m mount) bool { return m.path != g.Path && realpath.Inside(g.Path, m.path) }
			if slices.ContainsFunc(v, func(m mount) bool { return beneath(m) && m.access != linking && m.access != reading }) {
				return fmt.Errorf("%s cannot be opened while the command runs", g.Path)
			}
			change, path, v = "show", g.Path, append(slices.DeleteFunc(slices.Clone(v), beneath), added...)
			if g.Write {
				change = "show-writable"
			}
			r.sandbox.mu.Lock()
			r.holdMountPoints(added)
			r.sandbox.mu.Unlock()
		}
		if change != "" {
			if err := r.changeMount(change, path); err != nil {
				return err
			}
		}
		v = newView(v)
		r.current.Store(&v)
	}
}

// Thaw lets the command write in the covered folders that hold path. Unlike Open it leaves the mount in place, since a
// process that stands in a lifted cover, or has it open, would still find it read-only.
func (r *Run) Thaw(path string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	v := slices.Clone(r.view())
	mounted := v.effective()
	for i, m := range v {
		if m.access != frozen || m.thawed || !realpath.Inside(m.path, path) {
			continue
		}
		if slices.Contains(mounted, m) {
			if err := r.changeMount("make-writable", m.path); err != nil {
				return err
			}
		}
		v[i].thawed = true
	}
	r.current.Store(&v)
	return nil
}

// Attach takes hold of the command's mounts, by one of its threads, so that Open works whichever process ends meanwhile.
func (r *Run) Attach(thread int) {
	if r.mounts.Load() != nil {
		return
	}
	file, err := os.Open(fmt.Sprintf("/proc/%d/ns/mnt", thread))
	if err == nil && !r.mounts.CompareAndSwap(nil, file) {
		_ = file.Close()
	}
}

func (r *Run) changeMount(change, path string) error {
	err := r.sandbox.runHelper(change, []*os.File{r.mounts.Load()}, path)
	// The kernel has dropped a cover whose file was replaced from outside.
	if change == "uncover" && err != nil && strings.Contains(err.Error(), "invalid argument") {
		err = nil
	}
	return err
}

// Created notes that the command makes a file with the name of a secret, which is then none until someone else changes it.
func (r *Run) Created(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.created = append(r.created, path)
	r.sandbox.history.made.Store(path, "")
}

// Close tidies up once the command's last process has ended.
func (r *Run) Close() {
	if r.sandbox == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, path := range r.created {
		r.sandbox.history.made.Store(path, stamp(path))
	}
	for _, path := range r.opened {
		r.sandbox.removeMountPoint(path)
	}
	for _, path := range r.spec.Worktrees {
		if os.Remove(path) == nil { // it is empty only if git failed
			r.sandbox.forgetWorktree(path)
		}
	}
	_ = r.mounts.Swap(nil).Close()
	r.created, r.opened, r.spec.Worktrees = nil, nil, nil
}

// removeMountPoint removes what a grant has left, which would pass for an empty file or folder. That also takes the
// mount from any command that has it.
func (s *Sandbox) removeMountPoint(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mountPoints[path]--
	if s.mountPoints[path] > 0 {
		return
	}
	delete(s.mountPoints, path)
	m := s.standing.at(path)
	if m.path == "/" && s.stage != nil {
		m = s.stage.root()
	}
	m.within(path, func(root *os.Root, name string) {
		for name != "." && root.Remove(name) == nil {
			name = filepath.Dir(name)
		}
	})
}

package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/realpath"
)

// access is what a mount gives. Of two mounts on one path, the later kind wins.
type access int

const (
	absent  access = iota // a folder that holds nothing but the way to the mounts beneath it
	linking               // a symbolic link to source, as the host has it
	private               // the sandbox's own folder in place of the host's
	reading
	writing
	frozen // a cover: not to be changed, though what is around it may be
	hidden // a cover: not to be read
)

type mount struct {
	path   string // real
	access access
	source string // what is shown, if it is not path itself
	tool   bool   // part of a toolchain or a cache, where a name such as test.key means no secret
	thawed bool   // a frozen folder that the running command may now write in
}

// A view is the file system as a command sees it: mounts, from the outside in. What none of them holds is absent.
type view []mount

func newView(mounts []mount) view {
	v := slices.Clone(mounts)
	slices.SortStableFunc(v, func(a, b mount) int {
		return cmp.Or(cmp.Compare(a.path+"/", b.path+"/"), cmp.Compare(a.access, b.access))
	})
	return slices.Compact(v)
}

func mountsOf(a access, paths ...string) (mounts []mount) {
	for _, path := range existing(paths) {
		mounts = append(mounts, mount{path: path, access: a})
	}
	return mounts
}

// at is the mount that decides on a real path.
func (v view) at(path string) mount {
	for _, m := range slices.Backward(v) {
		if m.access != linking && realpath.Inside(m.path, path) {
			return m
		}
	}
	return mount{path: "/"}
}

// host is where a path beneath the mount really is.
func (m mount) host(path string) string {
	if m.source == "" {
		return path
	}
	return m.source + path[len(m.path):]
}

// showsHost reports whether the mount shows the host's files under their own names.
func (m mount) showsHost() bool { return m.access >= reading && m.access <= frozen && m.source == "" }

// Sight is how commands see a path.
type Sight int

// The sights.
const (
	OutOfSight Sight = iota
	Partly           // a folder of which only some entries are shown
	Visible          // the system, the repository around the project, and what else may be read
	Toolchain        // as Visible, and nothing in it is secret
	Cache            // as Toolchain, and commands write it
	Writable         // the project, and the worktrees that commands have made
	Private          // in the sandbox's own home or temporary folder
)

// Location is a file as commands see it.
type Location struct {
	Path  string // its name among commands, with links resolved
	Host  string // where stet finds it
	Sight Sight
}

// Locate finds the file that an absolute path means. Where the sandbox has a folder of its own, that is the sandbox's
// file or the person's, whichever exists. If both do, it is the sandbox's in /tmp and the person's in the home folder.
func (s *Sandbox) Locate(path string) Location {
	if s == nil {
		return view(nil).locate(path)
	}
	_ = s.Available() // without a sandbox the view has no private folders, and still says what may be read
	s.mu.Lock()
	v := s.usual()
	s.mu.Unlock()
	return v.locate(path)
}

// usual is the view of a command that has been granted nothing, before its covers.
func (s *Sandbox) usual() view {
	return newView(slices.Concat(s.standing, s.repositoryMounts(findRepository(s.opts.Root), false)))
}

func (v view) locate(path string) Location {
	return v.locateReal(realpath.Through(path, func(link string) (string, error) {
		return os.Readlink(v.locateReal(link).Host)
	}))
}

func (v view) locateReal(path string) Location {
	m := v.at(path)
	at := Location{Path: path, Host: path}
	switch {
	case m.access == private && m.owns(path):
		at.Host, at.Sight = m.host(path), Private
	case m.access == writing && m.tool:
		at.Sight = Cache
	case m.access == writing:
		at.Sight = Writable
	case m.access == reading && m.tool:
		at.Sight = Toolchain
	case m.access == reading, m.access == frozen:
		at.Sight = Visible
	case m.access != hidden && slices.ContainsFunc(v, func(m mount) bool { return m.access != hidden && realpath.Inside(path, m.path) }):
		at.Sight = Partly
	}
	return at
}

// scratch reports whether writing path is meant to stay in the sandbox. In the home folder that goes for settings and
// caches: whoever writes ~/report.txt expects to find it there.
func (m mount) scratch(path string) bool {
	if m.access != private || m.path != realHome() {
		return m.access == private
	}
	return strings.HasPrefix(path, m.path+"/.") || realpath.Inside(m.path+"/Library", path)
}

// owns decides between a private folder and the host's, by the nearest part of path that either has.
func (m mount) owns(path string) bool {
	temporary := slices.Contains(temporaryFolders(), m.path)
	for at := path; at != m.path; at = filepath.Dir(at) {
		inside, outside := realpath.Exists(m.host(at)), m.source != "" && realpath.Exists(at)
		if inside || outside {
			return inside && (temporary || !outside)
		}
	}
	return temporary
}

// Scratch reports whether a command that writes a real path changes only the sandbox's own folders.
func (s *Sandbox) Scratch(path string) bool {
	if s.Available() != nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.usual().at(path).scratch(path)
}

// Name gives the name that commands have for a file in the private folders, and any other path as it is.
func (s *Sandbox) Name(host string) string {
	if s == nil {
		return host
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.standing {
		if m.access == private && realpath.Inside(m.source, host) {
			return m.path + host[len(m.source):]
		}
	}
	return host
}

package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"stet/internal/files/realpath"
)

// A view is the file system as one command sees it. Every path in it is real, and exists.
type view struct {
	level    Level
	root     string
	temp     string   // the commands' own temporary folder
	visible  []string // can be read, even inside a hidden folder
	writable []string
	frozen   []string // inside writable, yet not to be changed
	hidden   []string
	masked   []string // those of hidden that were found in the project
	repo     repository
}

func (s *Sandbox) view(level Level, script string) view {
	v := view{level: level, root: s.opts.Root, temp: s.holder.temp(), repo: findRepository(s.opts.Root)}
	found := s.secrets.find(s.project, s.opts.Denied)
	v.masked = slices.Concat(s.secrets.withoutCommitted(v.repo, found.secret, script), found.denied)
	// People link such files to /dev/null, which must stay usable.
	v.hidden = slices.DeleteFunc(existing(slices.Concat(s.opts.Hidden, inHome(homeSecrets), v.masked)), func(path string) bool {
		return realpath.Inside("/dev", path) && !realpath.Inside("/dev/shm", path)
	})
	v.visible = existing(append([]string{v.repo.top}, s.opts.Readable...))
	changing := slices.Concat(s.project, existing([]string{v.repo.common}))
	if level == ReadOnly {
		v.visible = append(v.visible, changing...)
		return v
	}
	v.writable = slices.Concat(changing, s.caches())
	for _, path := range existing(slices.Concat(found.protected, v.repo.protected(), inHome(homeStartup))) {
		if insideAny(v.writable, path) {
			v.frozen = append(v.frozen, path)
		}
	}
	return v
}

// pinned are the folders that must not be renamed, since that would carry a guarded path out from under its guard.
// Each comes before the folder that holds it.
func (v view) pinned() (dirs []string) {
	for _, path := range slices.Concat(v.frozen, v.hidden, v.writable) {
		for dir := filepath.Dir(path); dir != "/" && insideAny(v.writable, filepath.Dir(dir)); dir = filepath.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	slices.Reverse(dirs)
	return dirs
}

// environ points programs at the folders they may write.
func (v view) environ(env []string, temp string) []string {
	if env == nil {
		env = os.Environ()
	}
	env = append(slices.Clip(env), "TMPDIR="+temp)
	if v.level == ReadOnly {
		cache := filepath.Join(temp, "cache")
		env = append(env, "XDG_CACHE_HOME="+cache, "GOCACHE="+filepath.Join(cache, "go-build"))
	}
	return env
}

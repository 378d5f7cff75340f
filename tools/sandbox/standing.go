package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"stet/internal/files/realpath"
)

// systemFolders hold the operating system and what its package managers install. Those listed within /usr are no
// part of a toolchain, so a name such as .env still means a secret there.
func systemFolders() []string {
	if runtime.GOOS == "darwin" {
		return strings.Fields("/usr /bin /sbin /etc /opt /nix /System /Library /Applications /var/db /var/select")
	}
	return strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix /gnu /snap /home/linuxbrew/.linuxbrew
		/usr/src /usr/local/src /usr/local/etc /var/lib/dpkg /var/lib/rpm /var/lib/pacman /var/lib/alternatives /var/lib/ca-certificates /var/lib/snapd/snap`)
}

var temporaryFolders = sync.OnceValue(func() []string {
	dirs := []string{"/tmp", "/var/tmp"}
	if user := filepath.Dir(realpath.Of(os.TempDir())); strings.HasPrefix(user, "/private/var/folders/") {
		// macOS's mktemp, xcrun and compilers ask the system for these, whatever TMPDIR says.
		dirs = append(dirs, user+"/T", user+"/C")
	}
	return existing(dirs)
})

// fixedMounts are the system, the project and stet's own folders.
func (s *Sandbox) fixedMounts(git gitSettings) []mount {
	readable := slices.Clone(s.opts.Readable)
	for _, dir := range s.opts.Readable {
		// One mount for a folder of skills, since each costs time.
		parent := filepath.Dir(dir)
		if owner := filepath.Dir(parent); filepath.Base(parent) == "skills" && (filepath.Base(owner)[0] == '.' || slices.Contains(s.opts.Hidden, owner)) {
			readable = append(readable, parent)
		}
	}
	return slices.Concat(
		mountsOf(reading, slices.Concat(systemFolders(), readable, git.files())...),
		links(slices.Concat(s.opts.Readable, git.files())),
		mountsOf(writing, s.project...),
		mountsOf(hidden, s.opts.Hidden...),
	)
}

// privateMounts are the sandbox's own home and temporary folders.
func (s *Sandbox) privateMounts(h *holder) (mounts []mount, err error) {
	add := func(path, source string) {
		err = errors.Join(err, os.MkdirAll(source, 0o700))
		mounts = append(mounts, mount{path: path, access: private, source: realpath.Of(source)})
	}
	for _, dir := range temporaryFolders() {
		if runtime.GOOS == "darwin" { // Seatbelt cannot put one folder in another's place
			mounts = append(mounts, mount{path: dir, access: private})
		} else {
			add(dir, filepath.Join(h.dir, strings.ReplaceAll(dir[1:], "/", "-")))
		}
	}
	home, kept := realHome(), cmp.Or(s.opts.Home, h.dir+"/home")
	if home != "" && !slices.Contains(temporaryFolders(), home) && !insideAny(s.project, home) {
		add(home, kept)
	}
	// People move these elsewhere, and their tools must still be able to write them.
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "CARGO_HOME", "RUSTUP_HOME", "GRADLE_USER_HOME"} {
		dir := realpath.Of(os.Getenv(name))
		if filepath.IsAbs(os.Getenv(name)) && !realpath.Inside(home, dir) && !insideAny(s.project, dir) && !holdsAny(dir, s.project) {
			add(dir, kept+"/."+strings.ToLower(name))
		}
	}
	// A write beside the project must fail rather than seem to work.
	around := newView(mounts)
	for _, dir := range s.project {
		m := around.at(dir)
		first, _, deeper := strings.Cut(strings.TrimPrefix(dir, m.path+"/"), "/")
		if m.source != "" && deeper && first[0] != '.' {
			mounts = append(mounts, mount{path: m.path + "/" + first, access: absent})
		}
	}
	return mounts, err
}

// environ points programs at the folders that they may write.
func environ(spec Spec, temp string) []string {
	env := spec.Env
	if env == nil {
		env = os.Environ()
	}
	env = slices.DeleteFunc(slices.Clone(env), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains([]string{"XDG_RUNTIME_DIR", "GIT_CONFIG_GLOBAL", "TMP", "TEMP"}, name)
	})
	env = append(env, "TMPDIR="+temp)
	if spec.Level == ReadOnly {
		cache := filepath.Join(temp, "stet-cache")
		env = append(env, "XDG_CACHE_HOME="+cache, "GOCACHE="+filepath.Join(cache, "go-build"))
	}
	return env
}

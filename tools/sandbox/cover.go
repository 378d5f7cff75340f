package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/realpath"
)

// covers are the mounts over the secrets and settings in a view. A watched command's calls are checked by name at any
// depth, so for it the tree is not searched.
func (s *Sandbox) covers(spec Spec, v view, repo repository) (mounts []mount, uncovered []string) {
	var roots []string
	for _, m := range v {
		if m.showsHost() && !m.tool && !slices.Contains(s.standing, m) || slices.Contains(s.project, m.path) {
			roots = append(roots, m.path)
		}
	}
	secrets, settings, denied := slices.Clone(inHome(homeSecrets)), slices.Concat(repo.protected(), inHome(homeStartup)), slices.Clone(spec.Denied)
	if os.Geteuid() == 0 && !spec.Watched {
		secrets = append(secrets, systemSecrets...)
	}
	denies := func(path string) bool { return spec.Denies != nil && spec.Denies(path) }
	for _, path := range s.finder.find(roots, spec.Watched, denies) {
		switch name := strings.ToLower(filepath.Base(path)); {
		case denies(path):
			denied = append(denied, path)
		case name == ".git":
			settings = append(settings, gitFiles(path)...)
		case slices.Contains(settingNames, name):
			settings = append(settings, path)
		case Secret(path) && !realpath.IsDir(path):
			secrets = append(secrets, path)
		}
	}
	shown := func(paths []string) []string {
		// People link such files to /dev/null, which must stay usable.
		paths = slices.DeleteFunc(paths, func(path string) bool { return !v.at(path).showsHost() })
		return slices.DeleteFunc(existing(paths), func(path string) bool { return !v.at(path).showsHost() })
	}
	// Git would take a tracked file under a cover for changed or deleted, and commit it so.
	forGit := func(path string) bool { return (spec.Watched || spec.Git) && s.Tracked(path) }
	var masked []string
	for _, path := range shown(secrets) {
		if !spec.opens(path, false) && (spec.Unlocks == nil || !spec.Unlocks(path)) && !s.Public(path) && !forGit(path) {
			masked = append(masked, path)
		}
	}
	masked = append(masked, slices.DeleteFunc(shown(denied), forGit)...)
	for _, path := range masked {
		mounts = append(mounts, mount{path: path, access: hidden, source: s.standIn(path, spec.Watched)})
	}
	for _, path := range shown(settings) {
		switch {
		case v.at(path).access != writing, spec.opens(path, true):
		case !spec.Watched && spec.Git && filepath.Base(path) != "hooks":
			// Without a watcher, a cover cannot be lifted for git. What it changes is then checked afterwards.
			uncovered = append(uncovered, path)
		default:
			mounts = append(mounts, mount{path: path, access: frozen})
		}
	}
	for _, path := range hostSockets(v) {
		mounts = append(mounts, mount{path: path, access: hidden})
	}
	return append(mounts, s.excluding(repo, masked)...), uncovered
}

// opens reports whether a grant lifts the cover over a path.
func (sc Scope) opens(path string, write bool) bool {
	return slices.ContainsFunc(sc.Grants, func(g Grant) bool {
		return (g.Write || !write) && (realpath.Inside(path, g.Path) || g.Holds(path))
	})
}

// Holds reports whether the grant is of this very path, or of a folder of secrets or settings around it.
func (g Grant) Holds(path string) bool {
	return g.Path == path || realpath.Inside(g.Path, path) && (Secret(g.Path) || g.Write && Protected(filepath.Dir(g.Path), g.Path) && !Secret(path))
}

// standIn is an empty file with the size, mode and time of a hidden one, so that listings look as they do outside.
// Without a watcher to refuse the reading there is none, and the file cannot be opened.
func (s *Sandbox) standIn(path string, watched bool) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || !watched {
		return ""
	}
	name := fmt.Sprintf("%s/cover-%x", s.holder.dir, sha256.Sum256([]byte(path+stamp(path))))
	if !realpath.Exists(name) {
		if os.WriteFile(name, nil, 0o600) != nil {
			return ""
		}
		_, _, _ = os.Truncate(name, info.Size()), os.Chtimes(name, info.ModTime(), info.ModTime()), os.Chmod(name, info.Mode().Perm())
	}
	return name
}

// excluding makes git ignore the hidden files, on which `git add -A` would fail.
func (s *Sandbox) excluding(repo repository, masked []string) []mount {
	path := repo.common + "/info/exclude"
	if len(masked) == 0 || repo.top == "" || realpath.Of(path) != path || !realpath.Exists(path) {
		return nil
	}
	text := []byte(repo.excludes(masked))
	source := fmt.Sprintf("%s/exclude-%x", s.holder.dir, sha256.Sum256(text))
	if !realpath.Exists(source) && os.WriteFile(source, text, 0o600) != nil {
		return nil // git will say what it cannot add
	}
	return []mount{{path: path, access: frozen, source: source}}
}

// hostSockets lists the Unix sockets in view on which the host's programs listen. A read-only mount does not stop a
// connection.
func hostSockets(v view) (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		_, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if path := "/" + name; ok && !slices.Contains(paths, path) && v.at(path).showsHost() && IsSocket(path) {
			paths = append(paths, path)
		}
	}
	return existing(paths)
}

// IsSocket reports whether the host has a Unix socket at path.
func IsSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeSocket != 0
}

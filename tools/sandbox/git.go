package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
)

// A repository is where git keeps the project's history. In a linked worktree, dir is that worktree's part of common.
type repository struct{ top, dir, common string }

func findRepository(root string) repository {
	found, ok := walk.FindRepo(root)
	if !ok {
		return repository{}
	}
	if dir := realpath.Of(found.Dir); dir != filepath.Join(found.Top, ".git") {
		return linkedRepository(found.Top, dir)
	}
	return repository{found.Top, found.Dir, found.Dir}
}

// linkedRepository believes a .git file or link only if its target points back. Otherwise a command could write one, and so
// gain the right to change any other repository.
func linkedRepository(top, dir string) repository {
	if relativeTo(dir, readSmall(dir+"/gitdir")) == filepath.Join(top, ".git") {
		if common, ok := strings.CutSuffix(filepath.Dir(dir), "/worktrees"); ok && readSmall(common+"/HEAD") != "" {
			return repository{top, dir, common}
		}
	}
	if relativeTo(dir, setting(dir+"/config", "worktree")) == top {
		return repository{top, dir, dir}
	}
	return repository{}
}

// Hooks is the folder that the settings of root's repository name for git hooks, or empty.
func Hooks(root string) string { return findRepository(root).hooks() }

func (r repository) hooks() string {
	if path := setting(r.common+"/config", "hookspath"); r.top != "" && path != "" {
		return relativeTo(r.top, path)
	}
	return ""
}

func (r repository) protected() []string {
	if r.top == "" {
		return nil
	}
	_ = os.Mkdir(r.common+"/hooks", 0o755) // only what exists can be made read-only
	return append(gitFiles(r.common), r.hooks(), r.dir+"/commondir", r.dir+"/config.worktree")
}

// gitFiles lists what git takes commands from, in a .git folder and those of its submodules.
func gitFiles(dir string) []string {
	if !realpath.IsDir(dir) {
		return []string{dir}
	}
	paths := []string{dir + "/config", dir + "/config.worktree", dir + "/hooks"}
	return append(paths, moduleFiles(dir+"/modules")...)
}

// moduleFiles descends, because a submodule's name may hold slashes.
func moduleFiles(dir string) (paths []string) {
	if readSmall(dir+"/HEAD") != "" {
		return gitFiles(dir)
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, moduleFiles(filepath.Join(dir, entry.Name()))...)
		}
	}
	return paths
}

// worktrees lists the repository's other working trees. One that git cannot see, it would prune.
func (r repository) worktrees() (tops []string) {
	if main, ok := strings.CutSuffix(r.common, "/.git"); ok && main != r.top && !realpath.Inside(main, realHome()) {
		tops = append(tops, main)
	}
	entries, _ := os.ReadDir(r.common + "/worktrees")
	for _, entry := range entries {
		dir := r.common + "/worktrees/" + entry.Name()
		top := filepath.Dir(relativeTo(dir, readSmall(dir+"/gitdir")))
		if top != r.top && findRepository(top) == (repository{top, dir, r.common}) {
			tops = append(tops, top)
		}
	}
	return tops
}

// repositoryMounts show the repository that holds the project. Git needs to write all of its working tree.
func (s *Sandbox) repositoryMounts(r repository, forGit bool) []mount {
	if r.top == "" {
		return nil
	}
	written, read := append([]string{r.common}, s.worktrees...), r.worktrees()
	for _, top := range read {
		if s.holder != nil && realpath.Exists(s.mark(top)) {
			written = append(written, top)
		}
	}
	switch {
	case realpath.Inside(r.top, realHome()): // a repository of the person's dotfiles is no reason to show their home
	case forGit:
		written = append(written, r.top)
	default:
		read = append(read, r.top)
	}
	within := func(path string) bool { return insideAny(s.project, path) }
	return slices.Concat(mountsOf(reading, slices.DeleteFunc(read, within)...), mountsOf(writing, slices.DeleteFunc(written, within)...))
}

// excludes is the repository's list of ignored files with paths added, so that `git add -A` passes them over.
func (r repository) excludes(paths []string) string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	lines := []string{readSmall(r.common + "/info/exclude")}
	for _, path := range paths {
		if realpath.Inside(r.top, path) {
			lines = append(lines, escape.Replace(path[len(r.top):]))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

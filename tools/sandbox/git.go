package sandbox

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/internal/text/plain"
)

const maxSmallFile = 1 << 20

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
	if relativeTo(dir, coreSetting(dir, "worktree")) == top {
		return repository{top, dir, dir}
	}
	return repository{}
}

func (r repository) hooks() string {
	if path := coreSetting(r.common, "hookspath"); r.top != "" && path != "" {
		return relativeTo(r.top, path)
	}
	return ""
}

func (r repository) protected() []string {
	if r.top == "" {
		return nil
	}
	_ = os.Mkdir(r.common+"/hooks", 0o755) // only what exists can be made read-only
	return append(gitSettings(r.common), r.hooks())
}

// gitSettings lists what git takes commands from, in a .git folder and those of its worktrees and submodules.
func gitSettings(dir string) []string {
	if !isDir(dir) {
		return []string{dir}
	}
	paths := []string{dir + "/config", dir + "/config.worktree", dir + "/hooks"}
	worktrees, _ := os.ReadDir(dir + "/worktrees")
	for _, entry := range worktrees {
		at := dir + "/worktrees/" + entry.Name()
		paths = append(paths, at+"/commondir", at+"/gitdir", at+"/config.worktree")
	}
	return append(paths, moduleSettings(dir+"/modules")...)
}

// moduleSettings descends, because a submodule's name may hold slashes.
func moduleSettings(dir string) (paths []string) {
	if readSmall(dir+"/HEAD") != "" {
		return gitSettings(dir)
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, moduleSettings(filepath.Join(dir, entry.Name()))...)
		}
	}
	return paths
}

// coreSetting reads a key that only the core section has, in the form that git itself writes.
func coreSetting(dir, key string) (value string) {
	for line := range strings.Lines(readSmall(dir + "/config")) {
		if name, rest, ok := strings.Cut(line, "="); ok && strings.EqualFold(strings.TrimSpace(name), key) {
			value = strings.Trim(strings.TrimSpace(rest), `"`)
		}
	}
	return value
}

// withoutCommitted drops the files whose very bytes git holds and would print anyway. Tests need their committed
// keys, and git cannot commit or stash while a file it tracks is hidden. A .env file is dropped for git's sake alone.
func (f *finder) withoutCommitted(r repository, secrets []string, script string) []string {
	secrets = slices.Clone(secrets)
	index, err := os.Stat(r.dir + "/index")
	if len(secrets) == 0 || r.top == "" || err != nil {
		return secrets
	}
	if key := fmt.Sprint(index.ModTime(), index.Size(), secrets); key != f.indexed.key {
		f.indexed.key, f.indexed.blobs = key, r.blobs(secrets)
	}
	runsGit := strings.Contains(script, "git ")
	return slices.DeleteFunc(secrets, func(path string) bool {
		id := f.indexed.blobs[path]
		return id != "" && (runsGit || !strings.Contains(strings.ToLower(filepath.Base(path)), ".env")) && hasBlob(path, id)
	})
}

// blobs gives the object id of those paths that are in the index. This form of ls-files runs no filter or hook.
func (r repository) blobs(paths []string) map[string]string {
	args := []string{"--literal-pathspecs", "-C", r.top, "-c", "core.fsmonitor=false", "ls-files", "-sz", "--"}
	for _, path := range paths {
		if realpath.Inside(r.top, path) {
			args = append(args, path)
		}
	}
	out, _ := exec.Command("git", args...).Output() // without an answer, all stay hidden
	ids := map[string]string{}
	for line := range strings.SplitSeq(string(out), "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 3 {
			ids[filepath.Join(r.top, name)] = fields[1]
		}
	}
	return ids
}

func hasBlob(path, id string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSmallFile {
		return false
	}
	data, err := os.ReadFile(path)
	blob := fmt.Appendf(nil, "blob %d\x00%s", len(data), data)
	return err == nil && (id == fmt.Sprintf("%x", sha1.Sum(blob)) || id == fmt.Sprintf("%x", sha256.Sum256(blob)))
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

// readSmall is empty for anything but a small, readable file.
func readSmall(path string) string {
	text, _ := plain.ReadFile(path, maxSmallFile)
	return strings.TrimSpace(text)
}

func relativeTo(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	return realpath.Of(path)
}

package walk

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/home"
	"stet/internal/text/plain"
)

// Repo locates a git repository's folders.
type Repo struct {
	Top    string // the root of the working tree
	Dir    string // holds HEAD and the index
	Common string // holds refs and settings; differs from Dir in a linked worktree
}

// FindRepo finds the repository that holds the folder dir.
func FindRepo(dir string) (Repo, bool) {
	dir, err := resolve(dir)
	if err != nil {
		return Repo{}, false
	}
	for top := range gitHolders(dir) {
		if repo, ok := repoAt(top); ok {
			return repo, true
		}
	}
	return Repo{}, false
}

// SHA256 says whether the repository names its objects so, rather than by SHA-1.
func (r Repo) SHA256() bool { return readConfig(r).sha256 }

// ProjectTop is the nearest folder, from dir up, that has a .git; else dir. An empty .git counts, since people make
// one to mark a project.
func ProjectTop(dir string) string {
	for top := range gitHolders(dir) {
		return top
	}
	return dir
}

// gitHolders yields the folders, from dir up, that have a .git file or folder.
func gitHolders(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; ; at = filepath.Dir(at) {
			if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil && !yield(at) || at == filepath.Dir(at) {
				return
			}
		}
	}
}

func repoAt(top string) (Repo, bool) {
	dir := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(readText(dir), "gitdir:"); ok {
		dir = locate(top, strings.TrimSpace(target))
	}
	if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err != nil {
		return Repo{}, false
	}
	return Repo{filepath.Clean(top), dir, locate(dir, strings.TrimSpace(readText(filepath.Join(dir, "commondir"))))}, true
}

// readText is empty for a file that is missing, unreadable or absurdly large; git too goes on without those.
func readText(path string) string {
	text, _ := plain.ReadFile(path, 16<<20)
	return text
}

func locate(base, path string) string { return filepath.Clean(home.Resolve(base, path)) }

// config is the part of git's settings that bears on listing files.
type config struct {
	excludesFile string
	ignoreCase   bool
	sha256       bool
}

func readConfig(repo Repo) config {
	xdg := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), locate("", "~/.config")), "git")
	c := config{excludesFile: filepath.Join(xdg, "ignore")}
	c.read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), 0)
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		c.read(global, 0)
	} else {
		c.read(filepath.Join(xdg, "config"), 0)
		c.read(locate("", "~/.gitconfig"), 0)
	}
	if repo.Common != "" {
		c.read(filepath.Join(repo.Common, "config"), 0)
	}
	c.excludesFile = locate(repo.Top, c.excludesFile)
	return c
}

// read follows plain includes, but not conditional ones. files counts those read, which ends a cycle.
func (c *config) read(path string, files int) int {
	section := ""
	for line := range strings.Lines(readText(path)) {
		if header, ok := strings.CutPrefix(strings.TrimSpace(line), "["); ok {
			section, line, _ = strings.Cut(header, "]")
		}
		key, value, given := strings.Cut(line, "=")
		value = configValue(value)
		switch strings.ToLower(section + "." + strings.TrimSpace(key)) {
		case "core.excludesfile":
			c.excludesFile = value
		case "core.ignorecase":
			c.ignoreCase = !given || slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		case "extensions.objectformat":
			c.sha256 = value == "sha256"
		case "include.path":
			if files < 32 {
				files = c.read(locate(filepath.Dir(path), value), files+1)
			}
		}
	}
	return files
}

func configValue(raw string) string {
	if quoted, ok := strings.CutPrefix(strings.TrimSpace(raw), `"`); ok {
		value, _, _ := strings.Cut(quoted, `"`)
		return value
	}
	if i := strings.IndexAny(raw, "#;"); i >= 0 {
		raw = raw[:i]
	}
	return strings.TrimSpace(raw)
}

package secrets

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stet/internal/files/backup"
)

// inHome are the files in which common tools keep credentials, from the home folder.
var inHome = []string{
	".env", ".npmrc", ".yarnrc.yml", ".pypirc", ".netrc", ".git-credentials", ".pgpass", ".my.cnf", ".aws/credentials",
	".cargo/credentials.toml", ".docker/config.json", ".config/gh/hosts.yml", ".gem/credentials", ".gradle/gradle.properties",
}

// IsFile reports whether a file is, by its name, one that holds secret settings, or a backup or swap file of one. A template
// for one is not.
func IsFile(path string) bool { return kindOf(path) != "" }

// kindOf gives the name, in lower case, of the file of secrets that a file is or is a copy of, or "".
func kindOf(path string) string {
	for name := range backup.Names(strings.ToLower(filepath.Base(path))) {
		if isName(name) {
			return name
		}
	}
	return ""
}

func isName(name string) bool {
	switch filepath.Ext(name) {
	case ".env", ".envrc", ".flaskenv", ".npmrc", ".yarnrc", ".pypirc", ".netrc", ".pgpass", ".git-credentials", ".secrets", ".tfvars":
		return true
	case ".example", ".sample", ".template", ".tpl", ".dist", ".schema", ".md", ".js", ".mjs", ".ts":
		return false
	}
	return strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") || strings.HasPrefix(name, ".env_") ||
		strings.HasPrefix(name, ".envrc.") || strings.HasPrefix(name, ".dev.vars") ||
		listed(" .yarnrc.yml secrets.toml local.settings.json ", name)
}

// holdsOnlySecrets tells .env and its kin from the files where credentials stand among other settings.
func holdsOnlySecrets(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.Contains(name, "env") || strings.Contains(name, "secrets") || strings.HasPrefix(name, ".dev.vars")
}

// A folder is what one listing showed.
type folder struct {
	modified        time.Time
	entries         int
	files, children []string
}

func readFolder(path string) (f folder) {
	dir, err := os.Open(path)
	if err != nil {
		return f
	}
	defer func() { _ = dir.Close() }()
	entries, _ := dir.ReadDir(-1)
	f.entries = len(entries)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !entry.IsDir():
			if IsFile(name) {
				f.files = append(f.files, filepath.Join(path, name))
			}
		case !listed(" .git node_modules site-packages __pycache__ ", name):
			f.children = append(f.children, filepath.Join(path, name))
		}
	}
	return f
}

// folders goes through trees level by level, so that whoever stops early misses only the deepest.
func folders(roots []string, read func(path string) folder) iter.Seq[folder] {
	return func(yield func(folder) bool) {
		for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
			f := read(queue[0])
			if !yield(f) {
				return
			}
			queue = append(queue, f.children...)
		}
	}
}

// listings reads a folder again only when it has changed.
type listings map[string]folder

func (l listings) read(path string) folder {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return folder{}
	}
	f, ok := l[path]
	if !ok || !f.modified.Equal(info.ModTime()) {
		f = readFolder(path)
		f.modified = reliable(info.ModTime())
		l[path] = f
	}
	return f
}

// reliable is zero for a time so recent that a second change could have the same.
func reliable(modified time.Time) time.Time {
	// Most file systems count in milliseconds or less. Those that count in seconds leave no fraction.
	tick := 50 * time.Millisecond
	if modified.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if time.Since(modified).Abs() < tick {
		return time.Time{}
	}
	return modified
}

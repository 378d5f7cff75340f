package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// maxFolders bounds the search for files to cover, which goes level by level and so misses only the deepest.
	maxFolders = 10_000
	// maxTopEntries bounds a shallow search.
	maxTopEntries = 1000
)

// A finder searches for the files that may need a cover, reading again only the folders that have changed.
type finder struct{ folders map[string]*folder }

type folder struct {
	modified        time.Time
	found, children []string
}

// find looks in roots, and unless shallow beneath them too.
func (f *finder) find(roots []string, shallow bool, denies func(string) bool) (found []string) {
	if shallow {
		for _, root := range roots {
			found = append(found, readFolder(root, maxTopEntries, denies).found...)
		}
		return found
	}
	known := f.folders
	f.folders = make(map[string]*folder, len(known))
	queue := slices.Clone(roots)
	for i := 0; i < len(queue) && len(f.folders) < maxFolders; i++ {
		path := queue[i]
		info, err := os.Lstat(path)
		if err != nil || !info.IsDir() || f.folders[path] != nil {
			continue
		}
		dir := known[path]
		if dir == nil || !dir.modified.Equal(info.ModTime()) {
			dir = readFolder(path, -1, denies)
			// A second change within one tick of the file system's clock would go unseen.
			if time.Since(info.ModTime()).Abs() > 2*time.Second {
				dir.modified = info.ModTime()
			}
		}
		f.folders[path] = dir
		queue, found = append(queue, dir.children...), append(found, dir.found...)
	}
	return found
}

func readFolder(path string, limit int, denies func(string) bool) *folder {
	dir := new(folder)
	entries := firstEntries(path, limit)
	for _, entry := range entries {
		name, child := strings.ToLower(entry.Name()), filepath.Join(path, entry.Name())
		closed := name == ".git" || denies(child)
		if closed || mayBeSecret(name) || slices.Contains(settingNames, name) {
			dir.found = append(dir.found, child)
		}
		if !closed && entry.IsDir() && !slices.Contains(dependencyFolders, name) {
			dir.children = append(dir.children, child)
		}
	}
	if len(entries) == limit {
		for _, name := range append([]string{".git", ".env"}, settingNames...) {
			dir.found = append(dir.found, filepath.Join(path, name))
		}
	}
	return dir
}

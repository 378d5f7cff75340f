package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxFolders bounds the search for files to guard, which goes level by level and so misses only the deepest.
const maxFolders = 10_000

// A finder searches the project before each command, reading again only the folders that have changed.
type finder struct {
	folders map[string]*folder
	indexed struct {
		key   string
		blobs map[string]string
	}
}

type findings struct{ secret, denied, protected []string }

type folder struct {
	findings
	modified time.Time
	children []string
}

func (f *finder) find(roots []string, denied func(string) bool) (all findings) {
	known := f.folders
	f.folders = make(map[string]*folder, len(known))
	queue := slices.Clone(roots)
	// What was once found stays guarded, however many folders a command adds above it.
	for path, dir := range known {
		if len(dir.secret)+len(dir.denied)+len(dir.protected) > 0 {
			queue = append(queue, path)
		}
	}
	for i := 0; i < len(queue) && len(f.folders) < maxFolders; i++ {
		path := queue[i]
		if f.folders[path] != nil {
			continue
		}
		info, err := os.Lstat(path)
		if err != nil || !info.IsDir() {
			continue
		}
		dir := known[path]
		if dir == nil || !dir.modified.Equal(info.ModTime()) {
			dir = readFolder(path, denied)
			// A second change within one tick of the file system's clock would go unseen.
			if time.Since(info.ModTime()).Abs() > 2*time.Second {
				dir.modified = info.ModTime()
			}
		}
		f.folders[path] = dir
		queue = append(queue, dir.children...)
		all.secret = append(all.secret, dir.secret...)
		all.denied = append(all.denied, dir.denied...)
		all.protected = append(all.protected, dir.protected...)
	}
	slices.Sort(all.secret)
	slices.Sort(all.denied)
	return all
}

func readFolder(path string, denied func(string) bool) *folder {
	dir := new(folder)
	entries, _ := os.ReadDir(path) // what stet cannot list, a command cannot either
	for _, entry := range entries {
		name, child := strings.ToLower(entry.Name()), filepath.Join(path, entry.Name())
		if slices.Contains(settingNames, name) {
			dir.protected = append(dir.protected, child)
		}
		switch {
		case denied != nil && denied(child):
			dir.denied = append(dir.denied, child)
		case name == ".git":
			dir.protected = append(dir.protected, gitSettings(child)...)
		case !entry.IsDir():
			if secretName(name) && !isDir(child) {
				dir.secret = append(dir.secret, child)
			}
		case name != "node_modules" && name != "site-packages" && name != "__pycache__":
			dir.children = append(dir.children, child)
		}
	}
	return dir
}

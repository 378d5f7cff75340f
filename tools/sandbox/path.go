package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

const maxSmallFile = 1 << 20

func insideAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return realpath.Inside(dir, path) })
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return realpath.Inside(dir, path) })
}

// existing keeps the paths that exist, made real, each once.
func existing(paths []string) (kept []string) {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			kept = append(kept, realpath.Of(path))
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// firstEntries lists at most n entries of a folder, and none of one that cannot be read.
func firstEntries(dir string, n int) []os.DirEntry {
	if !realpath.IsDir(dir) {
		return nil
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	entries, _ := file.ReadDir(n)
	return entries
}

// links are the symbolic links on the way to paths, which a view needs beside the folders that they lead to.
func links(paths []string) (mounts []mount) {
	for _, path := range paths {
		if !filepath.IsAbs(path) || !realpath.Exists(path) {
			continue
		}
		realpath.Through(path, func(link string) (string, error) {
			target, err := os.Readlink(link)
			if err == nil {
				mounts = append(mounts, mount{path: link, access: linking, source: target})
			}
			return target, err
		})
	}
	return mounts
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

var lastHome atomic.Pointer[struct{ given, real string }]

// realHome remembers its answer, because a search asks for every file.
func realHome() string {
	given, last := os.Getenv("HOME"), lastHome.Load()
	if last == nil || last.given != given {
		last = &struct{ given, real string }{given, strings.TrimSuffix(realpath.Of("/"+given), "/")}
		lastHome.Store(last)
	}
	return last.real
}

package sandbox

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"stet/internal/files/realpath"
)

func insideAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return realpath.Inside(dir, path) })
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

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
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

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// maxLinks is where the kernel gives up on a chain of links too.
const maxLinks = 40

// Real is the absolute path that opening path would reach. Unlike filepath.EvalSymlinks it also serves a file that
// does not exist yet, or a link to one.
func Real(path string) string {
	if !filepath.IsAbs(path) {
		wd, _ := os.Getwd()
		path = wd + "/" + path
	}
	reached := "/"
	for links := 0; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(reached, name)
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			reached = next
			continue
		}
		links++
		path = target + "/" + path
		if filepath.IsAbs(target) {
			reached = "/"
		}
	}
	return reached
}

// Inside reports whether path is dir or lies beneath it. Both are clean and absolute.
func Inside(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

func insideAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Inside(dir, path) })
}

// existing keeps the paths that exist, made real, each once.
func existing(paths []string) (kept []string) {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			kept = append(kept, Real(path))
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
		last = &struct{ given, real string }{given, strings.TrimSuffix(Real("/"+given), "/")}
		lastHome.Store(last)
	}
	return last.real
}

// Package realpath says where a path really leads, and what lies inside what.
package realpath

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is where the kernel gives up on a chain of links too.
const maxLinks = 40

// Of is the absolute path that opening path would reach. Unlike filepath.EvalSymlinks it also serves a file that
// does not exist yet, or a link to one.
func Of(path string) string { return Through(path, os.Readlink) }

// Through is Of in a file system whose links readlink reads.
func Through(path string, readlink func(string) (string, error)) string {
	if !filepath.IsAbs(path) {
		wd, _ := os.Getwd()
		path = wd + "/" + path
	}
	reached := "/"
	for links := 0; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(reached, name)
		target, err := readlink(next)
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

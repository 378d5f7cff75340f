// Package home reads and writes paths that start with ~.
package home

import (
	"os"
	"strings"
)

// Dir is the person's home folder.
func Dir() string { return os.Getenv("HOME") }

// Cut gives the part of a path that follows ~ or ~/, and whether it starts so.
func Cut(path string) (rest string, ok bool) {
	if path == "~" {
		return "", true
	}
	return strings.CutPrefix(path, "~/")
}

// Resolve makes a path absolute, starting from the home folder after ~ and from dir otherwise. It does not clean the
// path, because link/.. is not where the link is.
func Resolve(dir, path string) string {
	if rest, ok := Cut(path); ok {
		return Dir() + "/" + rest
	}
	if strings.HasPrefix(path, "/") {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + path
}

// Shorten writes a path as a shell's prompt would.
func Shorten(path string) string {
	if dir := Dir(); len(dir) > 1 && strings.HasPrefix(path+"/", dir+"/") {
		return "~" + path[len(dir):]
	}
	return path
}

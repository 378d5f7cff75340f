// Package search finds files by name and lines by pattern, in parallel and yet always in the same order.
package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"stet/internal/files/walk"
)

const maxFiles = 1_000_000

// Listing is the outcome of Files.
type Listing struct {
	Paths     []string // sorted, and relative to the folder
	Hidden    int
	Installed []string // folders of installed packages that were left out; sorted
}

// Files lists what matches glob below the folder dir, apart from what is ignored or hidden, and installed packages
// that the glob does not name. A glob with no slash matches a name at any depth, a leading ! inverts it, and an
// empty one matches everything.
func Files(ctx context.Context, dir, glob string, hidden func(path string) bool) (Listing, error) {
	glob, invert := strings.CutPrefix(glob, "!")
	if !doublestar.ValidatePattern(glob) {
		return Listing{}, fmt.Errorf("%q is not a valid glob: close each [ and {", glob)
	}
	matches := matcher(glob)
	prefix := strings.TrimSuffix(dir, "/") + "/"
	withinPackages := strings.Contains(prefix, "/node_modules/")
	var list Listing
	var mu sync.Mutex
	err := walk.Walk(ctx, dir, walk.Options{Limit: maxFiles, Folders: true}, func(entry walk.Entry) error {
		if entry.Type.IsDir() {
			name := path.Base(entry.Path)
			if withinPackages || !holdsPackages(prefix+entry.Path) || !invert && strings.Contains(glob, name) {
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			list.Installed = append(list.Installed, entry.Path)
			return fs.SkipDir
		}
		if matches(entry.Path) == invert {
			return nil
		}
		hide := hidden(prefix + entry.Path)
		mu.Lock()
		defer mu.Unlock()
		if hide {
			list.Hidden++
		} else {
			list.Paths = append(list.Paths, entry.Path)
		}
		return nil
	})
	if errors.Is(err, walk.ErrLimit) {
		err = fmt.Errorf("%s holds over %d files; give a narrower path", dir, maxFiles)
	}
	slices.Sort(list.Paths)
	slices.Sort(list.Installed)
	return list, err
}

// holdsPackages reports whether a folder is npm's, or a Python environment under any name.
func holdsPackages(dir string) bool {
	name := path.Base(dir)
	return name == "node_modules" || unix.Access(dir+"/pyvenv.cfg", unix.F_OK) == nil ||
		strings.Contains(name, "env") && unix.Access(dir+"/conda-meta", unix.F_OK) == nil
}

func matcher(glob string) func(string) bool {
	name := strings.TrimPrefix(glob, "**/")
	switch {
	case name == "" || name == "*" || name == "**":
		return func(string) bool { return true }
	case !strings.Contains(name, "/"):
		return func(file string) bool { return doublestar.MatchUnvalidated(name, path.Base(file)) }
	}
	glob = strings.TrimPrefix(glob, "./")
	return func(file string) bool { return doublestar.MatchUnvalidated(glob, file) }
}

package tools

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"stet/tools/lookalike"
	"stet/tools/permit"
)

// spelled gives the name that a file has on disk, if name leads nowhere and just one differs from it only in look-alike
// characters, as a Mac's screenshots do. The result is yet to be judged like any name.
func (c call) spelled(name string) string {
	d := c.judge(permit.Read, name)
	if d.Verdict == permit.Deny || d.Path == "" {
		return name
	}
	if found := c.lookalikeOf(d.Path); found != "" {
		return c.display(found)
	}
	return name
}

// lookalikeOf is empty if path exists, or if nothing like it does.
func (c call) lookalikeOf(path string) (found string) {
	dir, base := filepath.Dir(path), filepath.Base(path)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || dir == path {
		return ""
	}
	dir = cmp.Or(c.lookalikeOf(dir), dir)
	if c.judge(permit.Read, dir).Verdict == permit.Deny {
		return ""
	}
	entries, _ := os.ReadDir(dir)
	plain, alike := lookalike.Plain(base), 0
	for _, entry := range entries {
		if entry.Name() == base {
			return filepath.Join(dir, base)
		}
		if lookalike.Plain(entry.Name()) == plain {
			found, alike = filepath.Join(dir, entry.Name()), alike+1
		}
	}
	if alike != 1 {
		return ""
	}
	return found
}

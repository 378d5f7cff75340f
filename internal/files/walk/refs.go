package walk

import (
	"cmp"
	"path/filepath"
	"strings"

	"stet/internal/text/plain"
)

// inReftable is all that the file HEAD says where the refs are in a reftable.
const inReftable = "ref: refs/heads/.invalid"

// Head gives the value of HEAD. A ref's value is an object's id or "ref: NAME", and empty if there is no such ref.
func (r Repo) Head() string {
	value := strings.TrimSpace(readText(filepath.Join(r.Dir, "HEAD")))
	if value == inReftable {
		return tabledRef(r.Dir, "HEAD")
	}
	return value
}

// Ref gives the value of a ref that the worktrees share, wherever git keeps it.
func (r Repo) Ref(name string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	if value := cmp.Or(strings.TrimSpace(readText(filepath.Join(r.Common, name))), tabledRef(r.Common, name)); value != "" {
		return value
	}
	packed, _ := plain.ReadFile(filepath.Join(r.Common, "packed-refs"), 64<<20) // or else the ref is unborn
	if before, _, found := strings.Cut(packed+"\n", " "+name+"\n"); found {
		return before[strings.LastIndexByte(before, '\n')+1:]
	}
	return ""
}

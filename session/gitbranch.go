package session

import (
	"path/filepath"
	"strings"

	"stet/internal/files/walk"
	"stet/internal/text/plain"
)

// GitBranch names what is checked out: a branch, or the start of a commit's id. It is empty outside a repository.
// It reads one small file and runs no git, so it may be called often.
func (p Project) GitBranch() string {
	repo, ok := walk.FindRepo(p.Root())
	if !ok {
		return ""
	}
	head, _ := plain.ReadFile(filepath.Join(repo.Dir, "HEAD"), 4096) // or else nothing is named
	ref, isRef := strings.CutPrefix(strings.TrimSpace(head), "ref: ")
	switch {
	case !isRef:
		return ref[:min(len(ref), 7)]
	case ref == "refs/heads/.invalid": // the refs are in a reftable, which only git reads
		return ""
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

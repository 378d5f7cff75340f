package session

import (
	"strings"

	"stet/internal/files/walk"
)

// GitBranch names what is checked out: a branch, or the start of a commit's id. It is empty outside a repository.
// It reads little and runs no git, so it may be called often.
func (p Project) GitBranch() string {
	repo, ok := walk.FindRepo(p.Root())
	if !ok {
		return ""
	}
	ref, isRef := strings.CutPrefix(repo.Head(), "ref: ")
	if !isRef {
		return ref[:min(len(ref), 7)]
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

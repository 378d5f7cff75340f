package checkpoint

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/internal/text/plain"
)

// Head is where git's HEAD points. Branch is empty when it is detached, and Commit before the first commit.
type Head struct {
	Branch string `json:"branch,omitzero"`
	Commit string `json:"commit,omitzero"`
}

// GitHead reads the HEAD of the repository that holds dir. It is zero outside one.
func GitHead(dir string) (head Head) {
	repo, ok := walk.FindRepo(dir)
	if !ok {
		return head
	}
	value := repo.Head()
	for range 5 { // git's own limit on refs that name refs
		ref, symbolic := strings.CutPrefix(value, "ref: ")
		if !symbolic || !filepath.IsLocal(ref) {
			break
		}
		head.Branch, value = strings.TrimPrefix(ref, "refs/heads/"), repo.Ref(ref)
	}
	if isCommit(value) {
		head.Commit = value
	}
	return head
}

// CommitsDiffer gives a test for the paths that differ between two commits of the repository that holds a folder.
// Where git cannot tell, all do.
func (p *Pool) CommitsDiffer(folder, a, b string) func(path string) bool {
	all := func(string) bool { return true }
	repo, found := walk.FindRepo(p.abs(folder))
	if !found || !isCommit(a) || !isCommit(b) {
		return all
	}
	g := p.gitIn(repo.Common)
	defer g.close()
	listed, err := g.run("", "diff-tree", "-r", "-z", "--name-only", a, b)
	if err != nil {
		return all
	}
	differs := map[string]bool{}
	for name := range strings.SplitSeq(listed, "\x00") {
		differs[filepath.Join(repo.Top, name)] = true
	}
	return func(path string) bool { return differs[p.abs(path)] }
}

// heads is where git stood before some changes.
type heads struct {
	pool   *Pool
	commit string            // in the project's own repository
	others map[string]string // by the name of the repository's folder
	seen   map[string]bool   // folders that have been looked at
}

func (p *Pool) newHeads() *heads {
	root := p.places().roots[0]
	h := &heads{pool: p, commit: GitHead(root).Commit, seen: map[string]bool{}}
	for dir := root; !h.seen[dir]; dir = filepath.Dir(dir) {
		h.seen[dir] = true
	}
	return h
}

// note adds the repository that holds a folder, if it is not the project's own.
func (h *heads) note(dir string) {
	for ; !h.seen[dir]; dir = filepath.Dir(dir) {
		h.seen[dir] = true
		if realpath.Exists(filepath.Join(dir, ".git")) {
			if h.others == nil {
				h.others = map[string]string{}
			}
			h.others[plain.Valid(h.pool.name(dir))] = GitHead(dir).Commit
			return
		}
	}
}

// holding gives the other repositories in which something has changed.
func (h *heads) holding(changes []Change) map[string]string {
	maps.DeleteFunc(h.others, func(folder, _ string) bool {
		return !slices.ContainsFunc(changes, func(c Change) bool { return realpath.Inside(folder, c.Path) })
	})
	return h.others
}

package jump

import (
	"maps"
	"slices"

	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/store"
	"stet/store/checkpoint"
)

// gitHeads is where git's HEAD is: in the project's repository, and by folder in others, such as submodules.
type gitHeads struct {
	commit string
	others map[string]string
}

// ownRepository stands for the folder of the repository that holds the project.
const ownRepository = "."

func commitAt(n *store.Node, folder string) string {
	if folder == ownRepository {
		return n.Commit
	}
	return n.Heads[folder]
}

// gitThen says whether a jump would bring back a file that belongs to another commit than git's HEAD, and gives the
// heads that its files belong to. Where HEAD has been in between does not matter, as after a commit and a reset.
func (pl Planner) gitThen(p Plan, up, down []*store.Node) (then gitHeads, moved bool) {
	check := gitCheck{Planner: pl, up: up, target: pl.Tree.Lineage(p.To), now: map[string]string{}, differ: map[[2]string]func(string) bool{}}
	then = gitHeads{check.head(ownRepository), map[string]string{}}
	// A path's wanted state is what the last change on the way down left, or else what the first on the way up found.
	wanted, atTarget := lastChanges(slices.Concat(reversed(up), down)), lastChanges(check.target)
	for _, step := range p.Files.Steps {
		n := wanted[step.Path].node
		if n == nil || step.Folder() || step.Group == checkpoint.GitState {
			continue
		}
		for _, folder := range append(slices.Collect(maps.Keys(n.Heads)), ownRepository) {
			if folder != ownRepository && !realpath.Inside(folder, step.Path) {
				continue
			}
			commit := check.head(folder)
			if check.foreign(step, folder, commitAt(n, folder), atTarget[step.Path]) {
				commit, moved = commitAt(n, folder), true
			}
			then.note(folder, commit, check.head(folder))
		}
	}
	return then, moved
}

// note keeps a commit other than the present one, once it has met one.
func (h *gitHeads) note(folder, commit, now string) {
	_, known := h.others[folder]
	switch {
	case folder == ownRepository && commit != now:
		h.commit = commit
	case folder != ownRepository && (commit != now || !known):
		h.others[folder] = commit
	}
}

// gitCheck remembers what one jump has read of git.
type gitCheck struct {
	Planner
	up, target []*store.Node
	now        map[string]string               // by folder
	differ     map[[2]string]func(string) bool // by folder and commit
}

func (c gitCheck) head(folder string) string {
	if _, known := c.now[folder]; !known {
		c.now[folder] = checkpoint.GitHead(home.Resolve(c.Root, folder)).Commit
	}
	return c.now[folder]
}

// foreign says whether a step's wanted state, which was recorded under a commit, has no place under today's HEAD.
func (c gitCheck) foreign(step checkpoint.Step, folder, commit string, atTarget change) bool {
	now := c.head(folder)
	switch {
	case commit == now:
		return false
	case folder != ownRepository && !realpath.Exists(home.Resolve(c.Root, folder+"/.git")):
		return false // a repository that is gone or has been moved has no newer commit for its files to belong to
	case atTarget.node != nil && atTarget.after == step.Want && commitAt(atTarget.node, folder) == now:
		return false // the same state was seen under today's HEAD too
	}
	key := [2]string{folder, commit}
	if c.differ[key] == nil {
		c.differ[key] = func(string) bool { return true }
		if c.headIsBack(folder) {
			c.differ[key] = c.Checkpoints.CommitsDiffer(folder, commit, now)
		}
	}
	return c.differ[key](step.Path)
}

// headIsBack says whether HEAD is where it was at the target, going by the nearest changes before and after that.
func (c gitCheck) headIsBack(folder string) bool {
	return slices.ContainsFunc([][]*store.Node{c.up, reversed(c.target)}, func(nodes []*store.Node) bool {
		i := slices.IndexFunc(nodes, func(n *store.Node) bool { return commitAt(n, folder) != "" })
		return i >= 0 && commitAt(nodes[i], folder) == c.head(folder)
	})
}

// change is a path's state after a node.
type change struct {
	node  *store.Node
	after checkpoint.State
}

func lastChanges(nodes []*store.Node) map[string]change {
	last := map[string]change{}
	for _, n := range nodes {
		for _, c := range n.Changes {
			last[c.Path] = change{n, c.After}
		}
	}
	return last
}

func reversed(nodes []*store.Node) []*store.Node {
	nodes = slices.Clone(nodes)
	slices.Reverse(nodes)
	return nodes
}

package report

import (
	"slices"
	"strings"

	"stet/internal/text/plain"
	"stet/store"
)

// Copy is a node of another session that repeats something purged.
type Copy struct {
	Session string
	Node    store.ID
}

// Copies finds what other sessions took from the nodes that a purge has removed from tree: a fork has the nodes
// themselves, and later sessions were told how the first prompt began.
func Copies(tree *store.Tree, gone []*store.Node) (copies []Copy) {
	var opening string
	nodes := tree.Nodes()
	if i := slices.IndexFunc(nodes, isPrompt); i >= 0 && slices.Contains(gone, nodes[i]) {
		opening = strings.TrimSuffix(": "+plain.Line(nodes[i].Title, 60)+"\n", "…\n") // a line of that notice, or its start
	}
	for _, s := range tree.Project().Sessions() {
		other, err := tree.Project().Open(s.ID)
		if err != nil || s.ID == tree.ID {
			continue // collecting checkpoints names a session that cannot be read
		}
		var found []store.ID
		if n := other.Node(gone[0].ID); n != nil && n.Time.Equal(gone[0].Time) {
			found = append(found, n.ID)
		} else if opening != "" {
			prompts := slices.DeleteFunc(other.Nodes(), func(n *store.Node) bool { return !isPrompt(n) })
			_ = other.Bodies(prompts, func(n *store.Node, body *store.Body) { // likewise
				if strings.Contains(body.Input.Context, opening) {
					found = append(found, n.ID)
				}
			})
		}
		for _, id := range found {
			copies = append(copies, Copy{s.ID, id})
		}
	}
	return copies
}

func isPrompt(n *store.Node) bool { return n.Kind == store.KindPrompt }

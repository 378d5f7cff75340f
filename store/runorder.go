package store

import "slices"

// InCallOrder moves the opening of each sub-agent's run ahead of the later siblings that happened to start before it.
// Other nodes keep their order.
func InCallOrder(nodes []*Node) (ordered []*Node) {
	for _, n := range nodes {
		at := -1
		if n.Number > 0 {
			at = slices.IndexFunc(ordered, func(other *Node) bool { return other.Parent == n.Parent && other.Number > n.Number })
		}
		if at < 0 {
			at = len(ordered)
		}
		ordered = slices.Insert(ordered, at, n)
	}
	return ordered
}

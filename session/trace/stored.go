package trace

import (
	"bufio"
	"cmp"
	"io"

	"stet/internal/config"
	"stet/store"
)

// Export writes a stored session as the body of one request to a collector.
func Export(w io.Writer, tree *store.Tree) error {
	resource := config.TraceResource()
	t := newTranslator(tree, resource, 0)
	t.delegated = map[store.ID]bool{}
	for _, r := range tree.Requests() {
		if r.Inherited {
			t.after = max(t.after, r.Tail)
		}
		if r.Kind == store.RequestAgent {
			t.delegated[r.Tail] = true // a run's first request ends at its opening
		}
	}
	spans, err := t.nodes(tree.Nodes())
	if err != nil {
		return err
	}
	for _, r := range tree.Requests() {
		if !r.Inherited {
			spans = append(spans, t.request(r))
		}
	}
	out := bufio.NewWriterSize(w, 1<<16)
	return cmp.Or(encode(out, resource, append(t.finish(every), spans...)), out.Flush())
}

// nodes takes in nodes from the session's file.
func (t *translator) nodes(nodes []*store.Node) (spans []span, err error) {
	var results []*store.Node
	for _, n := range nodes {
		if n.Kind == store.KindResult {
			results = append(results, n)
		} else {
			t.node(n, nil)
		}
	}
	err = t.tree.Bodies(results, func(n *store.Node, body *store.Body) { spans = append(spans, t.node(n, body)...) })
	return spans, err
}

package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"stet/internal/text/plain"
	"stet/store"
)

// Passage is something that was said in a session, shortened to one line and safe to print.
type Passage struct {
	Who       string // "you", "answer" or "label"
	Text      string
	OffBranch bool // it is not on the branch that the session would resume at
}

// passageLength is in characters, and more than a preview has room for.
const passageLength = 600

// Passages previews a session: the places where a search matched, or without any its first prompt and its last turn.
func Passages(p *store.Project, m store.Match, q store.Query) (passages []Passage, err error) {
	tree, err := p.Open(m.ID)
	if err != nil {
		return nil, err
	}
	branch := tree.Lineage(tree.Head())
	var nodes []*store.Node
	for _, id := range m.Nodes {
		if n := tree.Node(id); n != nil && n.Spoken() {
			nodes = append(nodes, n)
		}
	}
	holdsWord := func(text string) bool { return firstWord(text, q) >= 0 }
	for _, name := range tree.Names() {
		if slices.Contains(m.Nodes, name.Node) && holdsWord(name.Text) {
			passages = append(passages, Passage{"label", plain.Line(name.Text, passageLength), !slices.Contains(branch, tree.Node(name.Node))})
		}
	}
	if len(m.Nodes) == 0 {
		nodes = ends(branch)
	}
	err = tree.Bodies(nodes, func(n *store.Node, body *store.Body) {
		who := "answer"
		if n.OpensTurn() {
			who = "you"
		}
		passages = append(passages, Passage{who, around(body.Said(), q), !slices.Contains(branch, n)})
	})
	return passages, err
}

// ends picks a branch's first prompt, its last one, and the last answer to that.
func ends(branch []*store.Node) (nodes []*store.Node) {
	var first, last, answer *store.Node
	for _, n := range branch {
		switch {
		case !n.Spoken():
		case !n.OpensTurn():
			answer = n
		case first == nil:
			first = n
		default:
			last, answer = n, nil
		}
	}
	return slices.DeleteFunc([]*store.Node{first, last, answer}, func(n *store.Node) bool { return n == nil })
}

// firstWord is the character at which a query's first word to occur starts in the folded text, or -1.
func firstWord(text string, q store.Query) int {
	folded, first := store.Fold(text), -1
	for _, word := range q {
		if at := strings.Index(folded, word); at >= 0 && (first < 0 || at < first) {
			first = at
		}
	}
	if first < 0 {
		return -1
	}
	return utf8.RuneCountInString(folded[:first])
}

// around starts a text a few words before a query's first word. Folding keeps the number of characters.
func around(text string, q store.Query) string {
	const lead = 30
	skip := firstWord(text, q) - lead
	if skip <= 0 {
		return plain.Line(text, passageLength)
	}
	text = strings.Join(strings.Fields(text), " ")
	for range skip {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	if space := strings.IndexByte(text, ' '); space >= 0 && space < lead {
		text = text[space+1:]
	}
	return "…" + plain.Line(text, passageLength)
}

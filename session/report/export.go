package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/store"
	"stet/store/checkpoint"
)

// Node is a node as scripts get it.
type Node struct {
	ID       string     `json:"id"`
	Parent   *string    `json:"parent"`
	Kind     store.Kind `json:"kind"`
	Text     string     `json:"text"`
	Time     time.Time  `json:"time"`
	Head     bool       `json:"head,omitzero"`
	InRun    bool       `json:"aside,omitzero"`
	Names    []string   `json:"names,omitempty"`
	Model    string     `json:"model,omitempty"`
	Context  string     `json:"context,omitempty"` // notices and attachments, as sent
	Thinking string     `json:"thinking,omitempty"`
	Calls    []llm.Call `json:"calls,omitempty"`
	Stop     llm.Stop   `json:"stop,omitempty"`
	Call     string     `json:"call,omitempty"` // that a result answers
	Tool     string     `json:"tool,omitempty"`
	Failed   bool       `json:"failed,omitzero"`
	Files    []string   `json:"files,omitempty"`
}

// NodeOf converts a node.
func NodeOf(n *store.Node, body *store.Body) Node {
	out := Node{ID: n.ID.String(), Kind: n.Kind, Text: body.Text(), Time: n.Time, InRun: n.InRun, Model: n.Model}
	if n.Parent != 0 {
		out.Parent = new(n.Parent.String())
	}
	for _, c := range checkpoint.Files(n.Changes) {
		out.Files = append(out.Files, plain.Valid(c.Path))
	}
	switch {
	case n.Kind == store.KindMark:
		out.Text = n.Title
	case body.Input != nil && body.Input.Text != "":
		out.Context = body.Input.Context
	case body.Reply != nil:
		out.Thinking, out.Calls, out.Stop = body.Reply.Thinking, body.Reply.Calls, body.Reply.Stop
	case body.Result != nil:
		out.Call, out.Tool, out.Failed, out.Context = body.Result.CallID, body.Result.Tool, body.Result.Failed, body.Result.Notices
	}
	return out
}

// Nodes visits the whole tree, each node after its parent.
func Nodes(tree *store.Tree, visit func(Node)) error {
	names := NamesOf(tree)
	return tree.Bodies(tree.Nodes(), func(n *store.Node, body *store.Body) {
		out := NodeOf(n, body)
		out.Head, out.Names = n.ID == tree.Head(), names[n.ID]
		visit(out)
	})
}

// NamesOf lists the names of each node that has any.
func NamesOf(tree *store.Tree) map[store.ID][]string {
	names := map[store.ID][]string{}
	for _, name := range tree.Names() {
		names[name.Node] = append(names[name.Node], name.Text)
	}
	return names
}

// Markdown writes the branch that ends at a node.
func Markdown(w io.Writer, tree *store.Tree, end store.ID) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "# Session %s\n", tree.ID)
	err := tree.Bodies(tree.Lineage(end), func(n *store.Node, body *store.Body) {
		var text string
		switch n.Kind {
		case store.KindStart:
			text = "Model: " + n.Model
		case store.KindPrompt:
			text = "## You\n\n" + body.Text() + "\n\n## stet"
		case store.KindReply:
			text = body.Text()
		case store.KindResult:
			text = fenced("", n.Title+"\n\n"+body.Text())
			if body.Effect.Diff != "" {
				text += "\n\n" + fenced("diff", body.Effect.Diff)
			}
		case store.KindCompaction, store.KindNotice:
			text = fenced("", body.Text())
		default:
			text = fenced("", cmp.Or(n.Title, n.Model))
		}
		if text != "" {
			fmt.Fprintf(out, "\n%s\n", plain.Visible(text))
		}
	})
	return cmp.Or(err, out.Flush())
}

// fenced keeps text as text, whatever fences it holds itself.
func fenced(language, text string) string {
	longest, run := 2, 0
	for _, c := range text {
		run++
		if c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

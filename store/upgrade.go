package store

import (
	"strings"

	"stet/store/checkpoint"
)

// Earlier versions kept some facts only inside texts. They are filled in as records are read, so that nothing
// else has to look into a text for them. The file is left as it is.

func upgradeNode(n *Node) {
	switch {
	case n.Kind == KindResult && n.Tool == "":
		n.Tool, _, _ = strings.Cut(n.Title, " ")
	case n.Kind == KindMark && strings.HasPrefix(n.Title, "files changed by a "):
		n.OfTurn = true
	case n.Kind == KindMark && n.Title == "changes that a jump overwrote":
		n.Overwritten = true
		for i := range n.Changes {
			n.Changes[i].Author = checkpoint.ByPerson
		}
	}
}

// upgradeBody cannot tell typed from piped text, but the context shows what was expanded, and no more ever is.
func upgradeBody(n *Node, body *Body) {
	if n.Kind != KindPrompt || body.Entry != nil || body.Input == nil {
		return
	}
	body.Entry = &Entry{Typed: body.Input.Text}
	for line := range strings.SplitSeq(body.Input.Context, "\n") {
		if name, ok := strings.CutPrefix(line, "Attached: "); ok {
			body.Entry.Attached = append(body.Entry.Attached, name)
		}
		if name, ok := strings.CutPrefix(line, "Follow the skill "); ok && body.Entry.Skill == "" {
			body.Entry.Skill = strings.TrimSuffix(name, ":")
		}
	}
}

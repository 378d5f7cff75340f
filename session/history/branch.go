// Package history derives from the tree what a branch holds: its request, what its model knows, and where the
// provider has cached it.
package history

import (
	"maps"
	"slices"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/store"
	"stet/store/effect"
)

// Encoder gives the encoding of a model, named as PROVIDER/MODEL.
type Encoder func(model string) Encode

// Encode is llm.Provider's Encode.
type Encode func(llm.Message, llm.Settings) llm.Encoded

// Branch is the path from the last base down to a head.
type Branch struct {
	Prefix  *llm.Prefix
	History []llm.Encoded
	Chain   cache.Chain
	Points  []Point

	Open        []llm.Call // calls that lack a result
	Told        map[string]string
	Seen        []effect.Seen
	Pins        []store.Pin
	Plan        []effect.Todo
	Effort      string   // that the model has been given
	NextEffort  string   // to give it with the next prompt
	Differ      []string // files that a jump left unlike the conversation, and that the model has not been told of
	Interrupted bool     // the last message is a reply that the person cut short
	Steps       int

	encode Encode
	// Messages above these nodes go without their thinking and without their images.
	bareAbove, blindAbove, resetAt store.ID
}

// Point is the extent of the request after a node.
type Point struct {
	Node                    *store.Node
	Messages, Images, Bytes int
}

// Load reads the branch that ends at head.
func Load(tree *store.Tree, head store.ID, encoder Encoder) (*Branch, error) {
	path := tree.Context(head)
	b := &Branch{Told: map[string]string{}}
	frozen := slices.DeleteFunc(slices.Clone(path), func(n *store.Node) bool { return n.Model == "" })
	err := tree.Bodies(frozen, func(n *store.Node, body *store.Body) {
		b.Prefix, b.resetAt = body.Prefix, n.ID
		if body.Reset != nil && !body.Reset.KeepThinking {
			b.bareAbove = n.ID
		}
		if body.Reset != nil && body.Reset.DropImages {
			b.blindAbove = n.ID
		}
	})
	if err != nil {
		return nil, err
	}
	b.encode, b.Chain = encoder(b.Prefix.Settings.Model), cache.NewChain(b.Prefix)
	return b, tree.Bodies(path, b.Add)
}

// Head is the branch's last node.
func (b *Branch) Head() *store.Node { return b.End().Node }

// End is the extent of the whole branch.
func (b *Branch) End() Point {
	if len(b.Points) == 0 {
		return Point{}
	}
	return b.Points[len(b.Points)-1]
}

// At is the extent of the branch up to a node, or the zero Point if the node is not on it.
func (b *Branch) At(id store.ID) Point {
	if i, ok := slices.BinarySearchFunc(b.Points, id, func(p Point, id store.ID) int { return int(p.Node.ID - id) }); ok {
		return b.Points[i]
	}
	return Point{}
}

// Shape is the content of the request that ends at p.
func (b *Branch) Shape(p Point) cache.Shape {
	return cache.Shape{Prefix: b.Prefix, History: b.History[:p.Messages:p.Messages]}
}

// Add extends the branch by a child of its head. A node with a prefix needs Load instead.
func (b *Branch) Add(n *store.Node, body *store.Body) {
	end := b.End()
	for _, m := range b.messages(n, body) {
		encoded := b.encode(m, b.Prefix.Settings)
		b.History, b.Chain = append(b.History, encoded), b.Chain.Add(encoded)
		end.Bytes, end.Images = end.Bytes+len(encoded.Data), end.Images+len(Images(m))
	}
	end.Node, end.Messages = n, len(b.History)
	b.Points = append(b.Points, end)
	b.learn(body)
}

func (b *Branch) messages(n *store.Node, body *store.Body) (list []llm.Message) {
	// A reset folds earlier changes of effort into its settings.
	if body.Effort != nil && n.ID > b.resetAt {
		list = append(list, body.Effort)
	}
	const blind = "\n[An image was left out here, because the provider rejected one.]"
	switch in, result := body.Input, body.Result; {
	case in != nil && len(in.Images) > 0 && n.ID < b.blindAbove:
		return append(list, &llm.Input{Context: in.Context + blind, Text: in.Text})
	case in != nil:
		return append(list, in)
	case result != nil && len(result.Images) > 0 && n.ID < b.blindAbove:
		without := *result
		without.Text, without.Images = result.Text+blind, nil
		return append(list, &without)
	case result != nil:
		return append(list, result)
	case body.Reply != nil && n.ID < b.bareAbove:
		return append(list, body.Reply.Bare())
	case body.Reply != nil:
		return append(list, body.Reply)
	}
	return list
}

func (b *Branch) learn(body *store.Body) {
	state := body.State
	switch {
	case body.Prefix != nil:
		b.Effort, b.NextEffort = body.Prefix.Settings.Effort, ""
	case body.Effort != nil:
		b.Effort, b.NextEffort = body.Effort.Level, ""
	case state.Effort != "":
		b.NextEffort = state.Effort
	}
	switch {
	case body.Reply != nil:
		b.Open, b.Interrupted = body.Reply.Calls, body.Reply.Stop == llm.StopInterrupted
		b.Steps++
	case body.Result != nil && len(b.Open) > 0:
		b.Open = b.Open[1:]
	case body.Input != nil:
		b.Interrupted = false
		if body.Input.Text != "" { // only a prompt's notices name these files
			b.Differ = nil
		}
	}
	if e := body.Effect; e != nil {
		state.Plan = e.Plan
		if e.Seen != nil {
			b.Seen = append(b.Seen, *e.Seen)
		}
	}
	maps.Copy(b.Told, state.Told)
	b.Seen, b.Differ = append(b.Seen, state.Seen...), append(b.Differ, state.Differ...)
	if state.Pins != nil {
		b.Pins = *state.Pins
	}
	if state.Plan != nil {
		b.Plan = *state.Plan
	}
}

// Images lists a message's images.
func Images(m llm.Message) []llm.Image {
	switch m := m.(type) {
	case *llm.Input:
		return m.Images
	case *llm.Result:
		return m.Images
	}
	return nil
}

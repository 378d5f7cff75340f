package history

import (
	"fmt"

	"stet/internal/cache"
	"stet/store"
)

// Departure finds where the branch stops extending an earlier request on it, or returns nil. That takes constant
// time unless there is a difference to show.
func (b *Branch) Departure(tree *store.Tree, earlier *store.Request, encoder Encoder, source func(project string, offset int) string) *cache.Change {
	if earlier == nil || b.Chain.Extends(earlier.Print) {
		return nil
	}
	if model := b.Prefix.Settings.Model; earlier.Model != model {
		return &cache.Change{Cause: cache.ModelChanged, Block: "model", Source: "the model setting", Before: earlier.Model, After: model}
	}
	if was, err := Load(tree, earlier.Tail, encoder); err == nil {
		if change := cache.Compare(was.Shape(was.End()), b.Shape(b.End())); change != nil {
			if change.Block == cache.ProjectBlock {
				change.Source = source(b.Prefix.Project, change.Offset)
			}
			return change
		}
	}
	return b.Unlike(tree)
}

// Unlike locates a difference between how the branch is encoded now and how it was sent. The old bytes are known
// by their checksums alone.
func (b *Branch) Unlike(tree *store.Tree) *cache.Change {
	held := 0
	for _, r := range tree.Requests() {
		if b.At(r.Tail).Node != nil && b.Chain.Extends(r.Print) {
			held = max(held, r.Print.Messages)
		}
	}
	return &cache.Change{Cause: cache.HistoryChanged, Block: fmt.Sprintf("message %d or one soon after", held+1),
		Source: "stet's version or the provider's settings"}
}

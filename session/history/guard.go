package history

import (
	"fmt"
	"strings"

	"stet/internal/llm/cache"
	"stet/store"
)

// Source names the file behind a byte of a project block.
type Source func(project string, offset int) string

// Compare is cache.Compare with the file named, also one that was added or removed at the block's end.
func (source Source) Compare(before, after cache.Shape) *cache.Change {
	change := cache.Compare(before, after)
	if change != nil && change.Block == cache.ProjectBlock {
		block := after.Prefix.Project
		if change.Offset == len(block) {
			block = before.Prefix.Project
		}
		change.Source = source(block, len(block)-len(strings.TrimLeft(block[change.Offset:], "\n")))
	}
	return change
}

// Departure finds where the branch stops extending an earlier request on it, or returns nil. That takes constant
// time unless there is a difference to show.
func (b *Branch) Departure(tree *store.Tree, earlier *store.Request, encoder Encoder, source Source) *cache.Change {
	if earlier == nil || b.Chain.Extends(earlier.Print) {
		return nil
	}
	if model := b.Prefix.Settings.Model; earlier.Model != model {
		return &cache.Change{Cause: cache.ModelChanged, Block: "model", Source: "the model setting", Before: earlier.Model, After: model}
	}
	if was, err := Load(tree, earlier.Tail, encoder); err == nil {
		if change := source.Compare(was.Shape(was.End()), b.Shape(b.End())); change != nil {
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

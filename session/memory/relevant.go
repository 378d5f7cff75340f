package memory

import "stet/internal/text/relevance"

// Relevant gives at most limit items, those that share the rarest words with the prompt first. When there are no
// more than limit, all are relevant.
func Relevant(items []Item, prompt string, limit int) (best []Item) {
	if len(items) <= limit {
		return items
	}
	for _, match := range relevance.Best(items, func(item Item) string { return item.Text }, prompt, limit) {
		best = append(best, match.Item)
	}
	return best
}

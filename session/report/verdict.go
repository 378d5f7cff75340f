package report

import (
	"fmt"
	"strconv"
	"time"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
)

// Explain says in lines why a request read what it did. It is empty for a healthy one.
func Explain(v cache.Verdict) []string {
	if v.Cause == "" {
		return nil
	}
	line := string(v.Cause) + ": " + reason(v)
	if v.Lost > 0 {
		line += fmt.Sprintf(". Lost %s tokens", Tokens(v.Lost))
		if v.LostCost != nil {
			line += ", " + Dollars(v.LostCost)
		}
	}
	lines := append([]string{line}, Difference(v.Change)...)
	if v.Undeclared {
		lines = append(lines, "No reset declared this change. Unless you changed the provider's settings, it is a bug in stet: please report it.")
	}
	if v.Opinion != "" {
		lines = append(lines, "The provider's own diagnosis: "+plain.Line(v.Opinion, 200))
	}
	return lines
}

// Difference shows where bytes changed.
func Difference(c *cache.Change) []string {
	if c == nil {
		return nil
	}
	where := c.Block
	if c.Before != c.After {
		where += fmt.Sprintf(", offset %d", c.Offset)
	}
	if c.Source != "" {
		where += ", from " + plain.Line(c.Source, 200)
	}
	if c.Before == c.After {
		return []string{where}
	}
	return []string{where, "- " + strconv.Quote(c.Before), "+ " + strconv.Quote(c.After)}
}

func reason(v cache.Verdict) string {
	switch v.Cause {
	case cache.FirstRequest:
		return "nothing of this branch was cached yet"
	case cache.NewContent:
		return "much of it was new"
	case cache.Expired:
		return "idle for " + Span(time.Duration(v.Idle*float64(time.Second))) + ", past the cache's lifetime"
	case cache.Branch:
		return "the provider no longer held this branch up to its fork"
	case cache.Compacted:
		return "the history was replaced by its summary"
	case cache.SystemChanged:
		return "the system text or the project's instructions changed"
	case cache.ToolsChanged:
		return "the tools changed"
	case cache.HistoryChanged:
		return "an earlier message changed"
	case cache.ModelChanged:
		return "another model or provider has its own cache"
	case cache.SettingsChanged:
		return "a setting in the cache key changed"
	case cache.NoMarkers:
		return "this model caches only at markers, and stet sent none (/reload turns them on; failing that, set cache_markers = true for the provider first)"
	case cache.BelowMinimum:
		return "too short for this model to cache"
	default:
		return "the prefix held, but the provider missed (eviction, routing, or a gateway that rewrites requests)"
	}
}

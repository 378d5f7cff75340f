package toolinfo

import (
	"slices"
	"strings"
)

// WebSearch is not a tool: it is how rules and questions name a call of fetch that has a query.
const WebSearch = "web_search"

// SearchesWeb reports whether a name is that of another agent's tool for searching the web.
func SearchesWeb(name string) bool {
	key := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "functions."), "_", ""))
	return slices.Contains([]string{"websearch", "searchweb", "googlewebsearch"}, key)
}

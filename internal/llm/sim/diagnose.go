package sim

import (
	"slices"
	"strings"
)

// remembered is how many requests diagnostics can look back.
const remembered = 32

type answered struct {
	id     string
	prompt *Prompt
}

// The results of a comparison that are not the name of a setting.
const (
	noChange        = ""
	notFound        = "?"
	toolsChanged    = "tools"
	systemChanged   = "system"
	messagesChanged = "messages"
)

// compare names the first thing that changed since the request with a response id, and the tokens lost by it.
// Like the providers, it compares requests and does not look at the cache.
func (x *exchange) compare(responseID string) (change string, lost int) {
	_, id, _ := strings.Cut(responseID, "_")
	x.server.mu.Lock()
	recent := x.server.recent
	x.server.mu.Unlock()
	n := slices.IndexFunc(recent, func(a answered) bool { return a.id == id })
	if n < 0 {
		return notFound, 0
	}
	is, was := x.prompt, recent[n].prompt
	if name := is.changedSetting(was); name != "" {
		return name, was.Tokens()
	}
	i := is.shared(was)
	if i == len(was.Blocks) {
		return noChange, 0
	}
	before, after := was.Blocks[i], is.Blocks[min(i, len(is.Blocks)-1)]
	lost = (&Prompt{Blocks: was.Blocks[i:]}).Tokens()
	switch {
	case before.Kind == ToolBlock || after.Kind == ToolBlock:
		return toolsChanged, lost
	case before.message < 0 || after.message < 0:
		return systemChanged, lost
	}
	return messagesChanged, lost
}

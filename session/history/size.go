package history

import (
	"unicode/utf8"

	"stet/internal/llm"
	"stet/store"
)

const (
	// BytesPerToken errs towards more tokens, so that a budget is met early rather than late.
	BytesPerToken = 3
	imageTokens   = 1600
	messageTokens = 8
)

// Tokens estimates a text's size.
func Tokens(text string) int {
	// Scripts outside ASCII take about a token a character, which their extra bytes stand for.
	return (len(text) + (len(text)-utf8.RuneCountInString(text))/4) / BytesPerToken
}

// PrefixSize estimates the tokens before the history.
func PrefixSize(p *llm.Prefix) int {
	size := Tokens(p.System) + Tokens(p.Project)
	for _, t := range p.Tools {
		size += Tokens(t.Name+t.Description+t.Schema) + messageTokens
	}
	return size
}

// Size estimates the tokens of a node's messages. The provider's next count replaces the estimate.
func Size(body *store.Body) int {
	switch {
	case body.Input != nil:
		return messageTokens + Tokens(body.Input.Context) + Tokens(body.Input.Text) + imageTokens*len(body.Input.Images)
	case body.Result != nil:
		return messageTokens + Tokens(body.Result.Text) + Tokens(body.Result.Notices) + imageTokens*len(body.Result.Images)
	case body.Reply != nil:
		size := messageTokens + Tokens(body.Reply.Thinking) + Tokens(body.Reply.Text)
		for _, call := range body.Reply.Calls {
			size += messageTokens + Tokens(call.Args)
		}
		return size
	}
	return 0
}

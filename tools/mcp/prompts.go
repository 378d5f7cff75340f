package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/config/claude"
	"stet/internal/llm"
	"stet/internal/text/plain"
)

const maxPrompts = 1000

// Prompt is a server's template for a message, which the person runs as /SERVER:NAME.
type Prompt struct {
	Command, Hint, Description string
}

// Split finds the server in a prompt or a resource as the person names it: SERVER:NAME, or Claude Code's
// mcp__SERVER__NAME. It does no I/O.
func (h *Hub) Split(command string) (server, name string, ok bool) {
	for _, known := range h.Names() { // sorted, so of a and a:b the longer comes last
		for _, prefix := range []string{known + ":", "mcp__" + claude.ServerName(known) + "__"} {
			if len(command) > len(prefix) && strings.EqualFold(command[:len(prefix)], prefix) {
				server, name, ok = known, command[len(prefix):], true
			}
		}
	}
	return server, name, ok
}

// KnownPrompts gives the prompts as the servers last listed them. It does no I/O.
func (h *Hub) KnownPrompts() (all []Prompt) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, server := range h.Names() {
		all = append(all, h.prompts[server]...)
	}
	return all
}

// Prompts asks a server for its prompts.
func (h *Hub) Prompts(ctx context.Context, server string) ([]Prompt, error) {
	listed, err := h.listPrompts(ctx, server)
	prompts := make([]Prompt, len(listed))
	for i, p := range listed {
		prompts[i] = Prompt{server + ":" + commandName(p), hint(p), summary(cmp.Or(p.Description, p.Title))}
	}
	if err == nil {
		h.mu.Lock()
		h.prompts[server] = prompts
		h.mu.Unlock()
	}
	return prompts, err
}

func (h *Hub) listPrompts(ctx context.Context, server string) ([]*sdk.Prompt, error) {
	return ask(ctx, h, server, h.limits.list, func(ctx context.Context, l *link) (prompts []*sdk.Prompt, err error) {
		if l.offers().Prompts != nil {
			prompts, _, err = collect(l.session.Prompts(ctx, nil), maxPrompts)
		}
		return prompts, err
	})
}

// commandName is a prompt's name as it can follow a slash.
func commandName(p *sdk.Prompt) string {
	return strings.NewReplacer(" ", "_", ".", "_", "/", "_").Replace(plain.Line(p.Name, 200))
}

func hint(p *sdk.Prompt) string {
	var words []string
	for _, argument := range p.Arguments {
		if argument.Required {
			words = append(words, argument.Name)
		} else {
			words = append(words, "["+argument.Name+"]")
		}
	}
	return plain.Line(strings.Join(words, " "), 200)
}

// GetPrompt fills in a prompt. Words are NAME=VALUE or else go to the arguments in order, the last of which takes the rest.
func (h *Hub) GetPrompt(ctx context.Context, server, name string, words []string) (text string, images []llm.Image, err error) {
	prompts, err := h.listPrompts(ctx, server)
	if err != nil {
		return "", nil, err
	}
	i := slices.IndexFunc(prompts, func(p *sdk.Prompt) bool { return strings.EqualFold(commandName(p), name) })
	if i < 0 {
		return "", nil, fmt.Errorf("%s has no prompt %q; /mcp %[1]s lists them", server, name)
	}
	arguments, complete := assign(prompts[i].Arguments, words)
	if !complete {
		return "", nil, fmt.Errorf("usage: /%s:%s %s", server, name, hint(prompts[i]))
	}
	result, err := ask(ctx, h, server, h.limits.call, func(ctx context.Context, l *link) (*sdk.GetPromptResult, error) {
		return l.session.GetPrompt(ctx, &sdk.GetPromptParams{Name: prompts[i].Name, Arguments: arguments})
	})
	if err != nil {
		return "", nil, err
	}
	var out rendering
	for _, message := range result.Messages {
		if message.Role == "assistant" {
			out.parts = append(out.parts, "[The prompt has you say:]")
		}
		out.content(message.Content)
	}
	return out.text(), out.images, nil
}

func assign(declared []*sdk.PromptArgument, words []string) (values map[string]string, complete bool) {
	values = map[string]string{}
	open := slices.Clone(declared)
	var unnamed []string
	for _, word := range words {
		name, value, named := strings.Cut(word, "=")
		if i := slices.IndexFunc(open, func(a *sdk.PromptArgument) bool { return a.Name == name }); named && i >= 0 {
			values[name], open = value, slices.Delete(open, i, i+1)
		} else {
			unnamed = append(unnamed, word)
		}
	}
	for i, argument := range open {
		switch {
		case i >= len(unnamed) && argument.Required:
			return nil, false
		case i >= len(unnamed):
		case i == len(open)-1:
			values[argument.Name] = strings.Join(unnamed[i:], " ")
		default:
			values[argument.Name] = unnamed[i]
		}
	}
	return values, true
}

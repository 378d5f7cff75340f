package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

const maxTools = 5000

// List gives a line for each tool and resource of a server, or of all when server is empty. A server that fails is a line too.
func (h *Hub) List(ctx context.Context, server string) (string, error) {
	names, wait, resources := []string{server}, ctx, resourcesAlone
	if server == "" && len(h.servers) > 0 {
		names = h.Names()
		if len(names) > 1 {
			resources = resourcesBeside
			var cancel context.CancelFunc
			wait, cancel = context.WithTimeoutCause(ctx, h.limits.listAll, errors.New("it is slow to answer; list it alone to wait longer"))
			defer cancel()
		}
	} else if err := h.check(server); err != nil {
		return "", err
	}
	parts := make([]string, len(names))
	var listing sync.WaitGroup
	for i, name := range names {
		listing.Go(func() { parts[i] = h.listOne(wait, name, resources) })
	}
	listing.Wait()
	return strings.Join(parts, "\n"), ctx.Err()
}

func (h *Hub) listOne(ctx context.Context, server string, resources int) string {
	tools, err := h.Tools(ctx, server)
	if err != nil {
		return "unavailable: " + plain.Line(err.Error(), 2000)
	}
	var lines []string
	for _, tool := range tools {
		line := plain.Line(server+"/"+tool.Name+"("+tool.Arguments+")", 300) + ": " + tool.Summary
		lines = append(lines, strings.TrimSuffix(line, ": "))
	}
	lines = append(lines, h.resourceLines(ctx, server, resources)...)
	_, _ = h.Prompts(ctx, server) // so that they can be completed after a slash
	return cmp.Or(strings.Join(lines, "\n"), server+" has no tools")
}

// Tool is a server's tool as it is listed for the person.
type Tool struct{ Name, Arguments, Summary string }

// Tools starts a server if need be, and lists its tools.
func (h *Hub) Tools(ctx context.Context, server string) ([]Tool, error) {
	offered, err := h.tools(ctx, server)
	tools := make([]Tool, len(offered))
	for i, tool := range offered {
		tools[i] = Tool{plain.Valid(tool.Name), plain.Valid(arguments(tool)), summary(cmp.Or(tool.Description, tool.Title))}
	}
	return tools, err
}

// tools lists those that the settings offer, by name. It asks every time, as a server may change its list.
func (h *Hub) tools(ctx context.Context, server string) ([]*sdk.Tool, error) {
	return ask(ctx, h, server, h.limits.list, func(ctx context.Context, l *link) ([]*sdk.Tool, error) {
		if l.offers().Tools == nil {
			return nil, nil
		}
		tools, more, err := collect(l.session.Tools(ctx, nil), maxTools)
		if more {
			return nil, fmt.Errorf("it lists more than the limit of %d tools", maxTools)
		}
		tools = slices.DeleteFunc(tools, func(t *sdk.Tool) bool { return !h.servers[server].Offers(t.Name) })
		l.tools.Store(int64(len(tools)))
		slices.SortFunc(tools, func(a, b *sdk.Tool) int { return cmp.Compare(a.Name, b.Name) })
		return tools, err
	})
}

// arguments names a tool's arguments, the optional ones with a question mark, which often spares a describe.
func arguments(tool *sdk.Tool) string {
	schema, _ := tool.InputSchema.(map[string]any)
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	var names []string
	for name := range properties {
		if !slices.Contains(required, any(name)) {
			name += "?"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func split(tool string) (server, name string, err error) {
	server, name, _ = strings.Cut(tool, "/")
	if server == "" || name == "" {
		err = fmt.Errorf("%q is not of the form server/name; the list action shows the tools", tool)
	}
	return server, name, err
}

// Describe gives the whole description and the schemas of the tool "server/name".
func (h *Hub) Describe(ctx context.Context, tool string) (string, error) {
	server, name, err := split(tool)
	if err != nil {
		return "", err
	}
	tools, err := h.tools(ctx, server)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(tools, func(t *sdk.Tool) bool { return t.Name == name })
	if i < 0 {
		return "", fmt.Errorf("%s has no tool %q; the list action shows its tools", server, name)
	}
	text := tools[i].Description + "\nInput: " + encode(tools[i].InputSchema)
	if tools[i].OutputSchema != nil {
		text += "\nOutput: " + encode(tools[i].OutputSchema)
	}
	return plain.Valid(strings.TrimSpace(text)), nil
}

// Call runs the tool "server/name" on a JSON object, which may be left empty, or reads the resource "server/URI".
// Failed means that the server refused or the tool went wrong, as text explains; err means that no answer came.
// Images are as the server sent them.
func (h *Hub) Call(ctx context.Context, tool, inputJSON string) (text string, images []llm.Image, failed bool, err error) {
	server, name, err := split(tool)
	if err != nil {
		return "", nil, false, err
	}
	input := jsontext.Value(cmp.Or(strings.TrimSpace(inputJSON), "null"))
	if input.Compact() != nil || input.Kind() != '{' && input.Kind() != 'n' {
		return "", nil, false, errors.New("input must be a JSON object; the describe action shows its schema")
	} else if input.Kind() == 'n' {
		input = jsontext.Value("{}")
	}
	if h.isResource(ctx, server, name) {
		text, images, err = h.Read(ctx, server, name)
	} else {
		text, images, failed, err = h.callTool(ctx, server, name, input)
	}
	if refused := refusal(err); refused != nil {
		return plain.Valid(strings.TrimSpace(refused.Message + " " + string(refused.Data))), nil, true, nil
	}
	return text, images, failed, err
}

func (h *Hub) callTool(ctx context.Context, server, name string, input jsontext.Value) (text string, images []llm.Image, failed bool, err error) {
	if !h.servers[server].Offers(name) {
		return "", nil, false, fmt.Errorf("the settings of %s turn its tool %s off", server, name)
	}
	result, err := ask(ctx, h, server, h.limits.call, func(ctx context.Context, l *link) (*sdk.CallToolResult, error) {
		return l.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: input})
	})
	if err != nil {
		return "", nil, false, err
	}
	var out rendering
	out.result(result)
	return out.text(), out.images, result.IsError, nil
}

// refusal is the error that a healthy server answered with, if err is one.
func refusal(err error) *jsonrpc.Error {
	// The SDK reports faults of the connection under codes of its own.
	const closing, rejected = -32004, -32005
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || errors.Is(err, sdk.ErrSessionMissing) || answer.Code == closing || answer.Code == rejected {
		return nil
	}
	return answer
}

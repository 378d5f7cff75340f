package mcp

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

const maxTools = 5000

// List gives a line for each tool of a server, or of all when server is empty, sorted. A server that fails is a line too.
func (h *Hub) List(ctx context.Context, server string) (string, error) {
	names, wait := []string{server}, ctx
	if server == "" && len(h.servers) > 0 {
		names = h.Names()
		if len(names) > 1 {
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
		listing.Go(func() { parts[i] = h.listOne(wait, name) })
	}
	listing.Wait()
	return strings.Join(parts, "\n"), ctx.Err()
}

func (h *Hub) listOne(ctx context.Context, server string) string {
	tools, err := ask(ctx, h, server, h.limits.list, listTools)
	if err != nil {
		return "unavailable: " + plain.Line(err.Error(), 2000)
	} else if len(tools) == 0 {
		return server + " has no tools"
	}
	lines := make([]string, len(tools))
	for i, tool := range tools {
		lines[i] = plain.Line(server+"/"+tool.Name+"("+arguments(tool)+")", 300)
		first, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(tool.Description, tool.Title)), "\n\n")
		first, _, _ = strings.Cut(plain.Line(first, 120), ". ")
		if first != "" {
			lines[i] += ": " + first
		}
	}
	return strings.Join(lines, "\n")
}

// listTools asks every time, as a server may change its list.
func listTools(ctx context.Context, l *link) (tools []*sdk.Tool, err error) {
	if offers := l.session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil {
		return nil, nil
	}
	for tool, err := range l.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
		if len(tools) > maxTools {
			return nil, fmt.Errorf("it lists more than the limit of %d tools", maxTools)
		}
	}
	l.tools.Store(int64(len(tools)))
	slices.SortFunc(tools, func(a, b *sdk.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools, nil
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

// Describe gives the whole description and the input schema of the tool "server/name".
func (h *Hub) Describe(ctx context.Context, tool string) (string, error) {
	server, name, err := split(tool)
	if err != nil {
		return "", err
	}
	tools, err := ask(ctx, h, server, h.limits.list, listTools)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(tools, func(t *sdk.Tool) bool { return t.Name == name })
	if i < 0 {
		return "", fmt.Errorf("%s has no tool %q; the list action shows its tools", server, name)
	}
	return plain.Valid(strings.TrimSpace(tools[i].Description + "\nInput: " + encode(tools[i].InputSchema))), nil
}

// encode writes a value that the SDK decoded, with keys sorted. Its numbers may be of the standard library's type.
func encode(value any) string {
	numbers := json.MarshalFunc(func(n stdjson.Number) ([]byte, error) { return []byte(n), nil })
	data, _ := json.Marshal(value, json.Deterministic(true), json.WithMarshalers(numbers), jsontext.AllowInvalidUTF8(true))
	return string(data)
}

// Call runs the tool "server/name" on a JSON object, which may be left empty. Failed means that the server refused or
// the tool went wrong, as text explains; err means that no answer came. Images are as the server sent them.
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
	result, err := ask(ctx, h, server, h.limits.call, func(ctx context.Context, l *link) (*sdk.CallToolResult, error) {
		return l.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: input})
	})
	if refused := refusal(err); refused != nil {
		return plain.Valid(strings.TrimSpace(refused.Message + " " + string(refused.Data))), nil, true, nil
	} else if err != nil {
		return "", nil, false, err
	}
	text, images = render(result)
	return plain.Valid(text), images, result.IsError, nil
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

func render(result *sdk.CallToolResult) (text string, images []llm.Image) {
	var parts []string
	binary := func(mediaType string, data []byte) {
		switch kind, _, _ := strings.Cut(mediaType, "/"); kind {
		case "image":
			images = append(images, llm.Image{MediaType: mediaType, Data: data})
		case "text":
			parts = append(parts, plain.Decode(data))
		default:
			parts = append(parts, fmt.Sprintf("[%d bytes of %s, not shown]", len(data), cmp.Or(mediaType, "binary data")))
		}
	}
	hasText := false
	for _, content := range result.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts, hasText = append(parts, c.Text), hasText || c.Text != ""
		case *sdk.ImageContent:
			binary(c.MIMEType, c.Data)
		case *sdk.AudioContent:
			binary(c.MIMEType, c.Data)
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", c.Name, c.URI, c.Description)))
		case *sdk.EmbeddedResource:
			if r := c.Resource; r != nil {
				parts = append(parts, strings.TrimSuffix(r.URI+":\n"+r.Text, "\n"))
				if len(r.Blob) > 0 {
					binary(r.MIMEType, r.Blob)
				}
			}
		}
	}
	if result.StructuredContent != nil && !hasText { // otherwise the text repeats it
		parts = append(parts, encode(result.StructuredContent))
	}
	return strings.Join(parts, "\n"), images
}

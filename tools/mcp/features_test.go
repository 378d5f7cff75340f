package mcp

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func library() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "library"}, &sdk.ServerOptions{Instructions: "Search first.\n"})
	read := func(_ context.Context, r *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "text of " + r.Params.URI}}}, nil
	}
	server.AddResource(&sdk.Resource{URI: "docs://index", Name: "Index"}, read)
	server.AddResourceTemplate(&sdk.ResourceTemplate{URITemplate: "docs://page/{n}", Name: "Page"}, read)
	server.AddPrompt(&sdk.Prompt{Name: "Sum up", Description: "Sums up", Arguments: []*sdk.PromptArgument{{Name: "page", Required: true}, {Name: "tone"}}},
		func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: fmt.Sprint(r.Params.Arguments)}}}}, nil
		})
	for _, name := range []string{"a:roots", "burn"} {
		sdk.AddTool(server, &sdk.Tool{Name: name}, func(ctx context.Context, r *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, any, error) {
			listed, err := r.Session.ListRoots(ctx, nil) //nolint:staticcheck // servers still do
			if err != nil {
				return nil, nil, err
			}
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: listed.Roots[0].URI}}}, nil, nil
		})
	}
	return server
}

func TestBeyondTools(t *testing.T) {
	server := library()
	get := func(*http.Request) *sdk.Server { return server }
	for name, handler := range map[string]http.Handler{"http": sdk.NewStreamableHTTPHandler(get, nil), "sse": sdk.NewSSEHandler(get, nil)} {
		t.Run(name, func(t *testing.T) {
			hub := newHub(t, map[string]Server{"kit:s": {URL: serve(t, handler.ServeHTTP), SSE: name == "sse", DisabledTools: []string{"burn"}}})
			if got, err := hub.List(t.Context(), ""); got != "kit:s/a:roots()\nkit:s/docs://page/{n} (resource): Page\nkit:s/docs://index (resource): Index\nTo read a resource, call it." {
				t.Errorf("%q, %v", got, err)
			}
			if got := fmt.Sprint(hub.Instructions("kit:s"), hub.KnownPrompts()); got != "Search first.[{kit:s:Sum_up page [tone] Sums up}]" {
				t.Error(got)
			}
			expectCall(t, hub, "kit:s/docs://page/7", "", "text of docs://page/7")
			expectCall(t, hub, "kit:s/a:roots", "", "file://"+hub.roots[0])
			expectError(t, hub, "kit:s/burn", "", "turn its tool burn off")
			for line, want := range map[string]string{
				"kit:s:sum_up 7 very dry": "map[page:7 tone:very dry]", "mcp__plugin_kit_s__Sum_up tone=dry 7": "map[page:7 tone:dry]",
				"kit:s:sum_up": "usage: /kit:s:sum_up page [tone]", "kit:s:other": `kit:s has no prompt "other"; /mcp kit:s lists them`,
			} {
				words := strings.Fields(line)
				server, name, _ := hub.Split(words[0])
				if got, _, err := hub.GetPrompt(t.Context(), server, name, words[1:]); got != want && fmt.Sprint(err) != want {
					t.Errorf("/%s gave %q, %v", line, got, err)
				}
			}
		})
	}
}

func TestStructuredContentIsNeitherLostNorRepeated(t *testing.T) {
	for _, c := range []struct {
		text       string
		structured map[string]any
		added      string
	}{
		{"{\n \"b\": 1.0, \"a\": 2}", map[string]any{"a": 2, "b": 1}, ""},
		{"hello", map[string]any{"result": "hello"}, ""},
		{`{"a": 1}`, map[string]any{"result": []any{map[string]any{"a": 1}}}, ""},
		{"Found 1 row", map[string]any{"rows": []any{"x"}}, "\n" + `{"rows":["x"]}`},
	} {
		var out rendering
		out.result(&sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: c.text}}, StructuredContent: c.structured})
		if out.text() != c.text+c.added {
			t.Errorf("%q gave %q", c.text, out.text())
		}
	}
}

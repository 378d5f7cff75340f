package cli_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAnMCPServerFromAddToRemove(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "docs"}, &sdk.ServerOptions{Instructions: "SEARCH FIRST"})
	server.AddResource(&sdk.Resource{URI: "docs://index", Name: "Index"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "THE INDEX"}}}, nil
	})
	server.AddPrompt(&sdk.Prompt{Name: "sum", Arguments: []*sdk.PromptArgument{{Name: "page", Required: true}}},
		func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: "SUM UP " + r.Params.Arguments["page"]}}}}, nil
		})
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	defer site.Close()

	u := newUser(t)
	u.ok("mcp", "add", "docs", site.URL, "-H", "X-Team: a b")
	u.ok("mcp", "add", "--project", "-e", "WHY=no cheese", "dead", "--", "sh", "-c", "echo $WHY >&2; exit 3")
	u.fails(2, "goes after --", "mcp", "add", "other", "docker", "run", "-p", "80")
	holds(t, u.ok("mcp", "list"), "0 tools", ".stet/config.toml", "code 3", "no cheese")
	u.fails(1, "only a server with a url", "mcp", "login", "dead")
	u.ok("mcp", "remove", "dead")

	u.will(call("mcp", "action", "list"), call("mcp", "action", "call", "tool", "docs/docs://index"))
	u.ok("-p", "Look.", "--allow", "mcp(docs)")
	ledger := u.Sim.Ledger()
	sent := string(ledger[len(ledger)-1].Body)
	holds(t, sent, "docs/docs://index (resource)", "THE INDEX")
	equal(t, "copies of the instructions", strings.Count(sent, "SEARCH FIRST"), 1)

	u.ok("-p", "/docs:sum @docs:docs://index")
	holds(t, u.last().Tail(), "SUM UP @docs", "THE INDEX")
	holds(t, u.ok("-p", "/mcp docs"), "/docs:sum")
	u.fails(1, "mcp(docs)", "-p", "See @docs:docs://index", "--deny", "mcp(docs)")
	u.fails(1, "usage: /docs:sum page", "-p", "/docs:sum")
	u.ok("mcp", "remove", "docs")
	holds(t, u.ok("mcp"), "No MCP server")
}

package cli_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestJobsAndAgentsAreListedWithoutAScreen(t *testing.T) {
	u := newUser(t)
	holds(t, u.ok("-p", "/jobs"), "Background jobs: none.")
	u.fails(1, "there is no job 1", "-p", "/jobs stop 1")
	u.will(call("invoke_skill", "skill", "explore", "task", "find it"))
	u.ok("-p", "Look.")
	holds(t, u.ok("-p", "-c", "/agents"), "1 done", "explore: find it · 1 step")
	holds(t, u.ok("-p", "-c", "/agents 1"), "Done.")
	u.fails(2, "there is no number 2", "-p", "-c", "/agents 2")
}

func TestServersAreListedWithTheirTools(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "docs"}, nil)
	type query struct {
		Words string `json:"words"`
		Limit int    `json:"limit,omitempty"`
	}
	for _, name := range []string{"search", "define"} {
		sdk.AddTool(server, &sdk.Tool{Name: name, Description: "Looks it up. At length."},
			func(context.Context, *sdk.CallToolRequest, query) (*sdk.CallToolResult, struct{}, error) {
				return nil, struct{}{}, nil
			})
	}
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	defer site.Close()
	u := newUser(t)
	u.ok("mcp", "add", "docs", site.URL)
	u.ok("mcp", "add", "dead", "--", "sh", "-c", "echo no cheese >&2; exit 3")
	holds(t, u.ok("-p", "/mcp"), "docs\trunning, 2 tools: define, search", "dead\tfailed: ", "no cheese")
	holds(t, u.ok("-p", "/mcp docs"), "search(limit?, words)\tLooks it up")
}

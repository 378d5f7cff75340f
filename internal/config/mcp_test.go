package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/files/home"
	"stet/internal/files/realpath"
)

func (h fixture) atHome(name, text string) { h.write(filepath.Join(home.Dir(), name), text) }

func TestOtherAgentsServers(t *testing.T) {
	h := newFixture(t)
	t.Setenv("DOCS_KEY", "k")
	plugin := filepath.Join(home.Dir(), "kit")
	h.atHome(".claude/settings.json", `{"enabledPlugins": {"kit@m": true}, "env": {"FROM_SETTINGS": "v"}, "disabledMcpjsonServers": ["unwanted"]}`)
	h.atHome(".claude/plugins/installed_plugins.json", fmt.Sprintf(`{"plugins": {"kit@m": [{"installPath": %q}]}}`, plugin))
	h.atHome("kit/.mcp.json", `{"bare": {"command": "${CLAUDE_PLUGIN_ROOT}/run"}, "off": {"command": "x"}, "empty": {"type": "http", "url": ""}}`)
	h.atHome("kit/.claude-plugin/plugin.json", `{"name": "kit", "mcpServers": {"inline": {"type": "sse", "url": "http://h/${FROM_SETTINGS}", "oauth": {"clientId": "c", "callbackPort": 9}}}}`)
	h.atHome(".claude.json", fmt.Sprintf(`{"numStartups": 3, "mcpServers": {"both": {"command": "user"}, "mine": {"command": "user"}, "muted": {"command": "x"}},
		"projects": {"/other": {"mcpServers": {"other": {"command": "x"}}},
		%q: {"mcpServers": {"both": {"command": "local"}}, "disabledMcpServers": ["muted", "plugin:kit:off"]}}}`, realpath.Of(h.project)))
	h.atHome(".codex/config.toml", "model = 'x'\n[mcp_servers.docs]\nurl = 'http://h'\nbearer_token_env_var = 'DOCS_KEY'\ndisabled_tools = ['burn']\n"+
		"[mcp_servers.off]\ncommand = 'x'\nenabled = false\n")
	h.own("[mcp.mine]\ncommand = ['stet']")
	h.servers(`{"servers": {"both": {"command": "project"}, "unwanted": {"command": "x"}, /* why */}}`)
	h.write(filepath.Join(h.project, ".codex/config.toml"), "[mcp_servers.theirs]\ncommand = 'x'\nargs = ['y']")

	c := h.load()
	equal(t, sortedKeys(c.MCP), []string{"both", "docs", "kit:bare", "kit:inline", "mine"})
	equal(t, c.UntrustedServers(), []string{"theirs", "both"})
	h.must(c.Trust())
	equal(t, c.Warnings, nil)
	equal(t, c.MCP["kit:bare"].Command, []string{plugin + "/run"})
	delete(c.MCP, "kit:bare")
	equal(t, c.MCP, map[string]MCPServer{
		"both": {Command: []string{"local"}}, "mine": {Command: []string{"stet"}}, "theirs": {Command: []string{"x", "y"}},
		"docs":       {URL: "http://h", Headers: map[string]string{"Authorization": "Bearer k"}, DisabledTools: []string{"burn"}},
		"kit:inline": {URL: "http://h/v", SSE: true, ClientID: "c", CallbackPort: 9},
	})
	mentions(t, fmt.Sprint(c.Found.Skipped()), `"empty" needs either`)
	_, err := c.RemoveServer("docs")
	mentions(t, fmt.Sprint(err), ".codex/config.toml, which stet never writes")

	h.atHome(".claude.json", "{\n\"mcpServers\": {,}}")
	h.atHome(".codex/config.toml", "\n[mcp_servers.a]\nargs = 1")
	mentions(t, fmt.Sprint(h.load().Warnings), ".claude.json:2: not valid JSON", "config.toml:3: this value")

	h.own("other_agents = false")
	h.servers(`{"new": {"command": "x"}}`)
	c = h.load()
	equal(t, len(c.MCP)+len(c.Untrusted())+len(c.Warnings), 0)
}

func TestAddingAndRemovingServersKeepsTheRestOfTheFile(t *testing.T) {
	h := newFixture(t)
	const before, after = "# mine\ntheme = 'dark' # why\n\n", "# rules\n[permissions]\ndeny = [\n  'bash',\n]\n"
	h.own(before + "[mcp.old]\ncommand = [\n  'x',\n]\n[mcp.old.env]\nA = 'b'\n\n" + after)
	server := MCPServer{Command: []string{"run", "it's \"x\"\n", "${HOME}"}, Env: map[string]string{"A b": "c"}}
	path, err := h.load().AddServer("a.b c", server, false)
	h.must(err)
	equal(t, h.load().layers[0].MCP["a.b c"], server)
	_, err = h.load().AddServer("old", server, false)
	mentions(t, fmt.Sprint(err), "already has")
	for _, name := range []string{"old", "a.b c"} {
		_, err = h.load().RemoveServer(name)
		h.must(err)
	}
	text, _ := os.ReadFile(path)
	equal(t, string(text), before+after)

	h.own("mcp = {a = {url = 'http://a'}, b = {url = 'http://b'}}")
	_, err = h.load().RemoveServer("b")
	mentions(t, fmt.Sprint(err), "edit it by hand")
}

func TestAddingAServerToAProjectTrustsNothingElse(t *testing.T) {
	h := newFixture(t)
	_, err := h.load().AddServer("a", MCPServer{URL: "http://h"}, true)
	h.must(err)
	equal(t, sortedKeys(h.load().MCP), []string{"a"})
	h.shared("mode = 'yolo'")
	_, err = h.load().AddServer("a", MCPServer{URL: "http://h"}, true)
	h.must(err)
	equal(t, len(h.load().Untrusted()), 2)
}

func BenchmarkClaudeState(b *testing.B) {
	for _, projects := range []int{20, 2000} {
		b.Run(fmt.Sprint(projects, " projects"), func(b *testing.B) {
			h := newFixture(b)
			var text strings.Builder
			for i := range projects {
				fmt.Fprintf(&text, `"/p%d": {"mcpServers": {}, "history": [%s{}]},`, i, strings.Repeat(`{"display": "fix the failing test, please", "pastedContents": {}},`, 40))
			}
			h.atHome(".claude.json", `{"projects": {`+text.String()+`"/last": {}}}`)
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				h.load()
			}
		})
	}
}

package hook

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config/claude"
	"stet/internal/llm"
	"stet/tools"
)

func TestCallsHaveClaudeCodesNamesAndComeBackWhole(t *testing.T) {
	for _, c := range []struct{ tool, args, name, input string }{
		{"bash", `{"background":true,"command":"make","timeout":5}`, "Bash", `{"command":"make","run_in_background":true,"timeout":5000}`},
		{"bash", `{"command":"# unconfined\nmake"}`, "Bash", `{"command":"make","dangerouslyDisableSandbox":true}`},
		{"read", `{"file":"src/../a","limit":2}`, "Read", `{"file_path":"/p/a","limit":2}`},
		{"write", `{"file":"a","text":"x"}`, "Write", `{"content":"x","file_path":"/p/a"}`},
		{"edit", `{"file":"a","hunks":[{"find":"x","replace":""}]}`, "Edit", `{"file_path":"/p/a","new_string":"","old_string":"x","replace_all":false}`},
		{"glob", `{"pattern":"*.go"}`, "Glob", `{"pattern":"*.go"}`},
		{"grep", `{"after":2,"path":"src","pattern":"x"}`, "Grep", `{"-A":2,"path":"/p/src","pattern":"x"}`},
		{"fetch", `{"url":"https://example.com"}`, "WebFetch", `{"url":"https://example.com"}`},
		{"invoke_skill", `{"skill":"explore","task":"Look."}`, "Agent", `{"description":"explore","prompt":"Look.","subagent_type":"explore"}`},
		{"todo", `{"items":[{"status":"active","text":"a"}]}`, "TodoWrite", `{"todos":[{"activeForm":"a","content":"a","status":"in_progress"}]}`},
		{"mcp", `{"action":"call","input":{"id":12345678901234567890},"tool":"kit:my.db/get"}`, "mcp__plugin_kit_my_db__get", `{"id":12345678901234567890}`},
	} {
		call := CallOf(tools.Standard(llm.Call{Tool: c.tool, Args: c.args}), "/p")
		in := call.Whole(claude.PreToolUse)
		if in.Tool != c.name || string(in.ToolInput) != c.input {
			t.Errorf("%s %s became %s %s", c.tool, c.args, in.Tool, in.ToolInput)
		}
		if args := call.Rewritten(in.ToolInput); args != "" {
			t.Errorf("%s: the same input counts as a change, to %s", c.tool, args)
		}
		// Another call, rewritten to this input, is this call.
		other := CallOf(tools.Standard(llm.Call{Tool: c.tool, Args: c.args}), "/p")
		other.parts[0]["other"] = jsontext.Value("1")
		back := CallOf(llm.Call{Tool: c.tool, Args: other.Rewritten(in.ToolInput)}, "/p")
		if got := back.Whole(claude.PreToolUse).ToolInput; string(got) != c.input {
			t.Errorf("%s came back as %s", c.input, got)
		}
	}
}

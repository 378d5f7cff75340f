package hook

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config/claude"
	"stet/internal/files/home"
	"stet/internal/llm"
	"stet/tools"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// leaveLine is how a command asks to leave the sandbox. Claude Code has an argument for that.
const leaveLine = permit.LeaveMark + "\n"

// Call is a call with Claude Code's names for the tool and its arguments.
type Call struct {
	Name   string
	Action permit.Action

	id         string
	otherNames []string
	parts      []claude.Object // one, but an edit has one for each hunk
}

// CallOf translates a call in its standard form. It gives nil for one that cannot run.
func CallOf(call llm.Call, root string) *Call {
	var args claude.Object
	if !toolinfo.Of(call.Tool).Exists || claude.Decode(jsontext.Value(call.Args), &args) != nil || args == nil {
		return nil
	}
	c := &Call{Name: call.Tool, id: call.ID, otherNames: []string{call.Tool}, parts: []claude.Object{args}, Action: permit.Action{Tool: call.Tool, Kind: permit.Other}}
	path := func(kind permit.Kind, from, to string) {
		c.Action.Kind, c.Action.Target = kind, filepath.Clean(home.Resolve(root, text(args[from])))
		if args[from] != nil {
			delete(args, from)
			args[to] = encode(c.Action.Target)
		}
	}
	switch call.Tool {
	case toolinfo.Bash:
		c.bash(args)
	case toolinfo.Read:
		c.Name = "Read"
		path(permit.Read, "file", "file_path")
	case toolinfo.Write:
		c.Name = "Write"
		path(permit.Write, "file", "file_path")
		rename(args, "text", "content")
	case toolinfo.Edit:
		path(permit.Write, "file", "file_path")
		c.edit(args)
	case toolinfo.Glob, toolinfo.Grep:
		c.Name = strings.ToUpper(call.Tool[:1]) + call.Tool[1:]
		path(permit.Read, "path", "path")
		rename(args, "after", "-A", "before", "-B", "context", "-C", "ignore_case", "-i")
	case toolinfo.Fetch:
		c.Name, c.Action.Kind, c.Action.Target = "WebFetch", permit.Fetch, text(args["url"])
		if c.Action.Target == "" && args["query"] != nil {
			c.Name, c.Action.Tool = "WebSearch", toolinfo.WebSearch
		}
	case toolinfo.InvokeSkill:
		c.skill(args)
	case toolinfo.Todo:
		c.todo(args)
	case toolinfo.MCP:
		c.mcp(args)
	case toolinfo.Ask:
		c.otherNames = append(c.otherNames, "AskUserQuestion")
	}
	return c
}

func (c *Call) bash(args claude.Object) {
	c.Name, c.Action.Kind, c.Action.Target = "Bash", permit.Command, text(args["command"])
	if command, leaves := strings.CutPrefix(c.Action.Target, leaveLine); leaves {
		args["command"], args["dangerouslyDisableSandbox"] = encode(command), encode(true)
	}
	rename(args, "background", "run_in_background")
	var seconds float64
	if claude.Decode(args["timeout"], &seconds) == nil {
		args["timeout"] = encode(int64(min(seconds, maxTimeout.Seconds()) * 1000))
	}
}

func (c *Call) edit(args claude.Object) {
	c.Name = "Edit"
	var hunks []claude.Object
	if claude.Decode(args["hunks"], &hunks) != nil || len(hunks) == 0 {
		return
	}
	c.parts = nil
	for _, hunk := range hunks {
		part := claude.Object{"file_path": args["file_path"], "replace_all": encode(false)}
		maps.Copy(part, hunk)
		rename(part, "find", "old_string", "replace", "new_string")
		c.parts = append(c.parts, part)
	}
}

func (c *Call) skill(args claude.Object) {
	c.Name, c.Action.Target = "Skill", text(args["skill"])
	if task := text(args["task"]); strings.TrimSpace(task) != "" {
		c.Name, c.otherNames = "Agent", append(c.otherNames, "Task")
		rename(args, "skill", "subagent_type", "task", "prompt")
		args["description"] = args["subagent_type"]
	}
}

func (c *Call) todo(args claude.Object) {
	var items []struct{ Status, Text string }
	_ = claude.Decode(args["items"], &items) // the tool says what is wrong
	todos := []map[string]string{}
	for _, item := range items {
		status := cmp.Or(map[string]string{"active": "in_progress", "done": "completed"}[item.Status], item.Status)
		todos = append(todos, map[string]string{"content": item.Text, "status": status, "activeForm": item.Text})
	}
	c.Name, c.parts[0] = "TodoWrite", claude.Object{"todos": encode(todos)}
}

func (c *Call) mcp(args claude.Object) {
	c.Action.Target = text(args["tool"])
	if text(args["action"]) != "call" {
		return
	}
	server, tool, _ := strings.Cut(c.Action.Target, "/")
	input := claude.Object{}
	_ = claude.Decode(args["input"], &input) // it may be left out
	c.Name, c.Action.Kind, c.parts[0] = "mcp__"+claude.ServerName(server)+"__"+tool, permit.MCP, input
}

// Inputs gives the call as hooks are to see it before it runs. Each hunk of an edit is a call of its own, so that a
// script that knows only one old_string and new_string misses nothing.
func (c *Call) Inputs(event claude.Event) (inputs []Input) {
	for _, part := range c.parts {
		inputs = append(inputs, Input{Event: event, Call: c, Tool: c.Name, ToolInput: encode(part), CallID: c.id})
	}
	return inputs
}

// Whole gives the call as one input. The texts of an edit's hunks are joined, and are also listed as edits.
func (c *Call) Whole(event claude.Event) Input {
	return Input{Event: event, Call: c, Tool: c.Name, ToolInput: encode(c.joined()), CallID: c.id}
}

func (c *Call) joined() claude.Object {
	if len(c.parts) == 1 {
		return c.parts[0]
	}
	whole := maps.Clone(c.parts[0])
	for _, key := range []string{"old_string", "new_string"} {
		var texts []string
		for _, part := range c.parts {
			texts = append(texts, text(part[key]))
		}
		whole[key] = encode(strings.Join(texts, "\n"))
	}
	whole["edits"] = encode(c.parts)
	return whole
}

// Rewritten gives stet's arguments for the call with other inputs, or "" if they change nothing. An input is nil where
// it stays as it is.
func (c *Call) Rewritten(inputs ...jsontext.Value) string {
	parts, changed := make([]claude.Object, len(c.parts)), false
	for i, part := range c.parts {
		if i >= len(inputs) || claude.Decode(inputs[i], &parts[i]) != nil {
			parts[i] = maps.Clone(part)
		}
		changed = changed || !sameJSON(encode(parts[i]), encode(part))
	}
	if !changed {
		return ""
	}
	args := parts[0]
	switch {
	case c.Action.Kind == permit.MCP:
		args = claude.Object{"action": encode("call"), "tool": encode(c.Action.Target), "input": encode(args)}
	case c.Name == "Bash":
		if string(args["dangerouslyDisableSandbox"]) == "true" && strings.HasPrefix(c.Action.Target, leaveLine) {
			args["command"] = encode(leaveLine + text(args["command"]))
		}
		var milliseconds float64
		if claude.Decode(args["timeout"], &milliseconds) == nil {
			args["timeout_seconds"] = encode(milliseconds / 1000)
		}
		delete(args, "timeout")
		delete(args, "dangerouslyDisableSandbox")
	case c.Name == "Edit":
		args = claude.Object{"file": args["file_path"], "hunks": args["edits"]}
		for _, part := range parts {
			delete(part, "file_path")
		}
		if args["hunks"] == nil {
			args["hunks"] = encode(parts)
		}
	}
	return tools.Standard(llm.Call{Tool: c.Action.Tool, Args: string(encode(args))}).Args
}

// Response is a result in the shape that Claude Code's tool has.
func (c *Call) Response(result string) jsontext.Value {
	args, content := c.joined(), encode(result)
	blocks := encode([]claude.Object{{"type": encode("text"), "text": content}})
	switch {
	case c.Action.Kind == permit.MCP:
		return blocks
	case c.Name == "Bash":
		return encode(claude.Object{"stdout": content, "stderr": encode(""), "interrupted": encode(false), "isImage": encode(false)})
	case c.Name == "Read":
		return encode(claude.Object{"type": encode("text"), "file": encode(claude.Object{"filePath": args["file_path"], "content": content})})
	case c.Name == "Write":
		return encode(claude.Object{"filePath": args["file_path"], "content": args["content"], "success": encode(true)})
	case c.Name == "Edit":
		return encode(claude.Object{"filePath": args["file_path"], "oldString": args["old_string"], "newString": args["new_string"], "success": encode(true)})
	case c.Name == "Agent":
		return encode(claude.Object{"status": encode("completed"), "content": blocks})
	}
	return encode(claude.Object{"result": content})
}

// rename takes pairs of an old key and a new one.
func rename(args claude.Object, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		if value, given := args[pairs[i]]; given {
			delete(args, pairs[i])
			args[pairs[i+1]] = value
		}
	}
}

// text is empty for what is no string.
func text(value jsontext.Value) (s string) {
	_ = claude.Decode(value, &s)
	return s
}

func encode[T any](value T) jsontext.Value {
	// Only texts, numbers and JSON that has been read come here, so it cannot fail.
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return data
}

func sameJSON(a, b jsontext.Value) bool {
	return a.Canonicalize() == nil && b.Canonicalize() == nil && string(a) == string(b)
}

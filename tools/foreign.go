package tools

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"mvdan.cc/sh/v3/syntax"

	"stet/tools/lenient"
	"stet/tools/toolinfo"
)

// translate rewrites what other agents' tools say by their name or by their shape. Mere names are in `also` tags.
func translate(name string, given lenient.Members) lenient.Members {
	switch toolinfo.Meant(name) {
	case toolinfo.Ask:
		return askFromList(given)
	case toolinfo.Bash:
		translateCommand(name, given)
	case toolinfo.Fetch:
		translateSearch(given)
	case toolinfo.InvokeSkill:
		if agent, ok := as[string](given["subagent_type"]); ok {
			given["subagent_type"] = jsonOf(strings.TrimSuffix(strings.ToLower(agent), "-purpose"))
		}
	case toolinfo.Job:
		if key := lenient.Key(name); given["action"] == nil && strings.HasSuffix(key, "output") {
			given["action"] = jsonOf("output")
		} else if given["action"] == nil && (strings.HasPrefix(key, "kill") || strings.HasSuffix(key, "stop")) {
			given["action"] = jsonOf("kill")
		}
	case toolinfo.MCP:
		if tool, direct := strings.CutPrefix(name, "mcp__"); direct {
			return lenient.Members{"action": jsonOf("call"), "tool": jsonOf(strings.Replace(tool, "__", "/", 1)), "input": jsonOf(given)}
		}
		translateMCP(given)
	}
	return given
}

// translateCommand leaves the whole of what is to run in command, where rules and the person see it.
func translateCommand(name string, given lenient.Members) {
	// Claude Code's timeouts are in milliseconds, and one of more than a day can be nothing else.
	timeout, _ := strconv.ParseFloat(strings.Trim(string(given["timeout"]), `"`), 64)
	if ms, ok := as[float64](given["timeout_ms"]); ok && timeout == 0 {
		delete(given, "timeout_ms")
		given["timeout"] = jsonOf(min(ms/1000, maxTimeout.Seconds()))
	} else if timeout > maxTimeout.Seconds() || name == "Bash" && timeout >= 1000 {
		given["timeout"] = jsonOf(min(timeout/1000, maxTimeout.Seconds()))
	}
	key := "command"
	if given[key] == nil {
		key = "cmd"
	}
	if words, _ := as[[]string](given[key]); len(words) == 3 && (words[0] == "bash" || words[0] == "sh") && (words[1] == "-c" || words[1] == "-lc") {
		given[key] = jsonOf(words[2])
	}
	for _, other := range []string{"workdir", "cwd", "directory", "dir_path"} {
		command, _ := as[string](given[key])
		folder, _ := as[string](given[other])
		if word, err := syntax.Quote(folder, syntax.LangBash); err == nil && folder != "" && command != "" {
			delete(given, other)
			given[key] = jsonOf("cd " + word + " && {\n" + command + "\n}")
			return
		}
	}
}

// translateMCP joins a server and a tool that are named apart. Only a call has input, so that needs no action.
func translateMCP(given lenient.Members) {
	server, _ := as[string](given["server"])
	for _, key := range []string{"tool", "name"} {
		if tool, _ := as[string](given[key]); server != "" && tool != "" {
			delete(given, "server")
			given[key] = jsonOf(server + "/" + strings.TrimPrefix(tool, server+"/"))
		}
	}
	for _, key := range []string{"input", "arguments", "args", "params"} {
		if given["action"] == nil && given[key].Kind() == '{' {
			given["action"] = jsonOf("call")
		}
	}
}

// askFromList takes a question out of a list of one, and each response out of an object with a label.
func askFromList(given lenient.Members) lenient.Members {
	if list, _ := as[[]lenient.Members](given["questions"]); len(list) == 1 && len(given) == 1 && list[0] != nil {
		given = list[0]
	}
	if string(given["multiSelect"]) == "false" {
		delete(given, "multiSelect")
	}
	for _, name := range []string{"options", "responses"} {
		options, ok := as[[]struct {
			Label       string `json:"label"`
			Description string `json:"description"`
		}](given[name])
		var labels []string
		for _, option := range options {
			labels = append(labels, strings.TrimSuffix(option.Label+": "+option.Description, ": "))
		}
		if ok {
			given[name] = jsonOf(labels)
		}
	}
	return given
}

func as[T any](value jsontext.Value) (decoded T, ok bool) {
	err := json.Unmarshal(value, &decoded)
	return decoded, err == nil
}

func jsonOf[T string | float64 | []string | lenient.Members](value T) jsontext.Value {
	data, _ := json.Marshal(value, json.Deterministic(true)) // these were JSON a moment ago
	return data
}

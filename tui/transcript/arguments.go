package transcript

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/tools"
	"stet/tools/lean"
	"stet/tools/toolinfo"
	"stet/tui/theme"
)

const argumentLines = 6

// argument is one that was given to an MCP tool. A string's value is without its quotes.
type argument struct{ name, value string }

// argumentsOf lists those of a call of an MCP tool, in the model's order. Other calls have theirs in their title.
func argumentsOf(c llm.Call) (list []argument) {
	if toolinfo.Meant(c.Tool) != toolinfo.MCP {
		return nil
	}
	in := jsontext.NewDecoder(strings.NewReader(tools.MCPCallOf(c).Input))
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() == '"' {
		var a argument
		if err = json.UnmarshalDecode(in, &a.name); err != nil {
			break
		}
		var value jsontext.Value
		value, err = in.ReadValue()
		if value.Kind() != '"' || json.Unmarshal(value, &a.value) != nil {
			a.value = string(value)
		}
		list = append(list, a)
	}
	return list
}

// arguments gives each a line, or while nothing is folded as many as it needs.
func (l Look) arguments(list []argument) (lines []string) {
	for _, a := range list {
		name := l.Theme.Dim(plain.Line(a.name, 100) + ": ")
		if l.Whole {
			lines = append(lines, theme.WrapCode(name+plain.Visible(a.value), l.Width-4)...)
		} else {
			lines = append(lines, theme.Truncate(name+plain.Line(a.value, l.Width), l.Width-4))
		}
	}
	return indent(indent(l.head(lines, argumentLines)))
}

// runsForALog reports whether a call is a command such as a build or a test run, and not one that shows or searches files.
func runsForALog(c llm.Call) bool {
	var args struct {
		Command string `json:"command"`
	}
	return toolinfo.Meant(c.Tool) == toolinfo.Bash && json.Unmarshal([]byte(tools.Standard(c).Args), &args) == nil && lean.KindOf(args.Command) == lean.Log
}

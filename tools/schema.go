package tools

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/tools/lenient"
	"stet/tools/toolinfo"
)

// tool joins a schema to its handler. Stored sessions replay old schemas, so an argument once accepted stays so.
type tool struct {
	name, description string
	args              reflect.Type
	run               func(call, context.Context, jsontext.Value) (Outcome, error)
}

func table() []tool {
	return []tool{
		define(toolinfo.Ask, call.ask, "Put a choice to the person and wait for the answer."),
		define(toolinfo.Bash, call.bash, "Run a command in a fresh shell in the project's folder, with no terminal or input. Output comes shortened, failures kept, so needs no tail."),
		define(toolinfo.Edit, call.edit, "Replace text in a file: all hunks or none. Each find is the shortest exact text that matches the file once, unless replace_all."),
		define(toolinfo.Fetch, call.fetch, "Search the web or get a page."),
		define(toolinfo.Glob, call.glob, "List unignored files. A pattern with no slash matches at any depth."),
		define(toolinfo.Grep, call.grep, "Search files by RE2 regex. Shows lines after or before each match, or its whole definition, or only a count per file."),
		define(toolinfo.InvokeSkill, call.invokeSkill, "Get a skill's instructions; with task, a sub-agent that knows no more does it."),
		define(toolinfo.Job, call.job, "Manage a background command."),
		define(toolinfo.MCP, call.mcp, "Use MCP servers. tool is server/name."),
		define(toolinfo.Read, call.read, "Read text, an image, a PDF or a notebook; limit lines from line offset. A prefix such as 20→ is a line number, not text."),
		define(toolinfo.Recall, call.recall, "Search what compaction left out, and other branches."),
		define(toolinfo.Todo, call.todo, "Set the plan on screen. Only for long work, and beside other calls."),
		define(toolinfo.Write, call.write, "Create a file and its folders, or replace one that you have read."),
	}
}

func define[Args any](name string, handle func(call, context.Context, Args) (Outcome, error), description string) tool {
	return tool{name, description, reflect.TypeFor[Args](), func(c call, ctx context.Context, fitted jsontext.Value) (Outcome, error) {
		var args Args
		if err := json.Unmarshal(fitted, &args); err != nil {
			return Outcome{}, err
		}
		return handle(c, ctx, args)
	}}
}

const maxArgs = 2 * maxFile

// interpret finds the tool that a call means, and gives its arguments as that tool declares them.
func interpret(c llm.Call) (tool, jsontext.Value, error) {
	t, err := lookUp(toolinfo.Meant(c.Tool))
	if err != nil {
		return t, nil, err
	}
	if len(c.Args) > maxArgs {
		return t, nil, fmt.Errorf("the arguments are over the limit of %d MB", maxArgs>>20)
	}
	var args jsontext.Value
	given, err := lenient.Parse(c.Args)
	if err == nil {
		args, err = lenient.Fit(t.args, translate(c.Tool, given))
	}
	if err != nil {
		return t, nil, fmt.Errorf("%w. Usage: %s(%s)", err, t.name, lenient.Usage(t.args))
	}
	return t, args, nil
}

// Standard gives a call as it will run, with stet's names for the tool and its arguments. Whatever judges or shows
// calls should look at this form. A call that cannot run stays as it is.
func Standard(c llm.Call) llm.Call {
	if t, args, err := interpret(c); err == nil {
		c.Tool, c.Args = t.name, string(args)
	}
	return c
}

func lookUp(name string) (tool, error) {
	var names []string
	for _, t := range table() {
		if t.name == name {
			return t, nil
		}
		names = append(names, t.name)
	}
	return tool{}, fmt.Errorf("there is no tool %q; the tools are %s", plain.Line(name, 60), strings.Join(names, ", "))
}

// Schemas gives the definitions, sorted by name and by every key.
func Schemas() []llm.Tool {
	reflector := jsonschema.Reflector{DoNotReference: true, Anonymous: true, AllowAdditionalProperties: true}
	var schemas []llm.Tool
	for _, t := range table() {
		schema := reflector.ReflectFromType(t.args)
		schema.Version = ""
		data, err := schema.MarshalJSON()
		value := jsontext.Value(data)
		if err = errors.Join(err, value.Canonicalize()); err != nil {
			panic(err) // the types are fixed, and a golden test covers them
		}
		schemas = append(schemas, llm.Tool{Name: t.name, Description: t.description, Schema: string(value)})
	}
	return schemas
}

// Describe gives the start of a call's subject, on one line for the screen.
func Describe(c llm.Call) string { return plain.Line(Subject(c), 300) }

// Subject is what a call is about, such as its whole command, or as much of that as bad arguments allow.
func Subject(c llm.Call) string {
	var given map[string]jsontext.Value
	_ = json.Unmarshal([]byte(Standard(c).Args), &given)
	var parts []string
	for _, name := range []string{"command", "file", "url", "pattern", "glob", "path", "skill", "task", "action", "id", "tool", "query", "question", "offset", "limit"} {
		var text string
		if value := given[name]; value.Kind() == '0' {
			text = string(value)
		} else {
			_ = json.Unmarshal(value, &text)
		}
		switch {
		case text == "":
		case name == "glob" || name == "path":
			parts = append(parts, "in", text)
		case name == "offset" || name == "limit":
			parts = append(parts, name, text)
		case name == "skill":
			parts = append(parts, text+":")
		default:
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, " ")
}

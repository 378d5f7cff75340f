package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/tools/toolinfo"
)

// tool joins a schema to its handler. Stored sessions replay old schemas, so an argument is never renamed or removed.
type tool struct {
	name, description string
	args              reflect.Type
	run               func(call, context.Context, string) (Outcome, error)
}

func table() []tool {
	return []tool{
		define(toolinfo.Bash, call.bash, "Run a command in a fresh shell from the project's folder, with no terminal or input. Long output is shortened and saved whole."),
		define(toolinfo.Edit, call.edit, "Replace exact text in a file. find must match once, whitespace included, unless replace_all."),
		define(toolinfo.Fetch, call.fetch, "Get a web page as Markdown."),
		define(toolinfo.Glob, call.glob, "List files by glob (**, {a,b}), skipping ignored ones. A pattern with no slash matches at any depth."),
		define(toolinfo.Grep, call.grep, "Search files by RE2 regex, a line at a time, skipping ignored ones. (?i) ignores case."),
		define(toolinfo.InvokeSkill, call.invokeSkill, "Run a skill as a sub-agent and get its report. Calls in one reply run in parallel."),
		define(toolinfo.Job, call.job, "Get a background job's new output, wait for it to end, or kill it."),
		define(toolinfo.MCP, call.mcp, "List the tools of MCP servers, describe one's input, or call it."),
		define(toolinfo.Read, call.read, "Read a text file or an image. An ordinary file comes whole, without line numbers."),
		define(toolinfo.Recall, call.recall, "Search what compaction or output limits left out of this conversation."),
		define(toolinfo.Todo, call.todo, "Replace the plan shown to the user. For work of several steps."),
		define(toolinfo.Write, call.write, "Create a file and its folders, or replace one that you have read."),
	}
}

func define[Args any](name string, handle func(call, context.Context, Args) (Outcome, error), description string) tool {
	return tool{name, description, reflect.TypeFor[Args](), func(c call, ctx context.Context, text string) (Outcome, error) {
		args, err := decode[Args](text)
		if err != nil {
			return Outcome{}, fmt.Errorf("%w. Usage: %s(%s)", err, name, strings.Join(parameters(reflect.TypeFor[Args]()), ", "))
		}
		return handle(c, ctx, args)
	}}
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

// Schemas gives the twelve definitions, sorted by name and by every key.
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

// parameters names a tool's arguments, with a ? after each optional one.
func parameters(args reflect.Type) (names []string) {
	for field := range args.Fields() {
		names = append(names, strings.Replace(field.Tag.Get("json"), ",omitempty", "?", 1))
	}
	return names
}

const maxArgs = 2 * maxFile

func decode[Args any](text string) (args Args, err error) {
	if len(text) > maxArgs {
		return args, fmt.Errorf("the arguments are over the limit of %d MB", maxArgs>>20)
	}
	data := []byte(cmp.Or(strings.TrimSpace(text), "{}"))
	var given map[string]jsontext.Value
	if err := json.Unmarshal(data, &given); err != nil {
		if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return args, fmt.Errorf("the arguments are not valid JSON at byte %d: %w", bad.ByteOffset, bad.Err)
		}
		return args, errors.New("the arguments must be a JSON object")
	}
	names := parameters(reflect.TypeFor[Args]())
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) && !slices.Contains(names, name+"?") {
			return args, fmt.Errorf("unknown argument %q", plain.Line(name, 60))
		}
	}
	for _, name := range names {
		if value := given[name]; !strings.HasSuffix(name, "?") && (value == nil || value.Kind() == 'n') {
			return args, fmt.Errorf("%s is missing", name)
		}
	}
	err = json.Unmarshal(data, &args)
	if bad, ok := errors.AsType[*json.SemanticError](err); ok && bad.GoType != nil {
		kinds := map[reflect.Kind]string{
			reflect.String: "a string", reflect.Int: "a whole number", reflect.Float64: "a number",
			reflect.Bool: "true or false", reflect.Slice: "an array",
		}
		err = fmt.Errorf("%s must be %s", strings.TrimPrefix(string(bad.JSONPointer), "/"), cmp.Or(kinds[bad.GoType.Kind()], "an object"))
	}
	return args, err
}

// Describe gives a call's subject on one line for the screen, or as much of it as bad arguments allow.
func Describe(c llm.Call) string {
	var given map[string]jsontext.Value
	_ = json.Unmarshal([]byte(c.Args), &given)
	var parts []string
	for _, name := range []string{"command", "file", "url", "pattern", "glob", "path", "skill", "task", "action", "id", "tool", "query", "offset", "limit"} {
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
	return plain.Line(strings.Join(parts, " "), 300)
}

package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"stet/internal/llm"
	"stet/internal/llm/picture"
	"stet/internal/text/redact"
	"stet/store/effect"
	"stet/tools/lenient"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// The tools of this file check a call and pass it on to another part of stet.

type skillArgs struct {
	Skill string `json:"skill" also:"name agent subagent_type"`
	Task  string `json:"task,omitempty" also:"prompt args"`
}

// WantsInstructions reports whether a call asks for a skill's text rather than for a sub-agent.
func WantsInstructions(c llm.Call) bool {
	var args skillArgs
	return toolinfo.Meant(c.Tool) == toolinfo.InvokeSkill && json.Unmarshal([]byte(Standard(c).Args), &args) == nil && strings.TrimSpace(args.Task) == ""
}

// TaskOf gives the task of a call that starts a sub-agent, and is empty for any other.
func TaskOf(c llm.Call) string {
	var args skillArgs
	if toolinfo.Meant(c.Tool) != toolinfo.InvokeSkill || json.Unmarshal([]byte(Standard(c).Args), &args) != nil {
		return ""
	}
	return strings.TrimSpace(args.Task)
}

func (c call) invokeSkill(ctx context.Context, args skillArgs) (out Outcome, err error) {
	switch {
	case c.Skill == nil:
		return out, errors.New("no sub-agent can be started from here; do the task yourself")
	case args.Skill == "":
		return out, errors.New("skill must not be empty")
	case strings.TrimSpace(args.Task) == "":
		args.Task = ""
	}
	if _, err = c.permit(ctx, permit.Other, args.Skill); err == nil {
		out.Text, err = c.Skill(ctx, args.Skill, args.Task)
	}
	return out, err
}

type askArgs struct {
	Question  string   `json:"question" also:"prompt message"`
	Responses []string `json:"responses,omitempty" also:"options choices answers"`
}

// maxResponses is how many have a digit to choose them by.
const maxResponses = 9

func (c call) ask(ctx context.Context, args askArgs) (out Outcome, err error) {
	responses := slices.DeleteFunc(args.Responses, func(text string) bool { return strings.TrimSpace(text) == "" })
	if strings.TrimSpace(args.Question) == "" || len(responses) > maxResponses {
		return out, fmt.Errorf("give a question, and at most %d responses", maxResponses)
	}
	if c.Ask == nil {
		out.Text, out.Effect.Summary = "Nobody can answer here. Take the most reasonable course, and say what you assumed.", "nobody can answer"
		return out, nil
	}
	if _, err = c.permit(ctx, permit.Other, args.Question); err != nil {
		return out, err
	}
	for i, response := range responses {
		responses[i] = c.clean(response)
	}
	out.Text = c.Ask(ctx, c.clean(args.Question), responses)
	if out.Text == "" && ctx.Err() == nil {
		out.Text = "The person gave no answer."
	}
	return out, ctx.Err()
}

type recallArgs struct {
	Query string `json:"query" also:"pattern q"`
}

func (c call) recall(ctx context.Context, args recallArgs) (out Outcome, err error) {
	if strings.TrimSpace(args.Query) == "" {
		return out, errors.New("query must not be empty")
	}
	if _, err = c.permit(ctx, permit.Other, args.Query); err != nil {
		return out, err
	}
	if c.Recall != nil {
		out.Text = c.Recall(args.Query)
	}
	out.Text = cmp.Or(out.Text, "nothing found")
	return out, nil
}

type todoArgs struct {
	Items []todoItem `json:"items" also:"todos plan steps tasks"`
}

type todoItem struct {
	Status string `json:"status" also:"state" jsonschema:"enum=pending,enum=active,enum=done"`
	Text   string `json:"text" also:"content step task title description"`
}

// status is the item's status by stet's name for it, or empty.
func (t todoItem) status() string {
	switch lenient.Key(strings.ReplaceAll(t.Status, " ", "")) {
	case "pending", "todo", "notstarted":
		return "pending"
	case "active", "inprogress":
		return "active"
	case "done", "completed", "complete":
		return "done"
	}
	return ""
}

const maxSteps = 100

func (c call) todo(ctx context.Context, args todoArgs) (Outcome, error) {
	if len(args.Items) > maxSteps {
		return Outcome{}, fmt.Errorf("a plan has at most %d items", maxSteps)
	}
	done, blank := 0, c.secrets.Blanker()
	plan := make([]effect.Todo, len(args.Items))
	for i, item := range args.Items {
		if strings.TrimSpace(item.Text) == "" || item.status() == "" {
			return Outcome{}, fmt.Errorf("item %d needs a text, and a status of pending, active or done", i+1)
		}
		plan[i] = effect.Todo{Status: item.status(), Text: blank(item.Text)}
		if plan[i].Status == "done" {
			done++
		}
	}
	if _, err := c.permit(ctx, permit.Other, ""); err != nil {
		return Outcome{}, err
	}
	summary := fmt.Sprintf("%d of %d done", done, len(args.Items))
	return Outcome{Text: summary, Effect: effect.Record{Summary: summary, Plan: &plan}}, nil
}

type mcpArgs struct {
	Action string  `json:"action" jsonschema:"enum=list,enum=describe,enum=call"`
	Input  *object `json:"input,omitempty" also:"arguments args params"`
	Tool   string  `json:"tool,omitempty" also:"name server"`
}

// object is JSON that is passed on as the model wrote it, so that large numbers and the order of keys survive.
type object struct{ jsontext.Value }

func (object) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Type: "object"} }

// MCPCall is the arguments of a call of the mcp tool.
type MCPCall struct {
	Action, Tool string
	Input        string // JSON, or empty
}

// MCPCallOf reads a call of the mcp tool, as far as it can be read.
func MCPCallOf(c llm.Call) MCPCall {
	var args mcpArgs
	_ = json.Unmarshal([]byte(Standard(c).Args), &args) // a call that cannot run has none
	read := MCPCall{Action: args.Action, Tool: args.Tool}
	if args.Input != nil {
		read.Input = args.Input.String()
	}
	return read
}

// ServerOf names the server that a call of the mcp tool is about, or is empty for a list of all.
func ServerOf(c llm.Call) string {
	server, _, _ := strings.Cut(MCPCallOf(c).Tool, "/")
	return server
}

func (c call) mcp(ctx context.Context, args mcpArgs) (out Outcome, err error) {
	switch {
	case c.opts.MCP == nil:
		return out, errors.New("no MCP servers are configured")
	case !slices.Contains([]string{"list", "describe", "call"}, args.Action):
		return out, errors.New("action must be list, describe or call")
	case args.Action != "list" && !strings.Contains(args.Tool, "/"):
		return out, errors.New("tool must be server/name, as list gives it")
	case args.Action == "call":
		return c.callMCP(ctx, args)
	}
	if _, err = c.permit(ctx, permit.Other, args.Tool); err != nil {
		return out, err
	}
	if args.Action == "describe" {
		out.Text, err = c.opts.MCP.Describe(ctx, args.Tool)
	} else {
		server, _, _ := strings.Cut(args.Tool, "/")
		out.Text, err = c.opts.MCP.List(ctx, server)
	}
	return out, err
}

func (c call) callMCP(ctx context.Context, args mcpArgs) (out Outcome, err error) {
	input := "{}"
	if args.Input != nil {
		input = args.Input.String()
	}
	if strings.Contains(input, redact.Blank) {
		return out, errBlank
	}
	if err = c.obey(ctx, c.judge(permit.MCP, args.Tool), args.Tool+" "+input, ""); err != nil {
		return out, err
	}
	// A server may change the project's files as a command does.
	recording, err := c.startRecording(ctx, false, true)
	if err != nil {
		return out, err
	}
	defer func() { c.remarkUnrecorded(recording.Close()) }()
	text, images, failed, err := c.opts.MCP.Call(ctx, args.Tool, input)
	out.Text, out.Failed = text, failed
	for _, image := range images {
		if fitted, err := picture.Fit(image.Data); err == nil {
			out.Images = append(out.Images, fitted)
		} else {
			out.Text = joinLines(out.Text, fmt.Sprintf("[an image was left out: %v]", err))
		}
	}
	return out, err
}

package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"stet/internal/llm/picture"
	"stet/internal/text/redact"
	"stet/store/effect"
	"stet/tools/permit"
)

// The tools of this file check a call and pass it on to another part of stet.

type skillArgs struct {
	Skill string `json:"skill"`
	Task  string `json:"task" jsonschema_description:"All it needs to know, and what to report"`
}

func (c call) invokeSkill(ctx context.Context, args skillArgs) (out Outcome, err error) {
	switch {
	case c.Skill == nil:
		return out, errors.New("no sub-agent can be started from here; do the task yourself")
	case args.Skill == "" || strings.TrimSpace(args.Task) == "":
		return out, errors.New("skill and task must not be empty")
	}
	if _, err = c.permit(ctx, permit.Other, args.Skill); err == nil {
		out.Text, err = c.Skill(ctx, args.Skill, args.Task)
	}
	return out, err
}

type recallArgs struct {
	Query string `json:"query"`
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
	Items []effect.Todo `json:"items"`
}

const maxSteps = 100

func (c call) todo(ctx context.Context, args todoArgs) (Outcome, error) {
	if len(args.Items) > maxSteps {
		return Outcome{}, fmt.Errorf("a plan has at most %d items", maxSteps)
	}
	done, blank := 0, c.secrets.Blanker()
	for i, item := range args.Items {
		if strings.TrimSpace(item.Text) == "" || !slices.Contains([]string{"pending", "active", "done"}, item.Status) {
			return Outcome{}, fmt.Errorf("item %d needs a text, and a status of pending, active or done", i+1)
		}
		args.Items[i].Text = blank(item.Text)
		if item.Status == "done" {
			done++
		}
	}
	if _, err := c.permit(ctx, permit.Other, ""); err != nil {
		return Outcome{}, err
	}
	summary := fmt.Sprintf("%d of %d done", done, len(args.Items))
	return Outcome{Text: summary, Effect: effect.Record{Summary: summary, Plan: &args.Items}}, nil
}

type mcpArgs struct {
	Action string  `json:"action" jsonschema:"enum=list,enum=describe,enum=call"`
	Input  *object `json:"input,omitempty"`
	Tool   string  `json:"tool,omitempty" jsonschema_description:"server/name; for list, a server"`
}

// object is JSON that is passed on as the model wrote it, so that large numbers and the order of keys survive.
type object struct{ jsontext.Value }

func (object) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Type: "object"} }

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
	if !strings.HasPrefix(input, "{") {
		return out, errors.New("input must be a JSON object, not a string or an array")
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

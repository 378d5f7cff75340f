package hook

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config"
	"stet/internal/config/claude"
	"stet/internal/text/plain"
)

// Input is what a hook reads. Each event has only some of the fields.
type Input struct {
	Session    string       `json:"session_id"`
	Transcript string       `json:"transcript_path"`
	Folder     string       `json:"cwd"`
	Mode       string       `json:"permission_mode"`
	Event      claude.Event `json:"hook_event_name"`
	Model      string       `json:"model,omitempty"`
	AgentID    string       `json:"agent_id,omitempty"`
	AgentType  string       `json:"agent_type,omitempty"`

	Call        *Call          `json:"-"`
	Tool        string         `json:"tool_name,omitempty"`
	ToolInput   jsontext.Value `json:"tool_input,omitzero"`
	CallID      string         `json:"tool_use_id,omitempty"`
	Response    jsontext.Value `json:"tool_response,omitzero"`
	Error       string         `json:"error,omitempty"`
	Interrupted *bool          `json:"is_interrupt,omitzero"`
	Duration    *int64         `json:"duration_ms,omitzero"`

	Source          string  `json:"source,omitempty"`
	Reason          string  `json:"reason,omitempty"`
	Prompt          string  `json:"prompt,omitempty"`
	KeptGoing       *bool   `json:"stop_hook_active,omitzero"`
	LastReply       *string `json:"last_assistant_message,omitzero"`
	AgentTranscript string  `json:"agent_transcript_path,omitempty"`
	Trigger         string  `json:"trigger,omitempty"`
	Focus           *string `json:"custom_instructions,omitzero"`
	Summary         string  `json:"compact_summary,omitempty"`
	Notification    string  `json:"notification_type,omitempty"`
	Message         string  `json:"message,omitempty"`
}

// subject is what matchers look at, and is empty for an event that has no use for them.
func (in Input) subject() (name string, others []string) {
	switch {
	case in.Call != nil:
		return in.Call.Name, in.Call.otherNames
	case in.Event == claude.SubagentStart, in.Event == claude.SubagentStop:
		return in.AgentType, nil
	}
	return cmp.Or(in.Source, in.Reason, in.Trigger, in.Notification), nil
}

// ModeName is Claude Code's name for the nearest of its modes.
func ModeName(mode config.Mode) string {
	return map[config.Mode]string{config.ModePlan: "plan", config.ModeAsk: "default", config.ModeAuto: "auto", config.ModeYolo: "bypassPermissions"}[mode]
}

// Decision is what hooks say about going on. Of several, the greatest holds.
type Decision int

// The decisions.
const (
	Undecided Decision = iota
	Allow
	Ask
	Block
)

// Result is what the hooks of one moment have answered.
type Result struct {
	Decision Decision
	Reason   string         // for Ask and Block; it names the hook
	Context  string         // for the model
	Input    jsontext.Value // in place of the call's
	Output   *string        // in place of the call's
	Stop     string         // why the turn is to end, if so
}

// Add joins another hook's answer.
func (r *Result) Add(other Result) {
	switch {
	case other.Decision > r.Decision:
		r.Decision, r.Reason = other.Decision, other.Reason
	case other.Decision == r.Decision:
		r.Reason = paragraphs(r.Reason, other.Reason)
	}
	r.Context, r.Stop, r.Output = paragraphs(r.Context, other.Context), cmp.Or(r.Stop, other.Stop), cmp.Or(other.Output, r.Output)
	if other.Input != nil {
		r.Input = other.Input
	}
}

func paragraphs(first, second string) string {
	if first == "" || second == "" || first == second {
		return cmp.Or(first, second)
	}
	return first + "\n\n" + second
}

// reply is the JSON that a hook may print.
type reply struct {
	Continue                                    *bool
	StopReason, SystemMessage, Decision, Reason string
	HookSpecificOutput                          struct {
		AdditionalContext, PermissionDecision, PermissionDecisionReason string
		UpdatedInput, UpdatedToolOutput, UpdatedMCPToolOutput           jsontext.Value
		Decision                                                        struct {
			Behavior, Message string
			UpdatedInput      jsontext.Value
			Interrupt         bool
		}
	}
}

// read interprets how a hook ended. complaint is for the person.
func (e *entry) read(ended exit, to Listener) (result Result, complaint string) {
	if ended.code == 2 && e.unstartable(ended.stderr) {
		return result, "could not start, and decided nothing: " + plain.Line(ended.stderr, 300)
	}
	var printed reply
	isJSON := strings.HasPrefix(ended.stdout, "{")
	if isJSON && claude.Decode(jsontext.Value(ended.stdout), &printed) != nil {
		isJSON, complaint = false, "printed JSON that is not a hook's answer: "+plain.Line(ended.stdout, 200)
	}
	switch {
	case isJSON:
		result, complaint = e.fromJSON(printed)
		if printed.SystemMessage != "" {
			to.Note(printed.SystemMessage)
		}
	case ended.code == 0 && (e.Event == claude.SessionStart || e.Event == claude.UserPromptSubmit):
		result.Context, complaint = ended.stdout, ""
	case ended.code != 0 && ended.code != 2:
		complaint = strings.TrimSuffix(fmt.Sprintf("failed with exit status %d, and decided nothing: %s", ended.code, plain.Line(ended.stderr, 300)), ": ")
	}
	if ended.code == 2 && e.Event != claude.PermissionRequest {
		why := ended.stderr
		if !isJSON {
			why = cmp.Or(why, ended.stdout)
		}
		result.Decision, result.Reason = Block, cmp.Or(why, result.Reason)
	}
	if result.Decision >= Ask {
		result.Reason = "the " + e.name() + " says: " + cmp.Or(result.Reason, "(no reason given)")
	}
	return result, complaint
}

func (e *entry) fromJSON(printed reply) (result Result, complaint string) {
	specific := printed.HookSpecificOutput
	result.Context = strings.TrimSpace(specific.AdditionalContext)
	result.Reason = cmp.Or(specific.PermissionDecisionReason, specific.Decision.Message, printed.Reason, printed.SystemMessage)
	switch word := strings.ToLower(cmp.Or(specific.PermissionDecision, specific.Decision.Behavior, printed.Decision)); word {
	case "":
	case "allow", "approve":
		result.Decision = Allow
	case "ask", "defer":
		result.Decision = Ask
	case "deny", "block":
		result.Decision = Block
	default:
		complaint = fmt.Sprintf("gave the decision %q, which means nothing here", plain.Line(word, 40))
	}
	for _, input := range []jsontext.Value{specific.UpdatedInput, specific.Decision.UpdatedInput} {
		if input.Kind() == '{' {
			result.Input = input
		}
	}
	for _, output := range []jsontext.Value{specific.UpdatedMCPToolOutput, specific.UpdatedToolOutput} {
		if len(output) > 0 && output.Kind() != 'n' {
			result.Output = new(textOf(output))
		}
	}
	if printed.Continue != nil && !*printed.Continue || specific.Decision.Interrupt {
		result.Stop = "the " + e.name() + " stopped the turn: " + cmp.Or(printed.StopReason, result.Reason, "(no reason given)")
	}
	return result, complaint
}

// textOf finds the text in any of the shapes that tools respond with.
func textOf(response jsontext.Value) string {
	var text string
	var parts []jsontext.Value
	var object claude.Object
	switch {
	case claude.Decode(response, &text) == nil:
		return text
	case claude.Decode(response, &parts) == nil:
	case claude.Decode(response, &object) == nil:
		for _, key := range []string{"stdout", "stderr", "text", "file", "content", "result"} {
			if object[key] != nil {
				parts = append(parts, object[key])
			}
		}
	}
	if parts == nil {
		return string(response)
	}
	var lines []string
	for _, part := range parts {
		lines = append(lines, textOf(part))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

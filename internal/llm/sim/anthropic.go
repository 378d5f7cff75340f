package sim

import (
	"cmp"
	"slices"
	"strings"
)

// anthropic is the Messages wire.
type anthropic struct {
	*exchange
	request anthropicRequest
	model   claude
	version string
	betas   []string
}

type anthropicRequest struct {
	Model      string `json:"model"`
	Version    string `json:"anthropic_version"`
	MaxTokens  *int   `json:"max_tokens"`
	Tools      []raw  `json:"tools"`
	System     raw    `json:"system"`
	Messages   []raw  `json:"messages"`
	Stream     bool   `json:"stream"`
	ToolChoice struct {
		Type   string `json:"type"`
		Name   string `json:"name"`
		Serial bool   `json:"disable_parallel_tool_use"`
	} `json:"tool_choice"`
	Thinking struct {
		Type    string `json:"type"`
		Display string `json:"display"`
		Budget  int    `json:"budget_tokens"`
		Binding *struct {
			Mismatch string `json:"prefix_mismatch_behavior"`
		} `json:"block_binding"`
	} `json:"thinking"`
	Output struct {
		Effort string `json:"effort"`
		Format raw    `json:"format"`
	} `json:"output_config"`
	CacheControl *cacheControl `json:"cache_control"`
	Diagnostics  *struct {
		Previous string `json:"previous_message_id"`
	} `json:"diagnostics"`
	Speed         string   `json:"speed"`
	StopSequences []string `json:"stop_sequences"`
	Temperature   raw      `json:"temperature"`
	TopP          raw      `json:"top_p"`
	TopK          raw      `json:"top_k"`
	Metadata      raw      `json:"metadata"`
	ServiceTier   string   `json:"service_tier"`
	InferenceGeo  string   `json:"inference_geo"`
	Container     raw      `json:"container"`
}

const (
	effortBeta  = "mid-conversation-output-config-2026-07-01"
	clearBeta   = "mid-conversation-system-clear-at-2026-08-21"
	bindingBeta = "thinking-binding-controls-2026-08-01"
	updatesBeta = "thinking-display-updates-2026-08-18"
	efforts     = "low medium high xhigh max"
)

func (a *anthropic) parse() *problem {
	r, p := &a.request, a.prompt
	p.Wire, a.history = "anthropic", "messages"
	if bad := strict(a.body, r); bad != nil {
		return bad
	}
	if bad := a.placeInCloud(); bad != nil {
		return bad
	}
	a.model = claudeModel(r.Model)
	a.betas = strings.Fields(strings.ReplaceAll(strings.Join(a.r.Header.Values("Anthropic-Beta"), ","), ",", " "))
	slices.Sort(a.betas)
	automatic, badMarker := r.CacheControl.lifetime()
	if bad := cmp.Or(
		a.open(r.Model, a.model.window), badMarker, a.checkSettings(), a.checkThinkingSettings(),
		a.add("tools", r.Tools, anthropicTool),
		a.add("system", lone(r.System), func(v raw) ([]Block, *problem) { return anthropicContent(System, v) }),
		a.add("messages", r.Messages, anthropicMessage),
	); bad != nil {
		return bad
	}
	a.limit, a.ping, a.streams, a.diagnosed = *r.MaxTokens, *r.MaxTokens == 0, r.Stream, r.Diagnostics != nil
	a.policy = markerPolicy(a.model.minimum, true)

	p.set(toolLayer, "betas", strings.Join(a.betas, ","))
	p.set(toolLayer, "thinking", string(encode(object{"type": a.thinking(), "budget_tokens": r.Thinking.Budget})))
	p.set(toolLayer, "effort", a.effort())
	p.set(systemLayer, "speed", cmp.Or(r.Speed, "standard"))
	r.ToolChoice.Type = cmp.Or(r.ToolChoice.Type, "auto")
	p.set(messageLayer, "tool_choice", string(encode(r.ToolChoice)))
	p.set(messageLayer, "format", compact(r.Output.Format))
	dropStale := r.Thinking.Binding != nil && r.Thinking.Binding.Mismatch == "drop_block"
	return cmp.Or(a.checkOrder(), a.checkPairing(true), a.checkClaude(a.model, automatic, dropStale))
}

func (a *anthropic) thinking() string {
	return cmp.Or(a.request.Thinking.Type, strings.Fields(a.model.thinking)[0])
}

func (a *anthropic) effort() string { return cmp.Or(a.request.Output.Effort, a.model.effort) }

func (a *anthropic) checkSettings() *problem {
	r, version := &a.request, a.version
	forced := oneOf(r.ToolChoice.Type, "any tool")
	switch {
	case !oneOf(version, "2023-06-01 2026-10-21"):
		return invalid("header is required, and must be a valid version").at("anthropic-version")
	case version == "2026-10-21" && len(r.Temperature)+len(r.TopP)+len(r.TopK) > 0:
		return invalid("`temperature`, `top_p` and `top_k` are not supported in this API version")
	case r.Diagnostics != nil && !strings.HasPrefix(cmp.Or(r.Diagnostics.Previous, "msg_"), "msg_"):
		return invalid("must be the `id` from a prior /v1/messages response (starts with `msg_`)").at("diagnostics.previous_message_id")
	case r.MaxTokens == nil:
		return missing("max_tokens")
	case *r.MaxTokens < 0 || *r.MaxTokens > a.model.output:
		return invalid("%d is outside the 0 to %d output tokens allowed for {model}", *r.MaxTokens, a.model.output).at("max_tokens")
	case *r.MaxTokens == 0 && (r.Stream || forced || r.Thinking.Type == "enabled" || present(r.Output.Format)):
		return invalid("0 cannot be used with streaming, a thinking budget, an output format or a forced tool").at("max_tokens")
	case !oneOf(cmp.Or(r.ToolChoice.Type, "auto"), "auto none any tool"):
		return invalid("Input should be 'auto', 'none', 'any' or 'tool'").at("tool_choice.type")
	case forced && a.model.bound && !strings.Contains(r.Model, "haiku"):
		return invalid(`type "tool" and "any" are not supported for this model.`).at("tool_choice")
	case !oneOf(a.effort(), efforts):
		return invalid("Input should be one of: %s", efforts).at("output_config.effort")
	}
	return nil
}

func (a *anthropic) checkThinkingSettings() *problem {
	t, kind := a.request.Thinking, a.thinking()
	a.thinks = kind != "disabled"
	switch {
	case !oneOf(kind, a.model.thinking):
		return invalid("%q is not supported for this model", kind).at("thinking.type")
	case kind == "enabled" && (t.Budget < 1024 || a.request.MaxTokens != nil && t.Budget >= *a.request.MaxTokens):
		return invalid("Input should be at least 1024, and less than max_tokens").at("thinking.budget_tokens")
	case kind != "enabled" && t.Budget != 0:
		return broken(unknownField, "").at("thinking.budget_tokens")
	case t.Display != "" && oneOf(kind, "disabled between_tools"):
		return broken(unknownField, "").at("thinking.display")
	case !oneOf(cmp.Or(t.Display, "omitted"), "omitted summarized") && (t.Display != "updates" || !slices.Contains(a.betas, updatesBeta)):
		return invalid("Input should be 'summarized' or 'omitted'").at("thinking.display")
	case t.Binding != nil && (!slices.Contains(a.betas, bindingBeta) || !a.thinks):
		return broken(unknownField, "").at("thinking.block_binding")
	case oneOf(kind, "disabled between_tools") && oneOf(a.effort(), "xhigh max") && a.model.systemMessages:
		return invalid("%q needs adaptive thinking", a.effort()).at("output_config.effort")
	}
	return nil
}

// checkOrder checks what may follow what, and what needs a beta header or a newer model.
func (a *anthropic) checkOrder() *problem {
	blocks := a.prompt.Blocks
	lastUser := a.prompt.last(func(b *Block) bool { return b.Role == User })
	var previous *Block
	for i := range blocks {
		b := &blocks[i]
		if b.message < 0 {
			continue
		}
		var bad *problem
		switch {
		case b.beta != "" && !slices.Contains(a.betas, b.beta):
			bad = broken(unknownField, "")
		case b.Role == System && !a.model.systemMessages:
			bad = invalid(`Unexpected role "system": this model takes only the top-level system parameter`)
		case b.Kind == ChangeBlock && (!a.model.effortMessages || !a.thinks):
			bad = invalid("output_config in a message is not supported for this model, or while thinking is off")
		case b.Kind == ChangeBlock:
			continue // legal at any position
		case b.Role == System && (previous == nil || previous.Role == Assistant):
			bad = invalid("a system message must directly follow a user message")
		case b.Role == User && previous != nil && previous.Role == System:
			bad = invalid("a system message must be last or be followed by an assistant message")
		case b.Kind == ThinkingBlock && (i+1 == len(blocks) || blocks[i+1].Role != Assistant):
			bad = invalid("The final block in an assistant message cannot be `thinking`.")
		}
		if bad != nil {
			return bad.at(a.place(b))
		}
		b.Dropped, previous = b.beta == clearBeta && i < lastUser, b
	}
	if previous != nil && previous.Role == Assistant && !a.model.prefill {
		return invalid("This model does not support assistant message prefill. The conversation must end with a user message.")
	}
	return nil
}

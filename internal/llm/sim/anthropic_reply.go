package sim

import (
	"cmp"
	"strings"
)

func (*anthropic) wording() map[rule]problem {
	return map[rule]problem{
		unknownField: {message: "{path}: Extra inputs are not permitted"},
		unanswered: {message: "{path}: `tool_use` ids were found without `tool_result` blocks immediately after: {id}. " +
			"Each `tool_use` block must have a corresponding `tool_result` block in the next message."},
		strayResult: {message: "{path}: unexpected `tool_use_id` found in `tool_result` blocks: {id}"},
		repeatedID:  {message: "{path}: `tool_use` ids must be unique"},
		overflow:    {message: "prompt is too long: {tokens} tokens > {window} maximum"},
		badKey:      {message: "invalid x-api-key"},
		noQuota:     {code: "enforced_spend_limit_reached", message: "Your organization has reached its spend limit."},
		noModel:     {message: "model: {model}"},
		overloaded:  {status: 529, message: "Overloaded"},
	}
}

func (a *anthropic) errorBody(p *problem) object {
	kind := cmp.Or(map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
		404: "not_found_error", 409: "conflict_error", 413: "request_too_large", 429: "rate_limit_error",
		504: "timeout_error", 529: "overloaded_error",
	}[p.status], "api_error")
	e := object{"type": kind, "message": p.message}
	if p.details != nil {
		e["details"] = p.details
	} else if p.code != "" {
		e["details"] = object{"error_code": p.code}
	}
	return object{"type": "error", "error": e, "request_id": a.w.Header().Get("Request-Id")}
}

func (a *anthropic) streamError(p *problem) { a.event("error", a.errorBody(p)) }

func (a *anthropic) streamReply() {
	a.event("message_start", object{"message": a.message(1)})
	a.event("ping", object{})
	index := 0
	for i, b := range a.parts {
		for range a.repeats(b) {
			a.streamBlock(i, index)
			index++
		}
	}
	a.generated()
	end := object{"delta": a.stop(object{})}
	if a.departs(NoFinishReason) {
		end["delta"] = object{"stop_reason": nil}
	}
	if a.opts.Counts != NoUsage {
		end["usage"] = object{"output_tokens": a.usage.Output, "output_tokens_details": object{"thinking_tokens": a.thinkingTokens()}}
	}
	a.event("message_delta", end)
	a.event("message_stop", object{})
}

func (a *anthropic) streamBlock(part, index int) {
	b, deltaIndex := a.parts[part], index
	if a.departs(OneIndex) {
		index, deltaIndex = 0, 0
	}
	if a.departs(MovingIndexes) {
		deltaIndex += len(a.parts) * 2
	}
	delta := func(kind, field, text string) {
		a.event("content_block_delta", object{"index": deltaIndex, "delta": object{"type": kind, field: text}})
	}
	a.event("content_block_start", object{"index": index, "content_block": a.block(Block{Kind: b.Kind, ID: b.ID, Tool: b.Tool}, "")})
	if b.Kind == CallBlock {
		delta("input_json_delta", "partial_json", "")
	}
	for piece := range a.pieces(part) {
		switch {
		case b.Kind == TextBlock:
			delta("text_delta", "text", piece)
		case b.Kind == CallBlock:
			delta("input_json_delta", "partial_json", piece)
		case a.shown(b) != "":
			delta("thinking_delta", "thinking", piece)
		}
	}
	if b.Kind == ThinkingBlock {
		delta("signature_delta", "signature", a.sign(a.shown(b)))
	}
	a.event("content_block_stop", object{"index": index})
}

func (a *anthropic) wholeReply() object {
	content := make([]object, len(a.parts))
	for i, b := range a.parts {
		content[i] = a.block(b, a.sign(a.shown(b)))
	}
	m := a.stop(a.message(a.usage.Output))
	m["content"] = content
	return m
}

// shown is the text of thinking, which the 5.x models omit unless asked.
func (a *anthropic) shown(b Block) string {
	if display := a.request.Thinking.Display; display == "summarized" || display == "" && !strings.HasPrefix(a.model.thinking, "adaptive") {
		return b.Text
	}
	return ""
}

func (a *anthropic) block(b Block, signature string) object {
	switch b.Kind {
	case ThinkingBlock:
		return object{"type": "thinking", "thinking": a.shown(b), "signature": signature}
	case CallBlock:
		return object{"type": "tool_use", "id": "toolu" + strings.TrimPrefix(b.ID, "call"), "name": b.Tool, "input": arguments(b)}
	}
	return object{"type": "text", "text": b.Text}
}

// stop adds why the reply ended.
func (a *anthropic) stop(to object) object {
	cut := "max_tokens"
	if !a.ping && a.usage.input()+a.usage.Output == a.window {
		cut = "model_context_window_exceeded"
	}
	to["stop_reason"], to["stop_sequence"] = a.stopReason("end_turn", "tool_use", cut, "refusal"), nil
	if a.reply.Refusal {
		to["stop_details"] = object{"type": "refusal", "category": "general_harms", "explanation": "The request was declined."}
	}
	return to
}

func (a *anthropic) message(output int) object {
	m := object{"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": a.prompt.Model, "content": []object{}, "stop_reason": nil}
	switch u := a.usage; a.opts.Counts {
	case NoUsage:
	case NoCacheCounts:
		m["usage"] = object{"input_tokens": u.input(), "output_tokens": output}
	default:
		m["usage"] = object{
			"input_tokens": u.Miss, "output_tokens": output, "cache_read_input_tokens": u.Read,
			"cache_creation_input_tokens": u.Write, "cache_creation": u.byLifetime(),
		}
	}
	if d := a.request.Diagnostics; d != nil {
		m["diagnostics"] = nil
		if d.Previous != "" {
			a.diagnose(m, d.Previous)
		}
	}
	return m
}

func (u Usage) byLifetime() object {
	return object{"ephemeral_5m_input_tokens": u.Write - u.WriteLong, "ephemeral_1h_input_tokens": u.WriteLong}
}

func (a *anthropic) diagnose(message object, previous string) {
	reason := object{"type": "unavailable"}
	switch change, lost := a.compare(previous); change {
	case noChange:
		return
	case notFound:
		reason["type"] = "previous_message_not_found"
	case "model", "speed":
		reason = object{"type": "model_changed", "cache_missed_input_tokens": lost}
	case toolsChanged, systemChanged, messagesChanged:
		reason = object{"type": change + "_changed", "cache_missed_input_tokens": lost}
	}
	message["diagnostics"] = object{"cache_miss_reason": reason}
}

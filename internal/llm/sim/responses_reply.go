package sim

import (
	"fmt"
	"maps"
)

func (*responses) wording() map[rule]problem {
	return map[rule]problem{
		unknownField: {code: "unknown_parameter"},
		unanswered:   {message: "No tool output found for function call {id}."},
		strayResult:  {message: "No tool call found for function call output with call_id {id}."},
		repeatedID:   {message: "Duplicate item found with id {id}."},
		overflow: {code: "context_length_exceeded", message: "Your input exceeds the context window of this model. " +
			"Please adjust your input and try again."},
		badKey:     {code: "invalid_api_key"},
		noQuota:    {code: "credit_balance_exhausted"},
		noModel:    {code: "model_not_found"},
		rateLimit:  {code: "rate_limit_exceeded"},
		overloaded: {code: "server_is_overloaded"},
	}
}

func (*responses) errorBody(p *problem) object { return object{"error": openAIError(p)} }

func (o *responses) streamError(p *problem) {
	failed := o.response("failed")
	failed["error"] = object{"code": "server_error", "message": p.message}
	o.emit("failed", object{"response": failed})
}

// emit numbers and sends an event made of the given fields.
func (o *responses) emit(name string, fields ...object) {
	event := object{"sequence_number": o.sequence}
	for _, f := range fields {
		maps.Copy(event, f)
	}
	o.sequence++
	o.event("response."+name, event)
}

func (o *responses) streamReply() {
	o.emit("created", object{"response": o.response("in_progress")})
	o.emit("in_progress", object{"response": o.response("in_progress")})
	for i, b := range o.parts {
		o.emit("output_item.added", object{"output_index": i, "item": o.item(i, false)})
		at := object{"output_index": i, "item_id": o.itemID(i)}
		frame, deltas, field := "", "function_call_arguments", "arguments"
		switch {
		case b.Kind == TextBlock:
			frame, deltas, field, at["content_index"] = "content_part", o.textType(), "text", 0
			if o.reply.Refusal {
				field = "refusal"
			}
		case b.Kind == ThinkingBlock && o.request.Reasoning.Summary == "":
			deltas = ""
		case b.Kind == ThinkingBlock:
			frame, deltas, field, at["summary_index"] = "reasoning_summary_part", "reasoning_summary_text", "text", 0
		}
		if frame != "" {
			o.emit(frame+".added", at, object{"part": o.part(Block{Kind: b.Kind})})
		}
		for piece := range o.pieces(i) {
			if deltas != "" {
				o.emit(deltas+".delta", at, object{"delta": piece})
			}
		}
		if deltas != "" {
			o.emit(deltas+".done", at, object{field: b.Text})
		}
		if frame != "" {
			o.emit(frame+".done", at, object{"part": o.part(b)})
		}
		for range o.repeats(b) {
			o.emit("output_item.done", object{"output_index": i, "item": o.item(i, true)})
		}
	}
	o.generated()
	o.emit(o.status(), object{"response": o.wholeReply()})
}

func (o *responses) status() string {
	if o.ping {
		return "completed"
	}
	return o.stopReason("completed", "completed", "incomplete", "incomplete")
}

func (o *responses) response(status string) object {
	return object{
		"id": "resp_" + o.id, "object": "response", "created_at": o.start.Unix(), "model": o.prompt.Model,
		"status": status, "output": []object{}, "usage": nil, "error": nil,
	}
}

func (o *responses) wholeReply() object {
	r := o.response(o.status())
	output := make([]object, len(o.parts))
	for i := range o.parts {
		output[i] = o.item(i, true)
	}
	r["output"] = output
	if o.status() == "incomplete" {
		r["incomplete_details"] = object{"reason": o.stopReason("", "", "max_output_tokens", "content_filter")}
	}
	if u := o.usage; o.opts.Counts != NoUsage {
		usage := object{
			"input_tokens": u.input(), "output_tokens": u.Output, "total_tokens": u.input() + u.Output,
			"output_tokens_details": object{"reasoning_tokens": o.thinkingTokens()},
		}
		details := object{"cached_tokens": u.Read}
		if o.version >= 5.6 {
			details["cache_write_tokens"] = u.Write
			details["cache_write_tokens_details"] = object{"ttl_30m_tokens": u.Write - u.WriteLong, "ttl_12h_tokens": u.WriteLong}
		}
		r["usage"] = usage
		if o.opts.Counts != NoCacheCounts {
			usage["input_tokens_details"] = details
		}
	}
	if id := o.request.Cache.Comparison; id != "" {
		r["prompt_cache_diagnostics"] = o.diagnose(id)
	}
	return r
}

func (o *responses) diagnose(id string) object {
	change, lost := o.compare(id)
	switch change {
	case noChange:
		return object{"type": "cache_hit"}
	case notFound:
		return object{"type": "comparison_response_not_found"}
	case "parallel_tool_calls":
		return object{"type": "unavailable"}
	case systemChanged, messagesChanged:
		change = "input"
	}
	return object{"type": "cache_miss", "reason": change + "_changed", "cache_missed_tokens": lost}
}

func (o *responses) itemID(i int) string {
	prefix, link := "msg_", "_"
	switch o.parts[i].Kind {
	case ThinkingBlock:
		return "rs_" + o.id
	case CallBlock:
		prefix = "fc_"
	}
	if o.parts[0].Kind == ThinkingBlock {
		link = reasoned
	}
	return fmt.Sprint(prefix, o.id, link, i)
}

// item gives an output item as it is added, or as it is done.
func (o *responses) item(i int, done bool) object {
	b, status, parts := o.parts[i], "completed", []object{o.part(o.parts[i])}
	if !done {
		b.Text, status, parts = "", "in_progress", nil
	} else if o.isCut(i) {
		status = "incomplete"
	}
	switch id := o.itemID(i); b.Kind {
	case CallBlock:
		return object{"type": "function_call", "id": id, "status": status, "call_id": b.ID, "name": b.Tool, "arguments": b.Text}
	case TextBlock:
		phase := "final_answer"
		if len(o.reply.Calls) > 0 {
			phase = "commentary"
		}
		return object{"type": "message", "id": id, "status": status, "role": "assistant", "phase": phase, "content": parts}
	default:
		encrypted := o.sign("")
		if !done {
			encrypted = encrypted[:len(encrypted)/2] // only the finished item can be replayed
		}
		if o.request.Reasoning.Summary == "" {
			parts = nil
		}
		return object{"type": "reasoning", "id": id, "summary": parts, "encrypted_content": encrypted}
	}
}

func (o *responses) textType() string {
	if o.reply.Refusal {
		return "refusal"
	}
	return "output_text"
}

func (o *responses) part(b Block) object {
	switch {
	case b.Kind == ThinkingBlock:
		return object{"type": "summary_text", "text": b.Text}
	case o.reply.Refusal:
		return object{"type": "refusal", "refusal": b.Text}
	}
	return object{"type": "output_text", "text": b.Text, "annotations": []object{}}
}

package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (c *chat) wording() map[rule]problem {
	switch c.dialect {
	case "deepseek":
		return map[rule]problem{
			overflow: {message: "This model's maximum context length is {window} tokens. However, you requested {total} " +
				"tokens ({tokens} in the messages, {output} in the completion). Please reduce the length of the messages or completion."},
			badKey:  {message: "Authentication Fails, Your api key is invalid"},
			noQuota: {status: 402, message: "Insufficient Balance"},
		}
	case "openrouter":
		return map[rule]problem{
			overflow: {message: "This endpoint's maximum context length is {window} tokens. However, you requested about " +
				"{total} tokens ({tokens} of text input, {output} in the output)."},
			noQuota:    {status: 402, message: "Insufficient credits."},
			overloaded: {status: 502},
		}
	}
	noCredit, throttle := problem{code: "insufficient_quota"}, problem{}
	if c.dialect == "qwen" {
		noCredit = problem{status: 400, code: "Arrearage", message: "Access denied, please make sure your account is in good standing."}
		throttle = problem{code: "insufficient_quota", message: "You exceeded your current quota, please check your plan and billing details."}
	}
	return map[rule]problem{
		noQuota:   noCredit,
		rateLimit: throttle,
		overflow: {message: cmp.Or(map[string]string{
			"qwen":     "Range of input length should be [1, {window}]",
			"litellm":  "litellm.ContextWindowExceededError: prompt is too long: {tokens} tokens > {window} maximum",
			"mistral":  "Prompt contains {tokens} tokens and 0 draft tokens, too large for model with {window} maximum context length",
			"ollama":   "the prompt is longer than the context length currently available to the model",
			"llamacpp": "request ({tokens} tokens) exceeds the available context size ({window} tokens), try increasing it",
		}[c.dialect], "This model's maximum context length is {window} tokens. However, your messages resulted in {tokens} tokens.")},
	}
}

func (c *chat) errorBody(p *problem) object {
	e := openAIError(p)
	switch c.dialect {
	case "openrouter":
		e = object{"code": p.status, "message": p.message, "metadata": object{}}
	case "llamacpp":
		e["code"] = p.status
		if p.rule == overflow {
			e["type"], e["n_prompt_tokens"], e["n_ctx"] = "exceed_context_size_error", c.prompt.Tokens(), c.window
		}
	}
	return object{"error": e}
}

func openAIError(p *problem) object {
	kind := "invalid_request_error"
	switch {
	case p.rule == noQuota:
		kind = "insufficient_quota"
	case p.rule == rateLimit:
		kind = "rate_limit_error"
	case p.status >= 500:
		kind = "server_error"
	}
	return object{"message": p.message, "type": kind, "param": orNull(p.path), "code": orNull(p.code)}
}

func (c *chat) streamError(p *problem) {
	body := c.errorBody(p)
	if c.dialect == "openrouter" {
		body["choices"] = []object{{"index": 0, "delta": object{"content": ""}, "finish_reason": "error"}}
	}
	c.data(body)
}

func (c *chat) streamReply() {
	delta := func(d object) { c.data(c.envelope("delta", d, "")) }
	first := object{"role": "assistant", "content": ""}
	switch c.dialect {
	case "deepseek":
		c.send(": keep-alive\n\n")
		if c.thinks {
			first["content"], first["reasoning_content"] = nil, ""
		}
	case "openrouter":
		c.send(": OPENROUTER PROCESSING\n\n")
	}
	delta(first)
	calls := 0
	for i, b := range c.parts {
		switch {
		case b.Kind == CallBlock:
			for range c.repeats(b) {
				c.streamCall(i, calls)
				calls++
			}
		case b.Kind == ThinkingBlock && c.departs(ThinkingInTags):
			for _, piece := range slices.Concat([]string{"<th", "ink>"}, slices.Collect(c.pieces(i)), []string{"</", "think", ">\n", "\n"}) {
				delta(c.content(piece))
			}
		case b.Kind == ThinkingBlock:
			for piece := range c.pieces(i) {
				delta(c.reasoning(object{}, piece, ""))
			}
			if c.signs() {
				delta(c.reasoning(object{}, "", c.sign(b.Text)))
			}
		default:
			for piece := range c.pieces(i) {
				delta(c.content(piece))
			}
		}
	}
	c.generated()
	last := c.envelope("delta", object{}, c.finishReason())
	if c.departs(NoFinishReason) {
		last = c.envelope("delta", object{}, "")
	}
	if options := c.request.StreamOptions; options != nil && options.Usage || oneOf(c.dialect, "openrouter mistral") {
		if c.dialect != "deepseek" { // whose usage rides on the finish chunk
			c.data(last)
			last["choices"] = []object{}
		}
		c.addUsage(last)
	}
	c.data(last)
	c.send("data: [DONE]\n\n")
}

func (c *chat) content(text string) object {
	if c.departs(ContentInParts) {
		return object{"content": []object{{"type": "text", "text": text}}}
	}
	return object{"content": text}
}

func (c *chat) streamCall(part, index int) {
	b := c.parts[part]
	if c.departs(OneIndex) {
		index = 0
	}
	send := func(fragment object) { c.data(c.envelope("delta", object{"tool_calls": []object{fragment}}, "")) }
	send(chatCall(index, b, ""))
	for piece := range c.pieces(part) {
		if c.departs(MovingIndexes) {
			index += len(c.parts) * 2
		}
		fragment := object{"index": index, "function": object{"arguments": piece}}
		if c.departs(RepeatedNames) {
			fragment = chatCall(index, b, piece)
		}
		if c.departs(MovingIDs) {
			fragment["id"] = fmt.Sprint(b.ID, "_", hash(piece)%1000)
		}
		send(fragment)
	}
}

// signs says whether thinking comes with a signature, which has to be sent back.
func (c *chat) signs() bool { return oneOf(c.dialect, "openrouter litellm") }

func (c *chat) wholeReply() object {
	message := object{"role": "assistant", "content": ""}
	var calls []object
	for _, b := range c.parts {
		switch b.Kind {
		case ThinkingBlock:
			c.reasoning(message, b.Text, c.sign(b.Text))
		case TextBlock:
			if thought, ok := message["content"].([]object); ok {
				message["content"] = append(thought, object{"type": "text", "text": b.Text})
			} else {
				message["content"] = b.Text
			}
		default:
			calls = append(calls, chatCall(len(calls), b, b.Text))
			message["tool_calls"] = calls
		}
	}
	body := c.envelope("message", message, c.finishReason())
	body["object"] = "chat.completion"
	c.addUsage(body)
	return body
}

func (c *chat) finishReason() string {
	return c.stopReason("stop", "tool_calls", "length", "content_filter")
}

func (c *chat) envelope(field string, content object, finish string) object {
	o := object{
		"id": "chatcmpl-" + c.id, "object": "chat.completion.chunk", "created": c.start.Unix(), "model": c.prompt.Model,
		"choices": []object{{"index": 0, field: content, "finish_reason": orNull(finish)}},
	}
	if c.dialect == "openrouter" {
		o["provider"] = "Sim"
	}
	return o
}

func chatCall(index int, b Block, args string) object {
	return object{"index": index, "id": b.ID, "type": "function", "function": object{"name": b.Tool, "arguments": args}}
}

// reasoning adds thinking to a delta or message, in the dialect's field.
func (c *chat) reasoning(to object, text, signature string) object {
	if c.dialect == "mistral" {
		to["content"] = []object{{"type": "thinking", "thinking": []object{{"type": "text", "text": text}}}}
		return to
	}
	to[cmp.Or(map[string]string{"ollama": "reasoning", "openrouter": "reasoning"}[c.dialect], "reasoning_content")] = text
	if c.dialect == "openrouter" {
		detail := object{"type": "reasoning.text", "text": text, "format": "unknown", "index": 0}
		if signature != "" {
			detail["signature"] = signature
		}
		to["reasoning_details"] = []object{detail}
	}
	if c.dialect == "litellm" {
		block := object{"type": "thinking", "thinking": text, "signature": signature}
		to["thinking_blocks"] = []object{block}
	}
	return to
}

func (c *chat) addUsage(to object) {
	if c.opts.Counts == NoUsage {
		return
	}
	u := c.usage
	usage := object{
		"prompt_tokens": u.input(), "completion_tokens": u.Output, "total_tokens": u.input() + u.Output,
		"completion_tokens_details": object{"reasoning_tokens": c.thinkingTokens()},
	}
	if c.dialect == "xai" { // which counts reasoning apart
		usage["completion_tokens"] = u.Output - c.thinkingTokens()
	}
	to["usage"] = usage
	if c.opts.Counts == NoCacheCounts {
		return
	}
	details := object{"cached_tokens": u.Read}
	usage["prompt_tokens_details"] = details
	switch c.dialect {
	case "deepseek":
		usage["prompt_cache_hit_tokens"], usage["prompt_cache_miss_tokens"] = u.Read, u.Miss
	case "qwen":
		details["cache_creation_input_tokens"], details["cache_creation"] = u.Write, u.byLifetime()
		if strings.HasPrefix(c.prompt.Model, "qwen4") {
			details["cache_write_tokens"] = u.Write
		}
	case "openrouter":
		details["cache_write_tokens"], usage["cost"] = u.Write, u.cost(c.prompt.Model, c.start)
	case "litellm":
		details["cache_creation_tokens"], details["cache_creation_token_details"] = u.Write, u.byLifetime()
		usage["cache_creation_input_tokens"], usage["cache_read_input_tokens"] = u.Write, u.Read
	case "moonshot", "together":
		usage["cached_tokens"] = u.Read
		delete(usage, "prompt_tokens_details")
	case "llamacpp":
		to["timings"] = object{"cache_n": u.Read, "prompt_n": u.Miss, "predicted_n": u.Output}
	}
}

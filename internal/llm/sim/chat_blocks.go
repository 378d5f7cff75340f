package sim

import (
	"cmp"
	"fmt"
)

func chatTool(v raw) ([]Block, *problem) {
	var tool struct {
		Type     string `json:"type"`
		Function raw    `json:"function"`
	}
	var function struct {
		Name string `json:"name"`
	}
	if decode(v, &tool) != nil || tool.Type != "function" || decode(tool.Function, &function) != nil {
		return nil, missing("function")
	}
	if !isName(function.Name, "_-", 128) {
		return nil, invalid("String should match pattern '^[a-zA-Z0-9_-]+$'").at("function.name")
	}
	return []Block{{Role: System, Kind: ToolBlock, Tool: function.Name, Text: compact(tool.Function)}}, nil
}

type chatMessage struct {
	Role             string        `json:"role"`
	Content          raw           `json:"content"`
	CallID           string        `json:"tool_call_id"`
	ReasoningContent *string       `json:"reasoning_content"`
	Reasoning        string        `json:"reasoning"`
	CacheControl     *cacheControl `json:"cache_control"`
	Blocks           []struct {
		Thinking  string `json:"thinking"`
		Signature string `json:"signature"`
	} `json:"thinking_blocks"`
	Details []struct {
		Text      string `json:"text"`
		Signature string `json:"signature"`
	} `json:"reasoning_details"`
	Calls []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

func (c *chat) message(v raw) ([]Block, *problem) {
	var m chatMessage
	if bad := decode(v, &m); bad != nil {
		return nil, bad
	}
	blocks, bad := eachPart(m.Content, "text", c.part)
	role := Role(m.Role)
	switch {
	case bad != nil:
		return nil, bad.at("content")
	case role == Assistant:
		if blocks, bad = c.assistant(&m, blocks); bad != nil {
			return nil, bad
		}
	case len(blocks) == 0:
		return nil, missing("content")
	case role == "tool":
		result := Block{Kind: ResultBlock, ID: m.CallID}
		result.absorb(blocks)
		if c.dialect == "litellm" { // which takes a result's marker from the message, where the others take it from a part
			result.Marker, _ = m.CacheControl.lifetime()
		}
		role, blocks = User, []Block{result}
	case role == "developer" && !oneOf(c.dialect, "deepseek qwen"):
		role = System
	case role != System && role != User:
		return nil, invalid("unknown variant `%s`, expected one of `system`, `user`, `assistant`, `tool`", role).at("role")
	}
	for i := range blocks {
		blocks[i].Role = role
	}
	return blocks, nil
}

// assistant gives a reply's blocks as compose made them, so that a cached output matches its replay.
func (c *chat) assistant(m *chatMessage, content []Block) (blocks []Block, bad *problem) {
	switch {
	case m.Calls != nil && len(m.Calls) == 0:
		return nil, invalid("empty array. Expected an array with minimum length 1").at("tool_calls")
	case len(content) == 0 && m.Calls == nil:
		return nil, invalid("Invalid assistant message: content or tool_calls must be set")
	case c.dialect == "openrouter":
		for _, d := range m.Details {
			blocks = append(blocks, Block{Kind: ThinkingBlock, Text: d.Text, signature: d.Signature})
		}
	case c.dialect == "litellm":
		for _, b := range m.Blocks {
			blocks = append(blocks, Block{Kind: ThinkingBlock, Text: b.Thinking, signature: b.Signature})
		}
	case c.dialect == "ollama":
		m.ReasoningContent = &m.Reasoning
		fallthrough
	default:
		if m.ReasoningContent != nil && *m.ReasoningContent != "" {
			blocks = append(blocks, Block{Kind: ThinkingBlock, Text: *m.ReasoningContent})
		}
	}
	for _, b := range content {
		if b.Text != "" {
			blocks = append(blocks, b)
		}
	}
	for i, call := range m.Calls {
		if call.ID == "" || call.Type != "function" || call.Function.Name == "" {
			return nil, invalid("a call needs an id, the type 'function' and a name").at(fmt.Sprint("tool_calls.", i))
		}
		blocks = append(blocks, Block{Kind: CallBlock, ID: call.ID, Tool: call.Function.Name, Text: call.Function.Arguments})
	}
	if len(blocks) == 0 {
		blocks = []Block{{Kind: TextBlock}}
	}
	blocks[0].unreasoned = m.ReasoningContent == nil
	return blocks, nil
}

func (c *chat) part(v raw) (b Block, bad *problem) {
	var part struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Image struct {
			URL string `json:"url"`
		} `json:"image_url"`
		Thinking []struct {
			Text string `json:"text"`
		} `json:"thinking"`
		CacheControl *cacheControl `json:"cache_control"`
		Breakpoint   raw           `json:"prompt_cache_breakpoint"`
	}
	bad = decode(v, &part)
	switch {
	case bad != nil:
	case part.Type == "text":
		b = Block{Kind: TextBlock, Text: part.Text}
	case part.Type == "thinking" && c.dialect == "mistral":
		b.Kind = ThinkingBlock
		for _, piece := range part.Thinking {
			b.Text += piece.Text
		}
	case part.Type == "image_url":
		b, bad = imageAtURL(part.Image.URL)
	default:
		bad = invalid("unknown variant `%s`, expected `text` or `image_url`", part.Type).at("type")
	}
	marker, badMarker := part.CacheControl.lifetime()
	b.Marker = marker
	if present(part.Breakpoint) {
		b.Marker = "5m" // converted, but without its lifetime
	}
	return b, cmp.Or(bad, badMarker)
}

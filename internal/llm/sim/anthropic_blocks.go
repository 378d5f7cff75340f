package sim

import (
	"cmp"
	"strings"
)

func anthropicTool(v raw) ([]Block, *problem) {
	var tool struct {
		Type         string        `json:"type,omitempty"`
		Name         string        `json:"name"`
		Description  string        `json:"description"`
		Schema       raw           `json:"input_schema"`
		Strict       bool          `json:"strict,omitzero"`
		Eager        bool          `json:"eager_input_streaming,omitzero"`
		Deferred     bool          `json:"defer_loading,omitzero"`
		CacheControl *cacheControl `json:"cache_control,omitzero"`
	}
	switch bad := strict(v, &tool); {
	case bad != nil:
		return nil, bad
	case !isName(tool.Name, "_-", 128):
		return nil, invalid("String should match pattern '^[a-zA-Z0-9_-]{1,128}$'").at("name")
	case tool.Schema.Kind() != '{':
		return nil, missing("input_schema")
	case tool.Deferred:
		return nil, nil // outside the prefix
	}
	marker, bad := tool.CacheControl.lifetime()
	tool.CacheControl = nil
	return []Block{{Role: System, Kind: ToolBlock, Tool: tool.Name, Text: string(encode(tool)), Marker: marker}}, bad
}

func anthropicMessage(v raw) ([]Block, *problem) {
	var m struct {
		Role    Role   `json:"role"`
		Content raw    `json:"content"`
		ClearAt string `json:"clear_at"`
		Output  *struct {
			Effort string `json:"effort"`
		} `json:"output_config"`
	}
	switch bad := strict(v, &m); {
	case bad != nil:
		return nil, bad
	case !oneOf(string(m.Role), "user assistant system"):
		return nil, invalid("Input should be 'user', 'assistant' or 'system'").at("role")
	case !present(m.Content):
		return nil, missing("content")
	case m.Role != System && (m.Output != nil || m.ClearAt != ""):
		return nil, broken(unknownField, "")
	case m.Output != nil && !oneOf(m.Output.Effort, efforts):
		return nil, invalid("Input should be one of: %s", efforts).at("output_config.effort")
	}
	blocks, bad := anthropicContent(m.Role, m.Content)
	if bad != nil {
		return nil, bad.at("content")
	}
	for i := range blocks {
		if m.ClearAt != "" {
			blocks[i].beta = clearBeta
			if blocks[i].Marker != "" {
				return nil, invalid("cache_control cannot be set on a message with clear_at")
			}
		}
	}
	if m.Output != nil {
		blocks = append(blocks, Block{Role: System, Kind: ChangeBlock, Text: string(encode(m.Output)), beta: effortBeta})
	}
	if len(blocks) == 0 {
		return nil, invalid("all messages must have non-empty content")
	}
	return blocks, nil
}

func anthropicContent(role Role, content raw) ([]Block, *problem) {
	shapes := map[string]string{"text": "text! cache_control"}
	switch role {
	case User:
		shapes["image"] = "source! cache_control"
		shapes["tool_result"] = "tool_use_id! content is_error cache_control"
	case Assistant:
		shapes["text"] += " citations"
		shapes["tool_use"] = "id! name! input! caller cache_control"
		shapes["thinking"] = "thinking! signature!"
		shapes["redacted_thinking"] = "data!"
	}
	return eachPart(content, "text", func(v raw) (Block, *problem) {
		b, bad := anthropicBlock(v, shapes)
		b.Role = role
		return b, bad
	})
}

func anthropicBlock(v raw, shapes map[string]string) (b Block, bad *problem) {
	var c struct {
		Type      string `json:"type"`
		Text      string `json:"text"`
		Citations raw    `json:"citations"`
		Thinking  string `json:"thinking"`
		Signature string `json:"signature"`
		Data      string `json:"data"`
		ID        string `json:"id"`
		Name      string `json:"name"`
		Input     raw    `json:"input"`
		Caller    raw    `json:"caller"`
		CallID    string `json:"tool_use_id"`
		Content   raw    `json:"content"`
		IsError   bool   `json:"is_error"`
		Source    struct {
			Type      string `json:"type"`
			MediaType string `json:"media_type"`
			Data      string `json:"data"`
		} `json:"source"`
		CacheControl *cacheControl `json:"cache_control"`
	}
	if bad := variant(v, &c, shapes); bad != nil {
		return b, bad
	}
	switch c.Type {
	case "text":
		b = Block{Kind: TextBlock, Text: c.Text}
		bad = checkText(c.Text, c.CacheControl != nil)
	case "image":
		b, bad = imageBlock(c.Source.MediaType, c.Source.Data)
	case "tool_use":
		b = Block{Kind: CallBlock, ID: c.ID, Tool: c.Name, Text: compact(c.Input)}
		if !isName(c.ID, "_-", len(c.ID)) {
			bad = invalid("String should match pattern '^[a-zA-Z0-9_-]+$'").at("id")
		} else if c.Input.Kind() != '{' {
			bad = invalid("Input should be a valid dictionary").at("input")
		}
	case "tool_result":
		b = Block{Kind: ResultBlock, ID: c.CallID, IsError: c.IsError}
		bad = b.absorbAnthropic(c.Content).at("content")
	default:
		b = Block{Kind: ThinkingBlock, Text: c.Thinking, signature: c.Signature + c.Data}
	}
	marker, badMarker := c.CacheControl.lifetime()
	b.Marker = marker
	return b, cmp.Or(bad, badMarker)
}

func (b *Block) absorbAnthropic(content raw) *problem {
	if content.Kind() == '"' {
		_ = decode(content, &b.Text) // unlike a text block, a plain string may be blank
	} else {
		parts, bad := eachPart(content, "text", func(v raw) (Block, *problem) {
			return anthropicBlock(v, map[string]string{"text": "text!", "image": "source!"})
		})
		b.absorb(parts)
		if bad != nil {
			return bad
		}
	}
	if b.IsError && b.Text == "" && b.Images == nil {
		return invalid("content cannot be empty if `is_error` is true")
	}
	return nil
}

func checkText(text string, marked bool) *problem {
	switch {
	case text == "" && marked:
		return invalid("cache_control cannot be set for empty text blocks")
	case text == "":
		return invalid("text content blocks must be non-empty")
	case strings.TrimSpace(text) == "":
		return invalid("text content blocks must contain non-whitespace text")
	}
	return nil
}

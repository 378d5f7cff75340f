package sim

import (
	"cmp"
	"slices"
	"strings"
)

func responsesTool(v raw) ([]Block, *problem) {
	var tool struct {
		Type        string `json:"type"`
		Name        string `json:"name"`
		Description string `json:"description"`
		Parameters  raw    `json:"parameters"`
		Strict      bool   `json:"strict"`
	}
	switch bad := variant(v, &tool, map[string]string{"function": "name! description parameters strict"}); {
	case bad != nil:
		return nil, bad
	case !isName(tool.Name, "_-", 64):
		return nil, invalid("String should match pattern '^[a-zA-Z0-9_-]+$'").at("name")
	case tool.Strict && !closed(tool.Parameters):
		return nil, invalid("Invalid schema for function '%s': with strict, every object must list all its "+
			"properties as required and set 'additionalProperties' to false.", tool.Name).at("parameters")
	}
	return []Block{{Role: System, Kind: ToolBlock, Tool: tool.Name, Text: compact(v)}}, nil
}

// closed reports whether a schema is fit for strict mode.
func closed(v raw) bool {
	var schema struct {
		Type       raw            `json:"type"`
		Properties map[string]raw `json:"properties"`
		Required   []string       `json:"required"`
		Additional raw            `json:"additionalProperties"`
		Items      raw            `json:"items"`
		AnyOf      []raw          `json:"anyOf"`
	}
	if decode(v, &schema) != nil || strings.Contains(string(schema.Type), `"object"`) && schema.Additional.Kind() != 'f' {
		return false
	}
	for name, property := range schema.Properties {
		if !slices.Contains(schema.Required, name) || !closed(property) {
			return false
		}
	}
	return !slices.ContainsFunc(append(lone(schema.Items), schema.AnyOf...), func(v raw) bool { return !closed(v) })
}

func responsesItem(v raw) ([]Block, *problem) {
	var item struct {
		Type      string `json:"type"`
		ID        string `json:"id"`
		Status    string `json:"status"`
		Role      Role   `json:"role"`
		Phase     string `json:"phase"`
		Content   raw    `json:"content"`
		Summary   []raw  `json:"summary"`
		Encrypted string `json:"encrypted_content"`
		CallID    string `json:"call_id"`
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
		Output    raw    `json:"output"`
		Tools     []raw  `json:"tools"`
		Reasoning raw    `json:"reasoning"`
	}
	const message = "role! content! id status phase"
	switch bad := variant(v, &item, map[string]string{
		"": message, "message": message,
		"reasoning":            "summary! id encrypted_content content status",
		"function_call":        "call_id! name! arguments! id status",
		"function_call_output": "call_id! output! id status",
		"additional_tools":     "role! tools!",
		"configuration_update": "reasoning!",
	}); {
	case bad != nil:
		return nil, bad
	case len(item.ID) > 64 || len(item.CallID) > 64:
		return nil, invalid("Invalid '{path}': string too long. Expected an id with maximum length 64.")
	}
	b := Block{Role: Assistant, item: item.ID}
	switch item.Type {
	case "reasoning":
		b.Kind, b.signature = ThinkingBlock, item.Encrypted
		summary, bad := responsesParts(encode(item.Summary), "summary_text")
		b.absorb(summary)
		return []Block{b}, bad.at("summary")
	case "function_call":
		if item.ID != "" && !strings.HasPrefix(item.ID, "fc") {
			return nil, invalid("Invalid '{path}': '%s'. Expected an ID that begins with 'fc'.", item.ID).at("id")
		}
		b.Kind, b.ID, b.Tool, b.Text = CallBlock, item.CallID, item.Name, item.Arguments
		return []Block{b}, nil
	case "function_call_output":
		b.Role, b.Kind, b.ID = User, ResultBlock, item.CallID
		output, bad := responsesParts(item.Output, "input_text")
		b.absorb(output)
		return []Block{b}, bad.at("output")
	case "additional_tools", "configuration_update":
		return []Block{{Role: System, Kind: ChangeBlock, Text: compact(v), note: item.Type}}, nil
	}
	textType := "input_text"
	switch item.Role {
	case Assistant:
		textType = "output_text"
	case "developer":
		item.Role = System
	case User, System:
	default:
		return nil, unsupported("role", string(item.Role))
	}
	blocks, bad := responsesParts(item.Content, textType)
	for i := range blocks {
		blocks[i].Role, blocks[i].item, blocks[i].note = item.Role, item.ID, item.Phase
	}
	return blocks, bad.at("content")
}

func responsesParts(content raw, textType string) ([]Block, *problem) {
	shapes := map[string]map[string]string{
		"input_text":   {"input_text": "text! prompt_cache_breakpoint", "input_image": "image_url! detail prompt_cache_breakpoint"},
		"output_text":  {"output_text": "text! annotations logprobs", "refusal": "refusal!"},
		"summary_text": {"summary_text": "text!"},
	}[textType]
	return eachPart(content, textType, func(v raw) (b Block, bad *problem) {
		var part struct {
			Type        string `json:"type"`
			Text        string `json:"text"`
			Refusal     string `json:"refusal"`
			Annotations raw    `json:"annotations"`
			Logprobs    raw    `json:"logprobs"`
			Image       string `json:"image_url"`
			Detail      string `json:"detail"`
			Breakpoint  *struct {
				Mode string `json:"mode"`
				TTL  string `json:"ttl"`
			} `json:"prompt_cache_breakpoint"`
		}
		if bad := variant(v, &part, shapes); bad != nil {
			return b, bad
		}
		b = (Block{Kind: TextBlock, Text: part.Text + part.Refusal})
		if part.Type == "input_image" {
			b, bad = imageAtURL(part.Image)
		}
		if mark := part.Breakpoint; mark != nil {
			b.Marker = cmp.Or(mark.TTL, requestTTL)
			bad = cmp.Or(bad, cmp.Or(choice("mode", cmp.Or(mark.Mode, "null"), "explicit"), choice("ttl", mark.TTL, "30m 12h")).at("prompt_cache_breakpoint"))
		}
		return b, bad
	})
}

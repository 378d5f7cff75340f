package anthropic

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// block is a text or an image.
type block struct {
	Type         string         `json:"type"`
	Text         string         `json:"text,omitzero"`
	Source       *source        `json:"source,omitzero"`
	CacheControl jsontext.Value `json:"cache_control,omitzero"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

type toolUse struct {
	Type  string         `json:"type"`
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`
}

type toolResult struct {
	Type    string  `json:"type"`
	ID      string  `json:"tool_use_id"`
	Content []block `json:"content"`
	IsError bool    `json:"is_error,omitzero"`
}

// Encode implements wire.Format.
func (f Format) Encode(m llm.Message, s llm.Settings) llm.Encoded {
	switch m := m.(type) {
	case *llm.Input:
		return wire.Markable(wire.JSON(message{"user", blocks(wire.InputContent(m, f.Model))}), "}]}")
	case *llm.Result:
		result := toolResult{"tool_result", wire.SafeID(m.CallID), blocks(wire.ResultContent(m, f.Model)), m.Failed}
		encoded := wire.Markable(wire.JSON(result), "}")
		encoded.Result = true
		return encoded
	case *llm.Reply:
		m = wire.Replayed(m, s)
		content := jsontext.Value(m.Native)
		if m.Native == "" {
			content = bare(m)
		}
		if wire.Filled(content) {
			return llm.Encoded{Data: slices.Concat([]byte(`{"role":"assistant","content":`), content, []byte("}"))}
		}
	case *llm.Effort:
		if f.Model.AppendsEffort && m.Level != "" {
			return llm.Encoded{Data: wire.Set(wire.JSON(message{Role: "system"}), "output_config", wire.JSON(outputConfig{m.Level})), Effort: m.Level}
		}
	}
	return llm.Encoded{}
}

func blocks(c wire.Content) []block {
	var list []block
	for _, image := range c.Images {
		list = append(list, block{Type: "image", Source: &source{"base64", image.MediaType, image.Data}})
	}
	if c.Text != "" {
		list = append(list, block{Type: "text", Text: c.Text})
	}
	return list
}

// bare is a reply's content from its text and calls alone.
func bare(r *llm.Reply) jsontext.Value {
	var content []jsontext.Value
	if !wire.Blank(r.Text) {
		content = append(content, wire.JSON(block{Type: "text", Text: r.Text}))
	}
	for _, call := range r.Calls {
		content = append(content, wire.JSON(useOf(call)))
	}
	return wire.JSON(content)
}

func useOf(call llm.Call) toolUse {
	return toolUse{"tool_use", wire.SafeID(call.ID), wire.SafeName(call.Tool), wire.Object(call.Args)}
}

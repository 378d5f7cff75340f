package chat

import (
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

type sender struct {
	Role   string `json:"role"`
	CallID string `json:"tool_call_id,omitzero"`
	Tool   string `json:"name,omitzero"`
}

type message[Content string | []part] struct {
	sender
	Content Content `json:"content"`
}

type part struct {
	Type         string         `json:"type"`
	Text         string         `json:"text,omitzero"`
	Thinking     []part         `json:"thinking,omitzero"`
	Image        imageURL       `json:"image_url,omitzero"`
	CacheControl jsontext.Value `json:"cache_control,omitzero"`
}

type imageURL struct {
	URL string `json:"url"`
}

type assistant struct {
	Role             string           `json:"role"`
	Content          jsontext.Value   `json:"content"`
	ReasoningContent *string          `json:"reasoning_content,omitzero"`
	Reasoning        string           `json:"reasoning,omitzero"`
	Details          []jsontext.Value `json:"reasoning_details,omitempty"`
	Blocks           []thinkingBlock  `json:"thinking_blocks,omitempty"`
	Calls            []toolCall       `json:"tool_calls,omitzero"`
}

type toolCall struct {
	ID       string         `json:"id"`
	Type     string         `json:"type"`
	Function function       `json:"function"`
	Extra    jsontext.Value `json:"extra_content,omitzero"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// native is what a reply needs for replay besides its own fields.
type native struct {
	Field   string           `json:"thinking_in,omitzero"` // the member that Reply.Thinking came in
	Details []jsontext.Value `json:"reasoning_details,omitempty"`
	Blocks  []thinkingBlock  `json:"thinking_blocks,omitempty"`
	Opening string           `json:"opening,omitzero"` // the tags, where the thinking came in the text
	Closing string           `json:"closing,omitzero"`
	Extras  []jsontext.Value `json:"extra_content,omitempty"` // by call: where gateways put Gemini's signatures
}

// Encode implements wire.Format.
func (f Format) Encode(m llm.Message, s llm.Settings) llm.Encoded {
	marks := wire.Marks(f.model, s)
	switch m := m.(type) {
	case *llm.Input:
		encoded := encodeMessage(sender{Role: "user"}, wire.InputContent(m, f.model), marks)
		encoded.Input = true
		return encoded
	case *llm.Result:
		c, id := wire.ResultContent(m, f.model), f.callID(m.CallID, s)
		from := sender{Role: "tool", CallID: id}
		if s.Workarounds.Has(namedResults) {
			from.Tool = wire.SafeName(m.Tool)
		}
		encoded := encodeMessage(from, wire.Content{Text: c.Text}, marks)
		encoded.Result = true
		if len(c.Images) > 0 { // a tool message holds text only
			c.Text = wire.ImageCaption(id)
			return wire.Defer(encoded, encodeMessage(sender{Role: "user"}, c, marks).Data)
		}
		return encoded
	case *llm.Reply:
		if !wire.Blank(m.Text) || len(m.Calls) > 0 {
			return llm.Encoded{Data: wire.JSON(f.assistant(wire.Replayed(m, s), s))}
		}
	}
	return llm.Encoded{}
}

// encodeMessage gives plain string content, which every server takes, unless it needs parts.
func encodeMessage(from sender, c wire.Content, marks bool) llm.Encoded {
	if !marks && len(c.Images) == 0 {
		return llm.Encoded{Data: wire.JSON(message[string]{from, c.Text})}
	}
	var parts []part
	for _, image := range c.Images {
		parts = append(parts, part{Type: "image_url", Image: imageURL{wire.DataURL(image)}})
	}
	if c.Text != "" {
		parts = append(parts, part{Type: "text", Text: c.Text})
	}
	return wire.Markable(wire.JSON(message[[]part]{from, parts}), "}]}")
}

func (f Format) assistant(r *llm.Reply, s llm.Settings) assistant {
	var n native
	if r.Native != "" && wire.Decode([]byte(r.Native), &n) != nil {
		n = native{}
	}
	a := assistant{Role: "assistant", Content: n.content(r, s), Details: n.Details, Blocks: n.Blocks}
	switch {
	case n.Field == "reasoning_content":
		a.ReasoningContent = &r.Thinking
	case f.needsReasoning || s.Workarounds.Has(alwaysReasoning):
		a.ReasoningContent = new("")
	case n.Field == "reasoning":
		a.Reasoning = r.Thinking
	}
	for i, call := range r.Calls {
		c := toolCall{ID: f.callID(call.ID, s), Type: "function", Function: function{wire.SafeName(call.Tool), string(wire.Object(call.Args))}}
		if i < len(n.Extras) && wire.Filled(n.Extras[i]) {
			c.Extra = n.Extras[i]
		}
		a.Calls = append(a.Calls, c)
	}
	return a
}

// content is a reply's text, behind its thinking if that came there.
func (n native) content(r *llm.Reply, s llm.Settings) jsontext.Value {
	text := r.Text
	if n.Opening != "" {
		text = n.Opening + r.Thinking + n.Closing + text
	}
	switch {
	case n.Field == "content" && r.Thinking != "":
		parts := []part{{Type: "thinking", Thinking: []part{{Type: "text", Text: r.Thinking}}}}
		if text != "" {
			parts = append(parts, part{Type: "text", Text: text})
		}
		return wire.JSON(parts)
	case wire.Blank(text) && s.Workarounds.Has(noEmptyContent):
		return nil
	}
	return wire.JSON(text)
}

package responses

import (
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

type message struct {
	Type    string `json:"type,omitzero"`
	Role    string `json:"role"`
	Content []part `json:"content"`
}

type part struct {
	Type       string         `json:"type"`
	Text       string         `json:"text,omitzero"`
	ImageURL   string         `json:"image_url,omitzero"`
	Detail     string         `json:"detail,omitzero"`
	Breakpoint jsontext.Value `json:"prompt_cache_breakpoint,omitzero"`
}

type functionCall struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type callOutput[Output string | []part] struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output Output `json:"output"`
}

type configurationUpdate struct {
	Type      string    `json:"type"`
	Reasoning reasoning `json:"reasoning"`
}

// Encode implements wire.Format.
func (f Format) Encode(m llm.Message, s llm.Settings) llm.Encoded {
	switch m := m.(type) {
	case *llm.Input:
		return wire.Markable(wire.JSON(message{Role: "user", Content: parts(wire.InputContent(m, f.Model))}), "}]}")
	case *llm.Result:
		const kind = "function_call_output"
		c, id := wire.ResultContent(m, f.Model), wire.ShortID(m.CallID)
		if !f.breakpoints(s) && len(c.Images) == 0 {
			return llm.Encoded{Data: wire.JSON(callOutput[string]{kind, id, c.Text}), Result: true}
		}
		encoded := wire.Markable(wire.JSON(callOutput[[]part]{kind, id, parts(c)}), "}]}")
		encoded.Result = true
		return encoded
	case *llm.Reply:
		m = wire.Replayed(m, s)
		items := jsontext.Value(m.Native)
		if m.Native == "" {
			items = bare(m, f.namespace(s))
		}
		if len(items) > len("[]") {
			return llm.Encoded{Data: items[1 : len(items)-1]}
		}
	case *llm.Effort:
		if f.Model.AppendsEffort && m.Level != "" {
			return llm.Encoded{Data: wire.JSON(configurationUpdate{"configuration_update", reasoning{Effort: m.Level}}), Effort: m.Level}
		}
	}
	return llm.Encoded{}
}

func parts(c wire.Content) []part {
	var list []part
	for _, image := range c.Images {
		list = append(list, part{Type: "input_image", ImageURL: wire.DataURL(image), Detail: "auto"})
	}
	if c.Text != "" {
		list = append(list, part{Type: "input_text", Text: c.Text})
	}
	return list
}

// bare is a reply's items from its text and calls alone. They have no ids, which would demand their reasoning.
func bare(r *llm.Reply, namespace string) jsontext.Value {
	var items []jsontext.Value
	if !wire.Blank(r.Text) {
		items = append(items, wire.JSON(message{"message", "assistant", []part{{Type: "output_text", Text: r.Text}}}))
	}
	for _, call := range r.Calls {
		items = append(items, wire.JSON(callOf(call, namespace)))
	}
	return wire.JSON(items)
}

func callOf(call llm.Call, namespace string) functionCall {
	return functionCall{"function_call", wire.ShortID(call.ID), namespace, wire.SafeName(call.Tool), string(wire.Object(call.Args))}
}

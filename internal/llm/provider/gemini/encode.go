package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// unsigned is the signature that Gemini takes for a call that it did not sign.
const unsigned = "skip_thought_signature_validator"

type content struct {
	Role  string `json:"role,omitzero"`
	Parts []part `json:"parts"`
}

type part struct {
	Text      string            `json:"text,omitzero"`
	Image     *blob             `json:"inlineData,omitzero"`
	Call      *functionCall     `json:"functionCall,omitzero"`
	Response  *functionResponse `json:"functionResponse,omitzero"`
	Signature string            `json:"thoughtSignature,omitzero"`
}

type blob struct {
	MediaType string `json:"mimeType"`
	Data      []byte `json:"data"`
}

type functionCall struct {
	ID   string         `json:"id,omitzero"`
	Name string         `json:"name"`
	Args jsontext.Value `json:"args"`
}

type functionResponse struct {
	ID       string `json:"id,omitzero"`
	Name     string `json:"name"`
	Response struct {
		Output string `json:"output,omitzero"`
		Error  string `json:"error,omitzero"`
	} `json:"response"`
	Parts []part `json:"parts,omitzero"`
}

// Encode implements wire.Format.
func (f Format) Encode(m llm.Message, _ llm.Settings) llm.Encoded {
	switch m := m.(type) {
	case *llm.Input:
		return llm.Encoded{Data: user(wire.InputContent(m, f.Model))}
	case *llm.Result:
		return f.result(m)
	case *llm.Reply:
		parts := jsontext.Value(m.Native)
		if m.Native == "" {
			parts = bare(m)
		}
		if wire.Filled(parts) {
			return llm.Encoded{Data: slices.Concat([]byte(`{"role":"model","parts":`), parts, []byte("}"))}
		}
	}
	return llm.Encoded{}
}

func (f Format) result(m *llm.Result) llm.Encoded {
	c := wire.ResultContent(m, f.Model)
	r := &functionResponse{ID: callID(m.CallID), Name: wire.SafeName(m.Tool)}
	if m.Failed {
		r.Response.Error = c.Text
	} else {
		r.Response.Output = c.Text
	}
	// Before Gemini 3 a response cannot hold images.
	apart := len(c.Images) > 0 && strings.Contains(f.Model.ID, "gemini-2")
	if !apart {
		r.Parts = images(c)
	}
	encoded := llm.Encoded{Data: wire.JSON(part{Response: r}), Result: true}
	if apart {
		c.Text = wire.ImageCaption(cmp.Or(r.ID, r.Name))
		return wire.Defer(encoded, user(c))
	}
	return encoded
}

func user(c wire.Content) []byte {
	parts := images(c)
	if c.Text != "" {
		parts = append(parts, part{Text: c.Text})
	}
	return wire.JSON(content{"user", parts})
}

func images(c wire.Content) []part {
	var parts []part
	for _, image := range c.Images {
		parts = append(parts, part{Image: &blob{image.MediaType, image.Data}})
	}
	return parts
}

// bare is a reply's parts from its text and calls alone.
func bare(r *llm.Reply) jsontext.Value {
	var parts []part
	if !wire.Blank(r.Text) {
		parts = append(parts, part{Text: r.Text})
	}
	for i, call := range r.Calls {
		p := part{Call: callOf(call)}
		if i == 0 {
			p.Signature = unsigned
		}
		parts = append(parts, p)
	}
	return wire.JSON(parts)
}

func callOf(call llm.Call) *functionCall {
	return &functionCall{callID(call.ID), wire.SafeName(call.Tool), wire.Object(call.Args)}
}

// callID leaves out an id that the server never gave: calls and responses also pair by order.
func callID(id string) string {
	if wire.IsOwnID(id) {
		return ""
	}
	return id
}

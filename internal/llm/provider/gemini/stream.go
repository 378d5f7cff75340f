package gemini

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

type parser struct {
	*wire.Answer
	parts []*received
}

type received struct {
	Text      *string        `json:"text"`
	Thought   bool           `json:"thought"`
	Signature string         `json:"thoughtSignature"`
	Call      jsontext.Value `json:"functionCall"`

	raw  jsontext.Value
	call functionCall
	text strings.Builder
}

// plain parts may be joined, and left out when blank.
func (r *received) plain() bool { return r.Text != nil && r.Signature == "" && r.Call == nil }

type chunk struct {
	ID         string `json:"responseId"`
	Candidates []struct {
		Content struct {
			Parts []jsontext.Value `json:"parts"`
		} `json:"content"`
		Finish string `json:"finishReason"`
	} `json:"candidates"`
	Feedback struct {
		Blocked string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt   *int `json:"promptTokenCount"`
		Read     int  `json:"cachedContentTokenCount"` // left out when zero
		Output   int  `json:"candidatesTokenCount"`
		Thoughts int  `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
}

// Parser implements wire.Format.
func (Format) Parser(a *wire.Answer) wire.Parser { return &parser{Answer: a} }

func (p *parser) Event(_ string, data []byte) error {
	var c chunk
	if err := wire.Decode(data, &c); err != nil {
		return err
	}
	p.ID = cmp.Or(c.ID, p.ID)
	p.Count(wire.Counts{Prompt: c.Usage.Prompt, Read: &c.Usage.Read, Output: c.Usage.Output + c.Usage.Thoughts})
	if c.Feedback.Blocked != "" {
		return wire.Declined("the prompt was blocked (" + c.Feedback.Blocked + ")")
	}
	if len(c.Candidates) == 0 {
		return nil
	}
	for _, raw := range c.Candidates[0].Content.Parts {
		if err := p.add(raw); err != nil {
			return err
		}
	}
	switch reason := c.Candidates[0].Finish; reason {
	case "", "FINISH_REASON_UNSPECIFIED":
	case "STOP":
		p.Stop = llm.StopDone
	case "MAX_TOKENS", "CONTINUATION":
		p.Stop = llm.StopLength
	case "MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS":
		return wire.Unusable("the model's reply was unusable (" + reason + ")")
	case "MISSING_THOUGHT_SIGNATURE":
		return wire.Fail(llm.FaultThinking, "a thought signature is missing")
	default:
		return wire.Declined(reason)
	}
	return nil
}

func (p *parser) add(raw jsontext.Value) error {
	r := &received{raw: raw}
	if wire.Decode(raw, r) != nil || !wire.Filled(raw) {
		return nil
	}
	if !wire.Filled(r.Call) {
		r.Call = nil // gateways write out the members that a part lacks as null
	} else {
		if err := wire.Decode(r.Call, &r.call); err != nil {
			return err
		}
		p.Writing(r.call.Name, len(r.call.Args))
	}
	if last := len(p.parts) - 1; last < 0 || !r.plain() || !p.parts[last].plain() || p.parts[last].Thought != r.Thought {
		p.parts = append(p.parts, r)
	}
	if r.Text != nil {
		p.parts[len(p.parts)-1].text.WriteString(*r.Text)
		if r.Thought {
			p.Think(*r.Text)
		} else {
			p.Say(*r.Text)
		}
	}
	return nil
}

func (p *parser) Finish(context.Context) (string, error) {
	var parts []jsontext.Value
	calls := make([]llm.Call, len(p.parts))
	for i, r := range p.parts {
		calls[i] = llm.Call{ID: r.call.ID, Tool: r.call.Name, Args: cmp.Or(wire.Text(r.call.Args), "{}")}
	}
	repeats := wire.Repeats(calls)
	for i, r := range p.parts {
		if repeats[i] {
			continue
		}
		if raw := p.replayable(r, calls[i]); raw != nil {
			parts = append(parts, raw)
		}
	}
	native, plain := wire.JSON(parts), bare(p.Reply())
	if !wire.Filled(plain) || bytes.Equal(native, plain) {
		return "", nil
	}
	return string(native), nil
}

// replayable is the finished part, or nil if replay has no use for it.
func (p *parser) replayable(r *received, asked llm.Call) jsontext.Value {
	switch {
	case r.plain() && (r.Thought || wire.Blank(r.text.String())): // a summary is for people; signatures hold the reasoning
		return nil
	case r.plain():
		return wire.Set(r.raw, "text", wire.JSON(r.text.String()))
	case r.Call == nil:
		return r.raw
	}
	added, whole := p.AddCall(asked, false)
	if !whole {
		return nil
	}
	c := callOf(added)
	call := wire.Set(wire.Set(r.Call, "name", wire.JSON(c.Name)), "args", c.Args)
	if c.ID == "" {
		call = wire.Set(call, "id", nil)
	}
	raw := wire.Set(r.raw, "functionCall", call)
	if r.Signature == "" && len(p.Reply().Calls) == 1 {
		return wire.Set(raw, "thoughtSignature", wire.JSON(unsigned))
	}
	return raw
}

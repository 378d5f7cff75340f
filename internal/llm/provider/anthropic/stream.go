package anthropic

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
	firstParty bool
	blocks     []*received
	byIndex    map[int]*received // deltas of open blocks may interleave
	usage      usage
	stopReason string
}

// received is a block as it opened, and what its deltas have added.
type received struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Text      string         `json:"text"`
	Thinking  string         `json:"thinking"`
	Signature string         `json:"signature"`
	Input     jsontext.Value `json:"input"`
	Caller    struct {
		Type string `json:"type"`
	} `json:"caller"`

	raw  jsontext.Value
	body strings.Builder // text, thinking or arguments
}

type usage struct {
	Input    *int `json:"input_tokens"`
	Read     *int `json:"cache_read_input_tokens"`
	Write    *int `json:"cache_creation_input_tokens"`
	Output   *int `json:"output_tokens"`
	Creation struct {
		Long *int `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

// status is what a message says of itself, at its start and again near its end.
type status struct {
	ID          string `json:"id"`
	Usage       usage  `json:"usage"`
	Diagnostics struct {
		Miss struct {
			Type string `json:"type"`
		} `json:"cache_miss_reason"`
	} `json:"diagnostics"`
}

type event struct {
	status
	Message status         `json:"message"`
	Index   int            `json:"index"`
	Block   jsontext.Value `json:"content_block"`
	Delta   struct {
		status
		Text        string `json:"text"`
		Thinking    string `json:"thinking"`
		Signature   string `json:"signature"`
		JSON        string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
		StopDetails struct {
			Category    string `json:"category"`
			Explanation string `json:"explanation"`
		} `json:"stop_details"`
	} `json:"delta"`
}

// Parser implements wire.Format.
func (f Format) Parser(a *wire.Answer) wire.Parser {
	return &parser{Answer: a, firstParty: f.FirstParty, byIndex: map[int]*received{}}
}

func (p *parser) Event(kind string, data []byte) error {
	var handle func(*event) error
	switch kind {
	case "message", "message_start", "message_delta":
		handle = p.message
	case "content_block_start":
		handle = p.start
	case "content_block_delta":
		handle = p.delta
	case "message_stop":
		return p.stop()
	default:
		return nil
	}
	var e event
	if err := wire.Decode(data, &e); err != nil {
		return err
	}
	return handle(&e)
}

func (p *parser) message(e *event) error {
	u := &p.usage
	for _, s := range []status{e.Message, e.status, e.Delta.status} {
		p.ID = cmp.Or(s.ID, p.ID)
		if miss := s.Diagnostics.Miss.Type; strings.HasSuffix(miss, "_changed") {
			p.Diagnosis = miss
		}
		u.Input, u.Output = cmp.Or(s.Usage.Input, u.Input), cmp.Or(s.Usage.Output, u.Output)
		u.Read, u.Write = cmp.Or(s.Usage.Read, u.Read), cmp.Or(s.Usage.Write, u.Write)
		u.Creation.Long = cmp.Or(s.Usage.Creation.Long, u.Creation.Long)
	}
	if u.Input != nil {
		prompt := wire.Count(u.Input) + wire.Count(u.Read) + wire.Count(u.Write)
		p.Count(wire.Counts{Prompt: &prompt, Read: u.Read, Write: u.Write, WriteLong: u.Creation.Long, Output: wire.Count(u.Output)})
	}
	p.stopReason = cmp.Or(e.Delta.StopReason, p.stopReason)
	if p.stopReason == "refusal" || p.stopReason == "sensitive" {
		why := e.Delta.StopDetails
		return wire.Declined(cmp.Or(why.Explanation, why.Category))
	}
	return nil
}

func (p *parser) start(e *event) error {
	if p.Renewing && p.Request.Prefix.Settings.Thinking == llm.ThinkingBudget {
		p.Stop = llm.StopLength
		return wire.ErrDone
	}
	b := &received{raw: e.Block}
	var kind struct {
		Type string `json:"type"`
	}
	if err := wire.Decode(e.Block, &kind); err != nil || kind.Type == "" {
		return err
	}
	p.blocks, p.byIndex[e.Index] = append(p.blocks, b), b
	b.Type = kind.Type
	switch b.Type {
	case "thinking", "redacted_thinking":
		p.BeginThought()
	case "text", "tool_use":
	default:
		return nil // an unknown block may use the same names for other things
	}
	if err := wire.Decode(e.Block, b); err != nil {
		return err
	}
	p.grow(b, b.Text+b.Thinking)
	return nil
}

func (p *parser) delta(e *event) error {
	b := p.byIndex[e.Index]
	if b == nil {
		return wire.Unusable("the stream continued a block that it had not opened")
	}
	b.Signature += e.Delta.Signature
	p.grow(b, e.Delta.Text+e.Delta.Thinking+e.Delta.JSON)
	return nil
}

func (p *parser) grow(b *received, more string) {
	b.body.WriteString(more)
	switch b.Type {
	case "text":
		p.Say(more)
	case "thinking":
		p.Think(more)
	case "tool_use":
		p.Writing(b.Name, b.body.Len())
	}
}

func (p *parser) stop() error {
	switch p.stopReason {
	case "":
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		p.Stop = llm.StopLength
	default:
		p.Stop = llm.StopDone
	}
	return wire.ErrDone
}

func (p *parser) Finish(context.Context) (string, error) {
	var content []jsontext.Value
	end := 0 // a message may not end in thinking
	for _, b := range p.blocks {
		if raw := p.replayable(b); raw != nil {
			content = append(content, raw)
			if b.Type != "thinking" && b.Type != "redacted_thinking" {
				end = len(content)
			}
		}
	}
	native := wire.JSON(content[:end])
	if bytes.Equal(native, bare(p.Reply())) {
		return "", nil
	}
	return string(native), nil
}

// replayable is the finished block, or nil if it would be refused.
func (p *parser) replayable(b *received) jsontext.Value {
	body := b.body.String()
	switch b.Type {
	case "text":
		if wire.Blank(body) {
			return nil
		}
		return wire.Set(wire.Set(b.raw, "text", wire.JSON(body)), "citations", nil)
	case "thinking":
		if b.Signature == "" && (p.firstParty || wire.Blank(body)) { // local engines do not sign
			return nil
		}
		return wire.Set(wire.Set(b.raw, "thinking", wire.JSON(body)), "signature", wire.JSON(b.Signature))
	case "tool_use":
		if body == "" && wire.Filled(b.Input) {
			body = string(wire.JSON(b.Input))
		}
		call, whole := p.AddCall(llm.Call{ID: b.ID, Tool: b.Name, Args: body}, false)
		if !whole {
			return nil
		}
		use, raw := useOf(call), b.raw
		if b.Caller.Type == "direct" { // the default
			raw = wire.Set(raw, "caller", nil)
		}
		return wire.Set(wire.Set(wire.Set(raw, "id", wire.JSON(use.ID)), "name", wire.JSON(use.Name)), "input", use.Input)
	}
	if body != "" {
		return wire.Set(b.raw, "input", wire.Object(body))
	}
	return b.raw
}

package anthropic

import (
	"cmp"
	"slices"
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
	body strings.Builder // text or thinking
	args wire.Arguments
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
	ID          string           `json:"id"`
	Usage       usage            `json:"usage"`
	Content     []jsontext.Value `json:"content"` // of a message that comes whole
	StopReason  string           `json:"stop_reason"`
	StopDetails struct {
		Category    string `json:"category"`
		Explanation string `json:"explanation"`
	} `json:"stop_details"`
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
		Text      string `json:"text"`
		Thinking  string `json:"thinking"`
		Signature string `json:"signature"`
		JSON      string `json:"partial_json"`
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
		return wire.ErrDone
	default:
		return nil
	}
	var e event
	if err := wire.Decode(data, &e); err != nil {
		return err
	}
	return handle(&e)
}

// update takes the running totals that are present. Gateways repeat the prompt's counts as zeros, which says nothing.
func (u *usage) update(now usage) {
	u.Output = cmp.Or(now.Output, u.Output)
	if u.Input != nil && wire.Count(now.Input)+wire.Count(now.Read)+wire.Count(now.Write) == 0 {
		return
	}
	u.Input, u.Read, u.Write = cmp.Or(now.Input, u.Input), cmp.Or(now.Read, u.Read), cmp.Or(now.Write, u.Write)
	u.Creation.Long = cmp.Or(now.Creation.Long, u.Creation.Long)
}

func (p *parser) message(e *event) error {
	u := &p.usage
	for _, s := range []status{e.Message, e.status, e.Delta.status} {
		if strings.HasPrefix(s.ID, "msg_") { // Anthropic refuses to compare a request with a gateway's own id
			p.ID = s.ID
		}
		if miss := s.Diagnostics.Miss.Type; strings.HasSuffix(miss, "_changed") {
			p.Diagnosis = miss
		}
		u.update(s.Usage)
	}
	if u.Input != nil {
		prompt := wire.Count(u.Input) + wire.Count(u.Read) + wire.Count(u.Write)
		p.NeedsMarkers = u.Write != nil
		p.Count(wire.Counts{Prompt: &prompt, Read: u.Read, Write: u.Write, WriteLong: u.Creation.Long, Output: wire.Count(u.Output)})
	}
	for i, block := range e.Content {
		if err := p.start(&event{Index: i, Block: block}); err != nil {
			return err
		}
	}
	if e.StopReason != "" {
		return p.stop(e.status)
	}
	return p.stop(e.Delta.status)
}

func (p *parser) stop(s status) error {
	switch s.StopReason {
	case "":
	case "refusal", "sensitive":
		return wire.Declined(cmp.Or(s.StopDetails.Explanation, s.StopDetails.Category))
	case "schema_enforcement_failed":
		return wire.Unusable("the model's reply did not match its tool's schema")
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		p.Stop = llm.StopLength
	default:
		p.Stop = llm.StopDone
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
	d, kind := &e.Delta, ""
	switch {
	case d.Text != "":
		kind = "text"
	case d.Thinking != "", d.Signature != "":
		kind = "thinking"
	case d.JSON != "":
		kind = "tool_use"
	default:
		return nil
	}
	// Gateways that translate from another wire number their blocks wrongly, and do not open all of them.
	b := p.byIndex[e.Index]
	if b == nil || b.Type != kind && slices.Contains([]string{"text", "thinking", "tool_use"}, b.Type) {
		switch last := len(p.blocks) - 1; {
		case last >= 0 && p.blocks[last].Type == kind:
			b = p.blocks[last]
		case kind == "tool_use":
			return wire.Unusable("the stream continued a call that it had not opened")
		default:
			b = &received{Type: kind, raw: wire.Set(nil, "type", wire.JSON(kind))}
			p.blocks = append(p.blocks, b)
		}
	}
	b.Signature += d.Signature
	p.grow(b, d.Text+d.Thinking+d.JSON)
	return nil
}

func (p *parser) grow(b *received, more string) {
	switch b.Type {
	case "text":
		b.body.WriteString(more)
		p.Say(more)
	case "thinking":
		b.body.WriteString(more)
		p.Think(more)
	case "tool_use":
		b.args.Add(more)
		p.Writing(b.Name, b.args.Len())
	default:
		b.args.Add(more)
	}
}

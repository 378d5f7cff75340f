package anthropic

import (
	"bytes"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// call is the block as a call, or the zero Call.
func (b *received) call() llm.Call {
	switch {
	case b.Type != "tool_use":
		return llm.Call{}
	case b.args.Empty() && wire.Filled(b.Input):
		return llm.Call{ID: b.ID, Tool: b.Name, Args: wire.Text(b.Input)}
	}
	return llm.Call{ID: b.ID, Tool: b.Name, Args: b.args.Object()}
}

func (p *parser) Finish(context.Context) (string, error) {
	var content []jsontext.Value
	end := 0 // a message may not end in thinking
	calls := make([]llm.Call, len(p.blocks))
	for i, b := range p.blocks {
		calls[i] = b.call()
	}
	repeats := wire.Repeats(calls)
	for i, b := range p.blocks {
		if repeats[i] {
			continue
		}
		if raw := p.replayable(b, calls[i]); raw != nil {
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
func (p *parser) replayable(b *received, call llm.Call) jsontext.Value {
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
		call, whole := p.AddCall(call, false)
		if !whole {
			return nil
		}
		use, raw := useOf(call), b.raw
		if b.Caller.Type == "direct" { // the default
			raw = wire.Set(raw, "caller", nil)
		}
		return wire.Set(wire.Set(wire.Set(raw, "id", wire.JSON(use.ID)), "name", wire.JSON(use.Name)), "input", use.Input)
	}
	if b.args.Len() > 0 {
		return wire.Set(b.raw, "input", wire.Object(b.args.Object()))
	}
	return b.raw
}

package responses

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

func (p *parser) Finish(context.Context) (string, error) {
	var (
		items          []jsontext.Value
		end            int  // reasoning may not come last
		afterEncrypted bool // the item before is encrypted reasoning, which may only be sent with the item after it
		broken         bool // one of such a pair has been left out
		said           bool
		streamed       = p.Reply().Text != ""
		thought        = p.Reply().Thinking != ""
	)
	for _, raw := range p.finishedItems() {
		it := read(raw)
		var text, refusal string
		for _, c := range it.Content {
			text, refusal = text+c.Text, refusal+c.Refusal
		}
		keep := it.Type != ""
		switch it.Type {
		case "reasoning":
			keep = it.Encrypted != "" || !p.firstParty && text != "" // local engines reason in the clear
			if !thought {
				p.showThinking(it, text)
			}
		case "message":
			if refusal != "" {
				return "", wire.Declined(refusal)
			}
			keep = !wire.Blank(text)
			if keep && !streamed {
				p.Say(text)
			}
			said = said || keep
		case "function_call":
			raw = p.call(it, raw)
			keep = raw != nil
		}
		switch {
		case !keep:
			broken = broken || afterEncrypted || it.Type == "reasoning" && p.firstParty
		case it.Type == "reasoning":
			items = append(items, raw)
		case broken:
			end = -1
		case end >= 0:
			items = append(items, raw)
			end = len(items)
		}
		afterEncrypted = it.Encrypted != "" && it.Type == "reasoning"
	}
	// Where the items cannot stand for the reply, its bare form does.
	if end <= 0 || !said && !wire.Blank(p.Reply().Text) {
		return "", nil
	}
	if native := wire.JSON(items[:end]); !bytes.Equal(native, bare(p.Reply(), p.namespace)) {
		return string(native), nil
	}
	return "", nil
}

// showThinking is for reasoning that came without deltas.
func (p *parser) showThinking(it item, text string) {
	for _, part := range it.Summary {
		text += part.Text
	}
	if text != "" {
		p.BeginThought()
		p.Think(text)
	}
}

// call adds a call and gives its item, or nil for half of one.
func (p *parser) call(it item, raw jsontext.Value) jsontext.Value {
	if cmp.Or(it.Status, "completed") != "completed" && p.Stop == llm.StopLength {
		return nil
	}
	added, whole := p.AddCall(llm.Call{ID: it.CallID, Tool: it.Name, Args: wire.Text(it.Arguments)}, false)
	if !whole {
		return nil
	}
	c := callOf(added, p.namespace)
	return wire.Set(wire.Set(wire.Set(raw, "call_id", wire.JSON(c.CallID)), "name", wire.JSON(c.Name)), "arguments", wire.JSON(c.Arguments))
}

// finishedItems lists each item once, with the calls completed from their deltas where the server did not.
func (p *parser) finishedItems() []jsontext.Value {
	items := slices.Clone(p.items)
	finished := slices.ContainsFunc(items, func(raw jsontext.Value) bool { return read(raw).Type == "function_call" })
	if !finished {
		for _, c := range p.opened {
			items = append(items, wire.Set(c.raw, "status", nil))
		}
	}
	calls := make([]llm.Call, len(items))
	for i, raw := range items {
		it := read(raw)
		if it.Type != "function_call" {
			calls[i] = llm.Call{ID: it.ID, Args: string(raw)} // so that it too is dropped if it comes twice
			continue
		}
		args := &wire.Arguments{}
		args.Add(wire.Text(it.Arguments))
		if j := slices.IndexFunc(p.opened, func(c *openedCall) bool { return c.CallID == it.CallID }); j >= 0 && args.Empty() && p.opened[j].args.Len() > 0 {
			args = &p.opened[j].args
		}
		calls[i] = llm.Call{ID: it.CallID, Tool: it.Name, Args: args.Object()}
		items[i] = wire.Set(raw, "arguments", wire.JSON(calls[i].Args))
	}
	for i, repeats := range slices.Backward(wire.Repeats(calls)) {
		if repeats {
			items = slices.Delete(items, i, i+1)
		}
	}
	return items
}

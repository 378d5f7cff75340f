package responses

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
	items      []jsontext.Value // the finished ones: an item's opening form may be partial
	tool       string           // the call being written
	written    int
}

type item struct {
	Type      string `json:"type"`
	Status    string `json:"status"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Encrypted string `json:"encrypted_content"`
	Content   []struct {
		Text    string `json:"text"`
		Refusal string `json:"refusal"`
	} `json:"content"`
}

type response struct {
	ID         string           `json:"id"`
	Status     string           `json:"status"`
	Output     []jsontext.Value `json:"output"`
	Error      jsontext.Value   `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Diagnostics struct {
		Reason string `json:"reason"`
	} `json:"prompt_cache_diagnostics"`
	Usage struct {
		Input   *int `json:"input_tokens"`
		Output  int  `json:"output_tokens"`
		Details struct {
			Read   *int `json:"cached_tokens"`
			Write  *int `json:"cache_write_tokens"`
			Writes struct {
				Long *int `json:"ttl_12h_tokens"`
			} `json:"cache_write_tokens_details"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

type event struct {
	Delta    string         `json:"delta"`
	Item     jsontext.Value `json:"item"`
	Response response       `json:"response"`
}

// Parser implements wire.Format.
func (f Format) Parser(a *wire.Answer) wire.Parser {
	return &parser{Answer: a, firstParty: f.FirstParty}
}

func (p *parser) Event(kind string, data []byte) error {
	var e event
	err := wire.Decode(data, &e) // of no account in an event that is skipped
	kind = strings.TrimPrefix(kind, "response.")
	switch kind {
	case "": // a prewarm's whole response
		err = wire.Decode(data, &e.Response)
		p.count(&e.Response)
	case "output_text.delta":
		p.Say(e.Delta)
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		p.Think(e.Delta)
	case "reasoning_summary_part.added":
		p.BeginThought()
	case "function_call_arguments.delta":
		p.written += len(e.Delta)
		p.Writing(p.tool, p.written)
	case "output_item.added":
		p.begin(read(e.Item))
	case "output_item.done":
		p.items = append(p.items, e.Item)
	case "completed", "incomplete", "failed":
		if err == nil {
			return p.end(kind, &e.Response)
		}
	default:
		return nil
	}
	return err
}

// read tolerates an unknown item that uses the same names for other things.
func read(raw jsontext.Value) item {
	var it item
	if wire.Decode(raw, &it) != nil && (it.Type == "message" || it.Type == "function_call") {
		return item{}
	}
	return it
}

func (p *parser) begin(it item) {
	switch it.Type {
	case "reasoning":
		p.BeginThought()
	case "function_call":
		p.tool, p.written = it.Name, 0
		p.Writing(p.tool, 0)
	case "message":
		if !wire.Blank(p.Reply().Text) {
			p.Say("\n\n")
		}
	}
}

func (p *parser) count(r *response) {
	p.ID, p.Diagnosis = r.ID, r.Diagnostics.Reason
	d := r.Usage.Details
	p.Count(wire.Counts{Prompt: r.Usage.Input, Read: d.Read, Write: d.Write, WriteLong: d.Writes.Long, Output: r.Usage.Output})
}

func (p *parser) end(kind string, r *response) error {
	p.count(r)
	switch {
	case kind == "failed" && wire.Filled(r.Error):
		return wire.StreamError(r.Error)
	case kind == "failed":
		return wire.Transient("the response failed")
	case r.Incomplete.Reason == "content_filter":
		return wire.Declined("a content filter stopped the reply")
	case kind == "incomplete" || r.Status == "incomplete":
		p.Stop = llm.StopLength
	default:
		p.Stop = llm.StopDone
	}
	if len(r.Output) > len(p.items) { // some servers announce no finished items
		p.items = r.Output
	}
	return wire.ErrDone
}

func (p *parser) Finish(context.Context) (string, error) {
	var (
		items    []jsontext.Value
		end      int  // reasoning may not come last
		sealed   bool // the item before is encrypted reasoning, which is tied to the item after it
		broken   bool // such a tie has been cut
		said     bool
		streamed = p.Reply().Text != ""
	)
	for _, raw := range p.items {
		it := read(raw)
		var text, refusal string
		for _, c := range it.Content {
			text, refusal = text+c.Text, refusal+c.Refusal
		}
		keep := it.Type != ""
		switch it.Type {
		case "reasoning":
			keep = it.Encrypted != "" || !p.firstParty && text != "" // local engines reason in the clear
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
			broken = broken || sealed || it.Type == "reasoning" && p.firstParty
		case it.Type == "reasoning":
			items = append(items, raw)
		case broken:
			end = -1
		case end >= 0:
			items = append(items, raw)
			end = len(items)
		}
		sealed = it.Encrypted != "" && it.Type == "reasoning"
	}
	// Where the items cannot stand for the reply, its bare form does.
	if end <= 0 || !said && !wire.Blank(p.Reply().Text) {
		return "", nil
	}
	if native := wire.JSON(items[:end]); !bytes.Equal(native, bare(p.Reply())) {
		return string(native), nil
	}
	return "", nil
}

// call adds a call and gives its item, or nil for half of one.
func (p *parser) call(it item, raw jsontext.Value) jsontext.Value {
	if cmp.Or(it.Status, "completed") != "completed" && p.Stop == llm.StopLength {
		return nil
	}
	added, whole := p.AddCall(llm.Call{ID: it.CallID, Tool: it.Name, Args: it.Arguments}, false)
	if !whole {
		return nil
	}
	c := callOf(added)
	return wire.Set(wire.Set(wire.Set(raw, "call_id", wire.JSON(c.CallID)), "name", wire.JSON(c.Name)), "arguments", wire.JSON(c.Arguments))
}

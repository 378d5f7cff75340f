package responses

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

type parser struct {
	*wire.Answer
	firstParty bool
	onPlan     bool
	namespace  string
	items      []jsontext.Value // the finished ones: an item's opening form may be partial
	opened     []*openedCall
}

// openedCall is a call as it was streamed, which stands in for a finished item that is missing or has no arguments.
type openedCall struct {
	item
	raw   jsontext.Value
	index int
	args  wire.Arguments
}

type item struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Status    string         `json:"status"`
	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	Encrypted string         `json:"encrypted_content"`
	Summary   []struct {
		Text string `json:"text"`
	} `json:"summary"`
	Content []struct {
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
	Index    int            `json:"output_index"`
	Item     jsontext.Value `json:"item"`
	Response response       `json:"response"`
}

// Parser implements wire.Format.
func (f Format) Parser(a *wire.Answer) wire.Parser {
	return &parser{Answer: a, firstParty: f.FirstParty || f.Model.OnPlan, onPlan: f.Model.OnPlan, namespace: f.namespace(a.Request.Prefix.Settings)}
}

func (p *parser) Event(kind string, data []byte) error {
	var e event
	err := wire.Decode(data, &e) // of no account in an event that is skipped
	kind = strings.TrimPrefix(kind, "response.")
	switch kind {
	case "": // a response that comes whole
		if wire.Decode(data, &e.Response) == nil && e.Response.Status != "" {
			return p.end(e.Response.Status, &e.Response)
		}
	case "output_text.delta":
		p.Say(e.Delta)
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		p.Think(e.Delta)
	case "reasoning_summary_part.added":
		p.BeginThought()
	case "function_call_arguments.delta":
		p.addArguments(&e)
	case "output_item.added":
		p.begin(&e)
	case "output_item.done":
		p.items = append(p.items, e.Item)
	case "completed", "done", "incomplete", "failed":
		if err == nil {
			return p.end(kind, &e.Response)
		}
	default:
		return nil
	}
	return err
}

// read gives an item without a type for what is no object.
func read(raw jsontext.Value) item {
	var it item
	_ = wire.Decode(raw, &it)
	return it
}

func (p *parser) begin(e *event) {
	switch it := read(e.Item); it.Type {
	case "reasoning":
		p.BeginThought()
	case "function_call":
		p.opened = append(p.opened, &openedCall{item: it, raw: e.Item, index: e.Index})
		p.Writing(it.Name, 0)
	case "message":
		if !wire.Blank(p.Reply().Text) {
			p.Say("\n\n")
		}
	}
}

func (p *parser) addArguments(e *event) {
	if len(p.opened) == 0 {
		return
	}
	c := p.opened[len(p.opened)-1]
	if i := slices.IndexFunc(p.opened, func(o *openedCall) bool { return o.index == e.Index }); i >= 0 && c.index != e.Index {
		c = p.opened[i]
	}
	c.args.Add(e.Delta)
	p.Writing(c.Name, c.args.Len())
}

func (p *parser) count(r *response) {
	p.Diagnosis = r.Diagnostics.Reason
	if strings.HasPrefix(r.ID, "resp_") { // OpenAI cannot compare a request with a gateway's own id
		p.ID = r.ID
	}
	d := r.Usage.Details
	p.Count(wire.Counts{Prompt: r.Usage.Input, Read: d.Read, Write: d.Write, WriteLong: d.Writes.Long, Output: r.Usage.Output})
	p.Usage.OnPlan = p.onPlan
}

func (p *parser) end(kind string, r *response) error {
	p.count(r)
	switch {
	case (kind == "failed" || r.Status == "failed") && wire.Filled(r.Error):
		return wire.StreamError(r.Error)
	case kind == "failed" || r.Status == "failed":
		return wire.Transient("the response failed")
	case r.Incomplete.Reason == "content_filter":
		return wire.Declined("a content filter stopped the reply")
	case r.Incomplete.Reason == "schema_enforcement_failed":
		return wire.Unusable("the model's reply did not match its tool's schema")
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
